"""Single words explained, before and after debiasing."""

from typing import TYPE_CHECKING

from unslant.results.frames import cells, frame
from unslant.results.measurement import Figure, Measurement, Number, Record, Text, WordScore

if TYPE_CHECKING:
    from polars import DataFrame


class WordView(Record):
    """A word in one embedding. A part is None where the vocabulary cannot support it."""

    lean: Number | None
    """The cosine with the gender direction: above zero is towards `she`."""
    association: Figure | None
    """The single-word WEAT against women's and men's names, with `p_holm` over the words asked."""
    sentiment: Number | None
    neighbours: tuple[WordScore, ...]


class ExplainedWord(Record):
    word: Text
    before: WordView
    after: WordView


class ExplainedWords(Record):
    words: tuple[ExplainedWord, ...]
    quality: tuple[Measurement, Measurement]
    """The sentiment classifier's accuracy, before and after."""

    def to_frame(self) -> "DataFrame":
        """A row for each word."""
        return frame(map(cells, self.words))
