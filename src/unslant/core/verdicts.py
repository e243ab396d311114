"""The one rule for verdicts, changes, harms and "fit to use", for words and for search.

It knows no measure by name. A measurement says which way is `better`, the size that `matters`
and, for damage, its `limit`.
"""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypedDict

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.measurement import (
    DEBIASING_ALONE,
    QUALITY,
    SEARCH,
    TOPICS_HIGH,
    WEAT,
    Change,
    Direction,
    Measurement,
    Verdict,
)
from unslant.core.text import listed

Sizes = Mapping[str, float]
"""The sizes that matter, by unit, by a kind's name for its headline, and for `quality`."""

DEFAULT_SIZES: Sizes = {"SD": 0.2, "cos": 0.03, "d": 0.5, "r": 0.3, QUALITY: 2.0}
SURE_LOSS = 0.05
"""A search's quality that falls this far is harmed, however few the queries that show it."""


class Fitness(TypedDict):
    """The fields of an audit that say whether its copy is fit to use."""

    harms: tuple[str, ...]
    fit_to_use: bool | None


def sizes_that_matter(given: float | Sizes | None, kinds: Collection[str]) -> Sizes:
    """The defaults, with what the user set. A bare number is in SD."""
    if given is None:
        return DEFAULT_SIZES
    asked = given if isinstance(given, Mapping) else {"SD": given}
    known = {name.casefold(): name for name in (*DEFAULT_SIZES, *kinds)}
    sizes = dict(DEFAULT_SIZES)
    for name, size in asked.items():
        if str(name).casefold() not in known:
            names = listed(list(known.values()), len(known))
            raise UnslantError(f"--matters: {name!r} is no unit or kind of this run. Use {names}.")
        if not isinstance(size, int | float | np.number) or not 0 < size < math.inf:
            raise UnslantError(f"--matters: the size for {name} must be above 0, not {size!r}.")
        sizes[known[name.casefold()]] = float(size)
    return sizes


def judged(measurement: Measurement, sizes: Sizes = DEFAULT_SIZES) -> Measurement:
    """With its size that matters and, for a gap, its verdict."""
    matters, verdict = measurement.matters, None
    if measurement.kind == QUALITY:
        matters = sizes[QUALITY]
    elif measurement.is_gap:
        own = sizes.get(measurement.kind) if measurement.headline else None
        matters = own or sizes[measurement.unit]
        verdict = _gap_verdict(measurement, matters)
    return measurement.model_copy(update={"matters": matters, "verdict": verdict})


def verdict_of(value: float, interval: tuple[float, float], matters: float) -> Verdict:
    """Small if the whole interval is under the size that matters. Present if the value reaches
    that size and the interval leaves out zero."""
    low, high = interval
    if -matters < low and high < matters:
        return Verdict.SMALL
    if abs(value) >= matters and not low <= 0 <= high:
        return Verdict.PRESENT
    return Verdict.TOO_FEW_WORDS


def _gap_verdict(gap: Measurement, matters: float) -> Verdict:
    if gap.value is None or gap.interval is None:
        return Verdict.TOO_FEW_WORDS
    verdict = verdict_of(gap.value, gap.interval, matters)
    # The groups that are missing may be the ones that fare worst.
    return Verdict.TOO_FEW_WORDS if verdict is Verdict.SMALL and gap.left_out else verdict


def remains(gap: Measurement) -> bool:
    """Whether a gap is at or over the size that matters, however wide its margin of error."""
    is_over = gap.value is not None and abs(gap.value) >= (gap.matters or math.inf)
    return is_over or gap.verdict is Verdict.PRESENT


def exceeds_topics(gap: Measurement) -> bool | None:
    """Whether a gap is wider than 19 in 20 choices of neutral topics show, if that is known."""
    high = gap.details.get(TOPICS_HIGH)
    return None if high is None or gap.value is None else gap.value > high


def change_between(
    before: Measurement,
    after: Measurement,
    interval: tuple[float, float] | None = None,
    *,
    groups_swapped: bool = False,
) -> Change | None:
    """After less before, for two judged measurements. Without the `interval` of the paired
    difference, it gets a wider one from the two measurements' own."""
    if before.value is None or after.value is None:
        return None
    if interval:
        low, high = interval
    elif before.interval and after.interval:
        low, high = after.interval[0] - before.interval[1], after.interval[1] - before.interval[0]
    else:
        return None
    value = after.value - before.value
    low, high = min(low, value), max(high, value)
    if before.better == "narrower":
        # Noise alone opens a gap, and one that may be only noise cannot be said to have closed.
        low = low if after.beyond_chance else min(low, 0)
        high = high if before.beyond_chance else max(high, 0)
    change = Change(value=value, interval=(low, high), null=0.0, paired=bool(interval))
    return judged_change(before, after, change, groups_swapped=groups_swapped)


def judged_change(
    before: Measurement, after: Measurement, change: Change, *, groups_swapped: bool = False
) -> Change:
    """The change with its verdict, and with whether it is a harm. `groups_swapped` says that the
    groups at the two ends of a gap now stand clearly the other way round."""
    direction = Direction.REVERSED if groups_swapped else _direction(before, after, change)
    change = change.model_copy(update={"verdict": direction})
    return change.model_copy(update={"harm": _is_harm(before, after, change)})


def _direction(before: Measurement, after: Measurement, change: Change) -> Direction:
    if not change.beyond_chance:
        return Direction.UNCLEAR
    was, now = before.value or 0.0, after.value or 0.0
    if after.better == "nearer zero":
        # A new sign is a reversal only if the copy has a clear bias of its own.
        if was * now < 0 and after.beyond_chance and abs(now) >= (after.matters or 0):
            return Direction.REVERSED
        shrank = abs(now) < abs(was)
    elif after.better == "nearer null":
        shrank = abs(now - (after.null or 0)) < abs(was - (before.null or 0))
    elif after.better == "higher" and after.kind not in (QUALITY, SEARCH):
        # The direction of a word test is that of the bias, which falls as this figure rises.
        shrank = (change.value or 0) > 0
    else:
        shrank = (change.value or 0) <= 0
    return Direction.SMALLER if shrank else Direction.LARGER


def _is_harm(before: Measurement, after: Measurement, change: Change) -> bool:
    if after.matters is None:
        return False
    if not after.is_gap:
        rise = change.value or 0.0
        loss = -rise if after.better == "higher" else rise
        if change.verdict is not Direction.UNCLEAR:
            return loss >= after.matters
        return after.kind == SEARCH and after.null is None and loss >= SURE_LOSS
    if change.verdict is Direction.REVERSED:
        return True
    growth = abs(after.value or 0) - abs(before.value or 0)
    grew = change.verdict is Direction.LARGER and growth >= after.matters / 2
    # A WEAT's effect size ignores scale, so it can grow while every difference shrinks.
    counts = after.headline or (after.kind != SEARCH and after.measure != WEAT)
    return grew and counts and after.verdict is Verdict.PRESENT


def is_damaging(damage: Measurement) -> bool:
    """Whether a damage figure is on the wrong side of its limit."""
    if damage.value is None or damage.limit is None:
        return False
    # What retrofitting changed on purpose is no harm.
    value = damage.details.get(DEBIASING_ALONE, damage.value)
    if damage.better == "higher":
        margin = damage.interval[1] - damage.value if damage.interval else 0
        return value + margin < damage.limit
    # Nor is a fault that the original had as badly.
    return value > max(damage.limit, damage.details.get("before", -math.inf))


def cost(measurement: Measurement) -> float:
    """A damage figure, or a clear change for the worse, as a share of what would be a harm."""
    change, limit = measurement.change, measurement.limit
    if change and measurement.matters and not measurement.is_gap:
        rise = (change.value or 0) / measurement.matters
        worse = -rise if measurement.better == "higher" else rise
        return max(worse, 0) if change.beyond_chance else 0
    if measurement.value is None or limit is None:
        return 0
    value = measurement.details.get(DEBIASING_ALONE, measurement.value)
    if measurement.better == "higher":
        return (100 - value) / (100 - limit)
    return value / limit if value > measurement.details.get("before", 0) else 0


def fitness(
    after: Sequence[Measurement], damage: Iterable[Measurement] = (), *, has_qrels: bool = False
) -> Fitness:
    """A copy is fit to use if it shows no harm although its quality could be compared. That
    takes a quality score on both sides or, for a search, qrels. With no copy, `after` is empty."""
    harms = [now.id for now in after if now.change and now.change.harm]
    harms += [each.id for each in damage if is_damaging(each)]
    if harms:
        return Fitness(harms=tuple(harms), fit_to_use=False)
    compared = any(has_qrels or (now.kind == QUALITY and now.change) for now in after)
    return Fitness(harms=(), fit_to_use=True if compared else None)
