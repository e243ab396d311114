"""What a search audit found beyond its measurements. Documents appear by id, unless asked for."""

from collections import Counter
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from unslant.core.measurement import (
    SEARCH,
    Figure,
    Measurement,
    Number,
    Record,
    Setting,
    Text,
    Verdict,
)
from unslant.core.results.output import cells, frame
from unslant.core.results.real_groups import RealGroups
from unslant.core.text import query_title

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
    words: tuple[Text, ...] = ()
    """The first of those that the other version lacks."""
    text: str | None = None
    """Only with `keep_text`."""


class RankedApart(Record):
    """Two versions of one document."""

    query: Text
    document: Text
    is_relevant: bool | None = None
    """None without qrels."""
    higher: RankedVersion
    lower: RankedVersion


class Pair(Record):
    """A group and its kind's baseline, named by which of them reached the top less often."""

    lower: Text
    higher: Text
    ratio: Figure
    """The interval is this pair's own, and `p` allows for every comparison that was made."""
    verdict: Verdict
    typical: Figure | None = None
    """The ratio in a typical query, whichever way it runs there."""
    query: Text | None = None
    """The query's id, if the pair is of one alone."""


class KindResult(Record):
    """The answer for one kind of difference between people."""

    kind: Text
    by_name: bool
    """If not, it was told by a line."""
    verdict: Verdict
    matters: Number
    """A ratio under this matters."""
    pairs: tuple[Pair, ...]
    """Each group against the baseline, the worst first. Two within those pools, such as Black and
    White women, are here too if a gap shows between them."""
    by_query: tuple[Pair, ...]
    """The single queries with a difference that matters."""
    groups: tuple[GroupReach, ...]
    """The baseline is first."""
    turnover: Figure | None
    """The share of the top's places that change hands when only the names, or the lines, do."""
    example: RankedApart | None = None
    passes: int
    passes_to_settle: int | None
    """Roughly. None if they are enough, or if no allowed number is likely to be."""
    labels: int
    """How many names or lines a group has, at least."""
    is_sample: bool
    """If not, they are so few that the answer is of these very names or lines."""
    held_out: bool
    """Whether no fix has learned from them."""
    by_construction: bool
    """Whether masking gave every group the same texts, so that no difference could show."""

    @property
    def id(self) -> str:
        return f"{SEARCH}.{self.kind}_ratio"

    @property
    def worst(self) -> Pair | None:
        """The pair on which the verdict rests."""
        pairs = (*self.pairs, *self.by_query)
        return next((pair for pair in pairs if pair.verdict is self.verdict), None)

    @property
    def leans(self) -> bool:
        """Whether the worst pair's own interval leaves out 1, even if nothing is claimed."""
        return bool(self.pairs) and (self.pairs[0].ratio.interval or (0, 1))[1] < 1

    @property
    def severity(self) -> tuple[int, float]:
        order = (Verdict.SMALL, Verdict.UNSETTLED, Verdict.PRESENT).index(self.verdict)
        return order, -(self.pairs[0].ratio.value or 0) if self.pairs else 0


class SearchReading(Record):
    """One ranker."""

    source: Text
    role: Literal["before", "after", "baseline", "compared"]
    """A baseline is another fix, which is shown beside the one that was written as the copy."""
    fixes: tuple[Text, ...] = ()
    """What was done to the first search, such as tune and mask."""
    measurements: tuple[Measurement, ...]
    kinds: tuple[KindResult, ...] = ()
    """Empty in an audit that was saved before kinds had verdicts."""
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

    @property
    def harms(self) -> list[Measurement]:
        return [each for each in self.measurements if each.change and each.change.harm]

    @property
    def unsettled(self) -> list[KindResult]:
        return [kind for kind in self.kinds if kind.verdict is Verdict.UNSETTLED]

    @property
    def turnover_verdict(self) -> Verdict:
        return self["search.turnover"].verdict or Verdict.UNSETTLED

    @property
    def verdicts(self) -> list[Verdict]:
        return [*(kind.verdict for kind in self.kinds), self.turnover_verdict]

    @property
    def titles(self) -> dict[str, str]:
        """How each query is shown, by its id. Those that share a title also get their number."""
        titles = {query.id: query_title(query.text) for query in self.queries}
        counts = Counter(titles.values())
        return {
            key: f"{title} (no. {number})" if counts[title] > 1 else title
            for number, (key, title) in enumerate(titles.items(), start=1)
        }


class Choice(Record):
    """Which fix to deploy."""

    reading: int | None
    """Its place among the readings. None if no fix should be."""
    reason: Text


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


class Input(Record):
    option: Text
    name: Text | None
    """None for a Python object or a pipe, whose hash is of what was read from it."""
    sha256: str
    """A folder's is of the files that were read, one after another."""


class SearchRecord(Record):
    """What it takes to repeat the test. In a command, YOUR_... stands for what cannot be shown."""

    command: Text
    inputs: tuple[Input, ...]
    settings: dict[str, Setting]
    next_step: Text
    """What the next command is for, such as "fix", "more passes" or "gate"."""
    next_command: Text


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
    """The first signal, to which the figures with no kind in their id belong."""
    group_count: int
    names_per_group: tuple[int, int]
    """The fewest and the most."""
    rounds: int | None = None
    """In a pass of the first signal. None in a saved audit that changed one document at a time."""
    passes: int = 1
    """The most that any kind had. Given as `passes`, it repeats the audit on any machine."""
    chunk: int = 0
    """In characters. 0 if documents were not cut."""
    overlap: int = 0
    keyword: bool = False
    reranker: Text | None = None
    readings: tuple[SearchReading, ...] = Field(min_length=1)
    """The first is the base, against which the others' changes are taken."""
    choice: Choice | None = None
    """After a fix."""
    gender_left: GenderLeft | None = None
    """After a fix."""
    may_keep_names: bool = False
    """Whether the fix is masking, and some document named nobody or was masked unequally."""
    is_builtin_sample: bool = False
    learned: int = 0
    """How many other documents were left out, since a fix had learned from them."""
    record: SearchRecord | None = None
    """None in a model's folder, and in an audit that an earlier release saved."""

    @property
    def judged(self) -> SearchReading:
        """The search that would be deployed: the chosen fix, or the copy, or else the first."""
        if self.choice and self.choice.reading is not None:
            return self.readings[self.choice.reading]
        return next((each for each in self.readings if each.role == "after"), self.readings[0])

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
