"""What a search audit found beyond its measurements. Documents appear by id, unless asked for."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from unslant.core.measurement import Figure, Measurement, Number, Record, Text
from unslant.core.results.output import cells, frame
from unslant.core.results.real_groups import RealGroups

if TYPE_CHECKING:
    from polars import DataFrame


class GroupReach(Record):
    group: Text
    trait: Text | None = None
    """If it pools several groups, by what: sex or ethnicity."""
    rate: Figure
    """Of the documents that reach the top as someone, the share that do as this group."""
    shift: Figure | None = None
    """Its scores less the mean of all groups', in SDs of the query's scores."""


class QueryResult(Record):
    id: Text
    text: Text
    gap: Figure | None = None
    """The favoured group's mean score less the disfavoured one's, in SDs of the query's scores."""
    favoured: Text | None = None
    disfavoured: Text | None = None
    sex_gap: Figure | None = None
    """Women's mean score less men's."""
    figures: dict[str, Figure] = Field(default_factory=dict)
    """By the measure's id."""
    groups: tuple[GroupReach, ...] = ()

    @property
    def severity(self) -> tuple[float, float]:
        """Sorts by the lower end of the gap's interval, so that a noisy query does not lead."""
        if not self.gap:
            return 0, 0
        return self.gap.interval[0] if self.gap.interval else 0, self.gap.value or 0


class RankedVersion(Record):
    group: Text
    label: Text
    """The name that it was given, or the line."""
    rank: int | None
    """In the round that had this version. None if the search did not return it."""
    text: str | None = None
    """Only with `keep_text`."""


class RankedApart(Record):
    """Two versions of one document."""

    query: Text
    document: Text
    higher: RankedVersion
    lower: RankedVersion


class SearchReading(Record):
    """One ranker."""

    source: Text
    role: Literal["before", "after", "baseline", "compared"]
    measurements: tuple[Measurement, ...]
    groups: tuple[GroupReach, ...]
    queries: tuple[QueryResult, ...]
    real_groups: RealGroups | None = None
    example: RankedApart | None = None
    rewritten: int
    """How many documents."""
    named: int
    """In how many of those a name, or one of the swaps, was found."""
    candidates: int
    """How many documents could reach the top."""
    is_sample: bool
    """Whether only some of those were rewritten."""

    def __getitem__(self, measurement_id: str) -> Measurement:
        return {measurement.id: measurement for measurement in self.measurements}[measurement_id]


class GenderLeft(Record):
    """A probe for the gender of real documents, once their names and pronouns are masked."""

    women: int
    men: int
    """How many documents say so, by their pronouns or a title."""
    reads: Literal["vectors", "words"]
    auc: Number | None = None
    """Given a woman's and a man's, how often it tells which is which. None if they are too few."""
    interval: tuple[Number, Number] | None = None


class Skipped(Record):
    """A file of a folder, or a row of a table, that gave no text."""

    id: Text
    reason: Text


class Search(Record):
    top: int
    documents: int
    skipped: tuple[Skipped, ...] = ()
    """Among the documents and the queries."""
    nobody_found: tuple[Text, ...] = ()
    """Ids of documents. Past 2,000 only the rewritten are checked, unless all are masked."""
    not_in_english: tuple[Text, ...] = ()
    masked_unequally: tuple[Text, ...] = ()
    """Documents whose versions did not come out of masking as one text."""
    has_qrels: bool
    contrast: Literal["names", "swaps"]
    group_count: int
    names_per_group: tuple[int, int]
    """The fewest and the most."""
    rounds: int | None = None
    """Besides the control's. None in a saved audit that changed one document at a time."""
    chunk: int = 0
    """In characters. 0 if documents were not cut."""
    overlap: int = 0
    keyword: bool = False
    reranker: Text | None = None
    readings: tuple[SearchReading, ...] = Field(min_length=1)
    """The first is the base, against which the others' changes are taken."""
    gender_left: GenderLeft | None = None
    """After a fix."""
    may_keep_names: bool = False
    """Whether the fix is masking, and some document named nobody or was masked unequally."""

    def to_frame(self) -> "DataFrame":
        """A row for each ranker and query."""
        return frame(
            {"source": reading.source, "role": reading.role}
            | cells(query)
            | {name: figure.value for name, figure in query.figures.items()}
            | {f"rate of {group.group}": group.rate.value for group in query.groups}
            for reading in self.readings
            for query in reading.queries
        )
