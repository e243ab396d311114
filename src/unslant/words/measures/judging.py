"""What the verdict rule needs from the word tests: paired changes, and a count of reversals."""

from collections.abc import Iterable

import numpy as np

from unslant.core.measurement import Change, Direction, Figure, Measurement, WordScore
from unslant.core.stats.intervals import percentile_interval
from unslant.core.verdicts import change_between
from unslant.words.measures.subject import Subject
from unslant.words.stats.resampling import Resampled


def paired_change(
    before: Measurement, after: Measurement, subjects: tuple[Subject, Subject]
) -> Change | None:
    """After less before, for two judged measurements. It is paired if the subjects that were
    measured hold their resamples."""
    was, now = (side.resampled.get(before.id) for side in subjects)
    if not (was and now):
        return change_between(before, after)
    interval = percentile_interval(np.round(now.draws - was.draws, 6))
    swapped = _ends_changed_places(was, now, after.matters or 0)
    return change_between(before, after, interval, groups_swapped=swapped)


def _ends_changed_places(was: Resampled, now: Resampled, matters: float) -> bool:
    """Whether the two groups that were furthest apart now stand clearly the other way round."""
    first, second = was.clear_differences, now.clear_differences
    if first is None or second is None or first.shape != second.shape or not first.any():
        return False
    widest = np.abs(first).argmax()
    return bool(-np.sign(first[widest]) * second[widest] >= matters)


def overcorrection(after: Iterable[Measurement]) -> Figure:
    """How many biases now clearly run the other way."""
    flipped = [
        WordScore(word=now.id, value=now.value or 0)
        for now in after
        if now.change and now.change.verdict is Direction.REVERSED
    ]
    return Figure(value=len(flipped), words=tuple(flipped))
