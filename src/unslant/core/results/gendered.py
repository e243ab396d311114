"""The words that debiasing treats as gendered by definition."""

from typing import TYPE_CHECKING, Literal

from unslant.core.files import PathLike, user_path, write_text
from unslant.core.results.audit import SpecificWords
from unslant.core.results.frames import cells, frame
from unslant.core.results.measurement import Number, Record, Text

if TYPE_CHECKING:
    from polars import DataFrame

Why = Literal["seed", "svm", "protected", "name", "spelling"]


class GenderedWord(Record):
    word: Text
    score: Number
    """Above zero, the method's classifier alone would call the word gendered."""
    why: Why
    """`svm` stands for the method's classifier, whichever kind it is."""


class GenderedWords(Record):
    words: tuple[GenderedWord, ...]
    svm: SpecificWords
    warnings: tuple[Text, ...] = ()

    def save(self, path: PathLike) -> None:
        """One word to a line, as `--protect` and `--neutralise` read them."""
        write_text(user_path(path), "".join(f"{word.word}\n" for word in self.words))

    def to_frame(self) -> "DataFrame":
        """A row for each word."""
        return frame(map(cells, self.words))
