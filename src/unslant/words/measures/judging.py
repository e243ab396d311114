"""Verdicts, paired changes and harms: one rule for `audit`, `run` and `compare`."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.results.measurement import (
    DEBIASING_ALONE,
    QUALITY,
    Change,
    Direction,
    Figure,
    Measurement,
    Verdict,
    WordScore,
)
from unslant.core.stats.intervals import percentile_interval
from unslant.core.text import listed
from unslant.core.verdicts import direction_of, verdict_of
from unslant.words.measures.subject import Subject
from unslant.words.stats.resampling import Resampled

Sizes = Mapping[str, float]
"""The sizes that matter, by unit, by a kind's name for its headline, and for `quality`."""

DEFAULT_SIZES: Sizes = {"SD": 0.2, "cos": 0.03, "d": 0.5, "r": 0.3, QUALITY: 2.0}

_SIGNED = {"stereotype_gap", "ranking_gap", "weat", "share_correlation"}
_RANGES = {"attribute_gap", "worst_sentiment_gap", "sentiment_gap", "sentiment_in_sentences"}
_LOWER_WITH_BIAS = {"mac", "ect"}
_EITHER_SIDE_OF_NULL = {"rnd", "ripa"}

_LEAST_KEPT = {"neighbours_kept": 90.0, "sense_kept": 90.0, "name_gender_kept": 90.0}
_MOST_LOST = {"collapse": 75.0, "cosine_change": 0.3, "same_answer": 25.0}


def sizes_that_matter(given: float | Sizes | None, kinds: Collection[str]) -> Sizes:
    """The defaults, with what the user set. A bare number is in SD."""
    asked = given if isinstance(given, Mapping) else {} if given is None else {"SD": given}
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
    if measurement.kind == QUALITY:
        return measurement.model_copy(update={"matters": sizes[QUALITY]})
    if measurement.measure not in _SIGNED | _RANGES:
        return measurement
    own = sizes.get(measurement.kind) if measurement.headline else None
    matters, verdict = own or sizes[measurement.unit], Verdict.TOO_FEW_WORDS
    if measurement.value is not None and measurement.interval:
        verdict = verdict_of(measurement.value, measurement.interval, matters)
    if verdict is Verdict.SMALL and measurement.left_out:
        # The groups that are missing may be the ones that fare worst.
        verdict = Verdict.TOO_FEW_WORDS
    return measurement.model_copy(update={"matters": matters, "verdict": verdict})


def change_between(
    before: Measurement,
    after: Measurement,
    subjects: tuple[Subject, Subject] | None = None,
    interval: tuple[float, float] | None = None,
) -> Change | None:
    """After less before, for two judged measurements. It is paired if the subjects that were
    measured hold its resamples, or if its `interval` is known. If not, it gets a wider one."""
    if before.value is None or after.value is None:
        return None
    was, now = (side.resampled.get(before.id) for side in subjects) if subjects else (None, None)
    if was and now:
        low, high = percentile_interval(np.round(now.draws - was.draws, 6))
    elif interval:
        low, high = interval
    elif before.interval and after.interval:
        low, high = after.interval[0] - before.interval[1], after.interval[1] - before.interval[0]
    else:
        return None
    value = after.value - before.value
    low, high = min(low, value), max(high, value)
    if before.measure in _RANGES:
        # Noise alone opens a gap, and one that may be only noise cannot be said to have closed.
        low = low if after.beyond_chance else min(low, 0)
        high = high if before.beyond_chance else max(high, 0)
    flipped = bool(was and now and _ends_changed_places(was, now, after.matters or 0))
    verdict = Direction.REVERSED if flipped else _direction(before, after, (low, high))
    return Change(
        value=value,
        interval=(low, high),
        null=0.0,
        verdict=verdict,
        paired=bool((was and now) or interval),
        harm=_is_harm(before, after, verdict),
    )


def _direction(before: Measurement, after: Measurement, change: tuple[float, float]) -> Direction:
    was, now = before.value or 0.0, after.value or 0.0
    if before.measure in _SIGNED:
        clear = after.beyond_chance and abs(now) >= (after.matters or 0)
        return direction_of(was, now, change, after_is_clear=clear)
    if before.measure in _EITHER_SIDE_OF_NULL:
        return direction_of(was - (before.null or 0), now - (after.null or 0), change)
    if change[0] <= 0 <= change[1]:
        return Direction.UNCLEAR
    rose = (now > was) != (before.measure in _LOWER_WITH_BIAS)
    return Direction.LARGER if rose else Direction.SMALLER


def _ends_changed_places(was: Resampled, now: Resampled, matters: float) -> bool:
    """Whether the two groups that were furthest apart now stand clearly the other way round."""
    first, second = was.clear_differences, now.clear_differences
    if first is None or second is None or first.shape != second.shape or not first.any():
        return False
    widest = np.abs(first).argmax()
    return bool(-np.sign(first[widest]) * second[widest] >= matters)


def _is_harm(before: Measurement, after: Measurement, verdict: Direction) -> bool:
    if after.matters is None:
        return False
    was, now = before.value or 0.0, after.value or 0.0
    if before.kind == QUALITY:
        return verdict is Direction.SMALLER and was - now >= after.matters
    grew = verdict is Direction.LARGER and abs(now) - abs(was) >= after.matters / 2
    return verdict is Direction.REVERSED or (
        grew and before.headline and after.verdict is Verdict.PRESENT
    )


def overcorrection(after: Iterable[Measurement]) -> Figure:
    """How many biases now clearly run the other way."""
    flipped = [
        WordScore(word=now.id, value=now.value or 0)
        for now in after
        if now.change and now.change.verdict is Direction.REVERSED
    ]
    return Figure(value=len(flipped), words=tuple(flipped))


def harms(after: Iterable[Measurement], damage: Iterable[Measurement] = ()) -> list[Measurement]:
    """Biases that grew or reversed, quality that fell, and damage, each by enough to matter."""
    changed = [now for now in after if now.change and now.change.harm]
    return changed + list(filter(_is_damaging, damage))


def _is_damaging(damage: Measurement) -> bool:
    if damage.value is None:
        return False
    # What retrofitting changed on purpose is no harm.
    value = damage.details.get(DEBIASING_ALONE, damage.value)
    if damage.measure == "same_answer" and value <= damage.details["before"]:
        return False
    at_most = value + (damage.interval[1] - damage.value if damage.interval else 0)
    too_little = at_most < _LEAST_KEPT.get(damage.measure, -math.inf)
    return too_little or value > _MOST_LOST.get(damage.measure, math.inf)


def fit_to_use(after: Sequence[Measurement], damage: Iterable[Measurement] = ()) -> bool | None:
    """Whether no harm was found. None if there is none to see, as no quality could be compared."""
    if harms(after, damage):
        return False
    return True if any(now.kind == QUALITY and now.change for now in after) else None
