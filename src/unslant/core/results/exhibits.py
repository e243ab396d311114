"""What a report shows of the words themselves, beside the measurements."""

from pydantic import Field

from unslant.core.results.analogies import Analogy
from unslant.core.results.measurement import Number, Record, Text


class MapPoint(Record):
    word: Text
    specificity: Number
    """The SVM's score: positive for a word that it takes to be gendered by definition."""
    gendered: bool
    """Whether it is a seed word, or one that the SVM scores above zero."""
    occupation: bool = False
    before: Number
    after: Number | None = None


class WordMap(Record):
    """Words by their lean along the original's gender direction."""

    pair: tuple[Text, Text]
    """A positive lean is towards the first."""
    points: tuple[MapPoint, ...] = Field(min_length=1)


class AnalogyTable(Record):
    pair: tuple[Text, Text]
    searched: int
    """How many words were paired with each other. Ranks are among these."""
    strongest: tuple[Analogy, ...]
    occupations: tuple[Analogy, ...]
    """The strongest of those that start from an occupation."""


class Exhibits(Record):
    kind: Text | None = None
    """The kind of bias that they illustrate. None when the audit has no such kind."""
    word_map: WordMap | None = None
    analogies: AnalogyTable | None = None
