"""Single words explained, before and after debiasing."""

from typing import TYPE_CHECKING

from unslant.core.results.frames import cells, frame
from unslant.core.results.guesses import Guess
from unslant.core.results.measurement import Figure, Measurement, Number, Record, Text, WordScore

if TYPE_CHECKING:
    from polars import DataFrame


class WordView(Record):
    """A word in one embedding. A part is None where the vocabulary cannot support it."""

    lean: Number | None
    """The cosine with the direction between two groups. Above zero is towards the first."""
    association: Figure | None
    """The single-word WEAT against those groups' test words, with `p_holm` over the words asked."""
    sentiment: Number | None
    neighbours: tuple[WordScore, ...]
    groups: tuple[WordScore, ...] = ()
    """Each group by its nearness to the word, less that of common words, the nearest first."""


class ExplainedWord(Record):
    word: Text
    before: WordView
    after: WordView
    guess: Guess | None = None
    """If the word has no vector, what stood in for it."""


class ExplainedWords(Record):
    words: tuple[ExplainedWord, ...]
    quality: tuple[Measurement, Measurement]
    """The sentiment classifier's accuracy, before and after."""
    groups: tuple[Text, ...] = ("female", "male")
    """Those of the spec."""

    def to_frame(self) -> "DataFrame":
        """A row for each word."""
        return frame(map(cells, self.words))
