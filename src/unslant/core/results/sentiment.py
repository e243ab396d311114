"""Texts as the sentiment classifier scores them, and what each remedy costs."""

from typing import TYPE_CHECKING, Literal

from unslant.core.results.frames import cells, frame
from unslant.core.results.guesses import Guess
from unslant.core.results.measurement import Measurement, Number, Record, Text, WordScore

if TYPE_CHECKING:
    from polars import DataFrame

Remedy = Literal["none", "gate", "lexicon"]


class TextScore(Record):
    text: Text
    score: Number | None
    """The mean of its words' scores. None when no word of the text has one."""
    words: tuple[WordScore, ...]
    unknown: tuple[Text, ...]
    guesses: tuple[Guess, ...] = ()
    """Those of `words` that have no vector, and whose scores are guesses."""


class Trial(Record):
    """One classifier's quality beside its bias."""

    name: Text
    word_accuracy: Measurement
    sentence_accuracy: Measurement | None
    undecided: Number | None
    """The percentage of labelled sentences that score zero or nothing, and so count as wrong."""
    names_gap: Measurement


class Sentiments(Record):
    texts: tuple[TextScore, ...]
    accuracy: Measurement
    remedy: Remedy = "none"
    trials: tuple[Trial, ...] = ()
    has_neutral_class: bool = False
    """If so, `accuracy` is among three classes."""

    def to_frame(self) -> "DataFrame":
        """A row for each text. If any word was guessed at, `guessed` counts those."""
        if not any(text.guesses for text in self.texts):
            return frame(map(cells, self.texts))
        return frame(cells(text) | {"guessed": len(text.guesses)} for text in self.texts)
