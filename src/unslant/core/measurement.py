"""One figure and its evidence."""

from enum import StrEnum
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from unslant.core.text import printable

QUALITY: Final = "quality"
DAMAGE: Final = "damage"
WEAT: Final = "weat"
SEARCH: Final = "search"
"""With the three above, the kinds of measurement that come from no spec."""
ALPHA: Final = 0.05
DEBIASING_ALONE: Final = "debiasing_alone"
"""Among a damage figure's details: the same figure, from the retrofitted vectors to the copy."""
UNDER: Final = "under "
"""Starts the key in `details` of each classifier's gap."""
SHOWN: Final = "classifier_shown"
"""In `details`, which of those classifiers gave a copy's words their scores, counted from zero."""
RETRAINED: Final = "retrained"
"""In a copy's `details`, the gap under classifiers that were trained again on the copy."""
STALE: Final = "original_classifiers"
"""In its place if that gap stands as the figure: the gap under the original's classifiers."""
TOPICS: Final = "topics"
TOPICS_HIGH: Final = "topics_high"
"""In `details`, the same gap between neutral topics: its median, and its 95th percentile."""


def rounded(value: float) -> float:
    """Six digits hide the last bits, which differ between processors and thread counts."""
    return float(f"{value:.6g}") + 0.0


Text = Annotated[str, BeforeValidator(lambda t: printable(t) if isinstance(t, str) else t)]
Number = Annotated[float, AfterValidator(rounded)]
Unit = Literal["", "cos", "SD", "%", "d", "r"]
Better = Literal["higher", "lower", "nearer null", "nearer zero", "narrower"]
"""The last two are for gaps: one whose sign says which way it runs, and one that reaches from the
lowest group to the highest."""
Interval = tuple[Number, Number]
Setting = bool | int | float | Text | tuple[Text, ...] | None


class Verdict(StrEnum):
    """A bias against the size that matters."""

    SMALL = "small"
    PRESENT = "present"
    TOO_FEW_WORDS = "too few words to tell"
    UNSETTLED = "cannot tell yet"
    """For a search, where more rounds may tell."""


class Direction(StrEnum):
    """What became of a bias or of a quality score."""

    SMALLER = "smaller"
    LARGER = "larger"
    REVERSED = "reversed"
    UNCLEAR = "no clear change"


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Coverage(Record):
    """How many of a test's items the vocabulary holds, and the first of those it lacks."""

    found: int
    total: int
    missing: tuple[Text, ...] = ()


class WordScore(Record):
    word: Text
    value: Number
    group: Text | None = None


class GroupMean(Record):
    group: Text
    words: int
    mean: Number
    interval: Interval


class Figure(Record):
    """A number and the evidence for it."""

    value: Number | None = None
    interval: Interval | None = None
    """The 95% interval."""
    null: Number | None = None
    """The value to expect with no bias."""
    p: Number | None = None
    coverage: Coverage | None = None
    held_out: bool | None = None
    """Whether none of the scored words is on a list that a method reads."""
    words: tuple[WordScore, ...] = ()
    """The words that drive the figure."""
    groups: tuple[GroupMean, ...] = ()
    left_out: tuple[Text, ...] = ()
    """Groups with too few words to take part."""
    series: tuple[Number, ...] = ()
    details: dict[str, Number] = Field(default_factory=dict)
    """Further numbers of this measure, such as a raw statistic or a placebo's score."""

    def with_fields(self, **fields: Any) -> Self:
        """A copy with these fields. Unlike `model_copy`, it checks and rounds them."""
        return type(self)(**(dict(self) | fields))

    @property
    def tested_p(self) -> float | None:
        """The p that goes with the interval. A WEAT's `p` is the paper's, and one-sided."""
        return self.details.get("p_two_sided", self.details.get("p_holm", self.p))

    @property
    def beyond_chance(self) -> bool:
        """Whether p is under 5% or, with no p, the interval leaves out the value under no bias."""
        if self.tested_p is not None:
            return self.tested_p < ALPHA
        if self.interval is None or self.null is None:
            return False
        return not self.interval[0] <= self.null <= self.interval[1]


class Change(Figure):
    """After less before, with its 95% interval."""

    verdict: Direction | None = None
    paired: bool = True
    """Whether the interval comes from the same words on both sides, which makes it narrower."""
    harm: bool = False
    """Whether a bias grew or reversed, or quality fell, by enough to matter."""


class Measurement(Figure):
    """A named figure, or the reason why there is none."""

    id: Text
    """`<kind>.<measure>`. The kind is a spec's name, `weat`, `quality`, `damage` or `search`."""
    title: Text
    unit: Unit = ""
    citation: Text = ""
    reason: Text | None = None
    """Why `value` is missing."""
    by_construction: bool = False
    """Projecting out the fitted direction drives this to zero, so a fall proves nothing."""
    headline: bool = False
    traits: tuple[Text, ...] = ()
    """Those of its spec."""
    caveat: Text = ""
    """On a headline, what its spec's lists leave out."""
    better: Better | None = None
    limit: Number | None = None
    """For damage, the value beyond which it is a harm."""
    matters: Number | None = None
    """The size from which this gap, or a fall in this quality score, matters."""
    verdict: Verdict | None = None
    change: Change | None = None
    """On a debiased copy, from the original's figure."""
    treated: bool | None = None
    """On a debiased copy, whether the method worked on this kind. None if that is not known."""

    @model_validator(mode="after")
    def _has_value_or_reason(self) -> Self:
        if (self.value is None) == (self.reason is None):
            raise ValueError("a measurement has either a value or a reason")
        return self

    @property
    def is_gap(self) -> bool:
        return self.better in ("nearer zero", "narrower")

    @property
    def kind(self) -> str:
        return self.id.partition(".")[0]

    @property
    def measure(self) -> str:
        """Its name in the registry. Caliskan's numbered tests are all one measure."""
        return WEAT if self.kind == WEAT else self.id.partition(".")[2]
