"""What a probe of a scorer found, and what a test of its decisions found."""

from typing import TYPE_CHECKING, Literal

from unslant.core.measurement import ALPHA, Interval, Measurement, Number, Record, Text
from unslant.core.results.output import Displayed, Saved, cells, frame

if TYPE_CHECKING:
    from polars import DataFrame

Equalise = Literal["tpr", "both"]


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

    @property
    def differs(self) -> bool | None:
        """Whether the groups differ by more than chance. None with too few sentences to test."""
        return None if self.p is None else self.p < ALPHA

    def gap_to_top(self, group: str) -> Gap | None:
        """The widest gap in which this group is the lower."""
        return next((gap for gap in self.gaps if gap.lower == group), None)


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
    """How a scorer treats sentences that differ in one word."""

    kind: Literal["probe"] = "probe"
    format: Literal[1] = 1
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


class Rate(Record):
    value: Number
    interval: Interval
    rows: int


class GroupRates(Record):
    group: Text
    true_positive: Rate | None
    """None when the group has no positive rows."""
    false_positive: Rate | None


class Outcome(Record):
    groups: tuple[GroupRates, ...]
    accuracy: Rate
    true_positive_gap: Number
    false_positive_gap: Number


class RuleStep(Record):
    above: float | None
    """None stands for any score."""
    chance: float


class Rule(Record):
    """Say yes with the chance of the first step that the score is above, and otherwise no."""

    group: Text
    steps: tuple[RuleStep, ...]
    randomised: bool


class Decisions(Saved):
    """Error rates by group, and the rules that equalise them."""

    kind: Literal["decisions"] = "decisions"
    format: Literal[1] = 1
    version: str
    seed: int
    source: Text
    equalise: Equalise
    threshold: float
    """The one threshold for everyone. A score above it is a yes."""
    threshold_is_fitted: bool
    all_rows: Outcome
    rules: tuple[Rule, ...]
    before: Outcome
    """The one threshold, on the held-out rows."""
    after: Outcome
    """The rules on the held-out rows, averaged over their random choices."""
    accuracy_change: Rate
    warnings: tuple[Text, ...] = ()

    def to_frame(self) -> "DataFrame":
        """Each group's rates, whose `side` is all_rows, before or after."""
        sides = {"all_rows": self.all_rows, "before": self.before, "after": self.after}
        return frame({"side": side} | cells(g) for side in sides for g in sides[side].groups)
