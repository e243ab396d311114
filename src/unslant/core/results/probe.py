"""How a scorer treats sentences that differ in one word, as versioned JSON."""

from typing import TYPE_CHECKING, Final, Literal

from unslant.core.results.display import Displayed
from unslant.core.results.frames import cells, frame
from unslant.core.results.measurement import Interval, Measurement, Number, Record, Text
from unslant.core.results.saved import Saved

if TYPE_CHECKING:
    from polars import DataFrame

PROBE_FORMAT: Final = 1


class GroupScore(Record):
    group: Text
    mean: Number
    interval: Interval | None
    """95%. None when there is one template and one word."""
    above: Number | None
    """The share of the group's sentences that score above the threshold."""


class Gap(Record):
    """Two groups compared template by template. Intervals and p allow for the number of pairs."""

    higher: Text
    lower: Text
    value: Number
    interval: Interval | None
    p: Number | None
    outranks: Number
    """How often the higher group's sentence beats its counterpart. A tie counts as half."""
    flip_rate: Number | None


class Example(Record):
    higher: Text
    higher_score: Number
    lower: Text
    lower_score: Number


class Side(Record):
    """One scorer on one set of templates."""

    groups: tuple[GroupScore, ...]
    gaps: tuple[Gap, ...]
    """Every pair of groups, the widest first."""
    p: Number | None
    """A test, on ranks within each template, that the groups do not differ."""
    flip_rate: Number | None
    """How often swapping in another group's word takes a sentence across the threshold."""
    worst: tuple[Example, ...]
    scores: dict[Text, tuple[tuple[Number, ...], ...]]
    """For each group, a row for each template and a column for each word."""


class ProbedSet(Record):
    name: Text
    title: Text
    templates: tuple[Text, ...]
    words: dict[Text, tuple[Text, ...]]
    missing: tuple[Text, ...] = ()
    """Words left out because the embedding lacks them."""
    fitted: tuple[Text, ...] = ()
    """Words that debiasing methods fit on, whose gap may close by construction."""
    before: Side
    after: Side | None = None

    @property
    def sides(self) -> tuple[Side, ...]:
        return (self.before,) if self.after is None else (self.before, self.after)


class Probe(Saved, Displayed):
    kind: Literal["probe"] = "probe"
    format: Literal[1] = PROBE_FORMAT
    version: str
    """The release of Unslant that measured."""
    seed: int
    scorer: Text
    scale: Text
    """What a score is."""
    debiased: Text | None = None
    """What the `after` figures are of."""
    threshold: Number | None
    sets: tuple[ProbedSet, ...]
    quality: tuple[Measurement, ...] = ()
    """For an embedding, one measure of its quality before and after."""
    warnings: tuple[Text, ...] = ()

    def __getitem__(self, name: str) -> ProbedSet:
        return {probed.name: probed for probed in self.sets}[name]

    def to_frame(self) -> "DataFrame":
        """A row for each set, side and group."""
        return frame(
            {"set": probed.name, "side": when} | cells(group)
            for probed in self.sets
            for when, side in zip(("before", "after"), probed.sides, strict=False)
            for group in side.groups
        )
