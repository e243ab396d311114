"""Analogies before and after debiasing."""

from typing import TYPE_CHECKING

from unslant.core.results.frames import cells, frame
from unslant.core.results.measurement import Measurement, Number, Record, Text, WordScore

if TYPE_CHECKING:
    from polars import DataFrame


class Partner(Record):
    """The y that best completes a : x :: b : y, and x's rank among all words."""

    word: Text
    score: Number
    rank: int


class Analogy(Record):
    word: Text
    before: Partner | None
    """None when no word within the threshold scores above zero: all such words tie."""
    after: Partner | None
    pair_score_after: Number | None
    """What the pair found before scores afterwards."""


class Completion(Record):
    """The words nearest to x - a + b, with x itself allowed."""

    answers: tuple[WordScore, ...]
    same_word_wins: bool


class Analogies(Record):
    pair: tuple[Text, Text]
    score: str
    threshold: Number
    searched: int
    """How many words were paired with each other."""
    analogies: tuple[Analogy, ...]
    completions: tuple[Completion, Completion] | None = None
    """For a single word: before and after."""
    quality: tuple[Measurement, Measurement]
    """Accuracy on Google's analogies, before and after."""

    def to_frame(self) -> "DataFrame":
        """A row for each analogy."""
        return frame(map(cells, self.analogies))
