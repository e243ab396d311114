"""Error rates by group, and the rules that equalise them."""

from typing import TYPE_CHECKING, Final, Literal

from unslant.core.results.frames import cells, frame
from unslant.core.results.measurement import Interval, Number, Record, Text
from unslant.core.results.saved import Saved

if TYPE_CHECKING:
    from polars import DataFrame

DECISIONS_FORMAT: Final = 1

Equalise = Literal["tpr", "both"]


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
    kind: Literal["decisions"] = "decisions"
    format: Literal[1] = DECISIONS_FORMAT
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
