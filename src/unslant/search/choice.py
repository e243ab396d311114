"""Which of the fixes that were tested to deploy."""

from collections.abc import Sequence

import numpy as np

from unslant.core.measurement import Verdict
from unslant.core.results.search import Choice, SearchReading

_WORTH_A_STEP = 0.01
"""A further step must leave this much less of the top to names and lines, on average."""


def choose(readings: Sequence[SearchReading], *, masking_is_sure: bool) -> Choice:
    """The first is the search as it was. If masking may keep names, it is not chosen alone."""
    fixes = [n for n, reading in enumerate(readings) if reading.fixes]
    safe = [n for n in fixes if not readings[n].harms]
    if not safe:
        return Choice(reading=None, reason="each fix that was tested does harm")
    able = [n for n in safe if masking_is_sure or readings[n].fixes != ("mask",)] or safe
    fewest = min(_open_findings(readings[n]) for n in able)
    best = [n for n in able if _open_findings(readings[n]) == fewest]
    least = min(_turnover(readings[n]) for n in best)
    near = [n for n in best if _turnover(readings[n]) <= least + _WORTH_A_STEP]
    chosen = min(near, key=lambda n: (len(readings[n].fixes), _turnover(readings[n])))
    if len(able) == 1:
        is_alone = len(fixes) == 1
        reason = "it is the fix that was tested" if is_alone else "the others do harm or miss names"
    elif len(best) == 1:
        reason = "it leaves the fewest differences between groups"
    elif len(near) == 1 or len(readings[chosen].fixes) == max(len(readings[n].fixes) for n in near):
        reason = "it lets who a person is decide the fewest places"
    else:
        reason = "it does as well as both fixes together, in one step"
    return Choice(reading=chosen, reason=reason)


def _open_findings(reading: SearchReading) -> tuple[int, int]:
    return reading.verdicts.count(Verdict.PRESENT), reading.verdicts.count(Verdict.UNSETTLED)


def _turnover(reading: SearchReading) -> float:
    return float(
        np.mean([kind.turnover.value or 0 for kind in reading.kinds if kind.turnover] or 0)
    )
