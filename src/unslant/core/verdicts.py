"""What a figure says, and what became of it, as values that a program can test."""

from unslant.core.results.measurement import Direction, Verdict


def verdict_of(value: float, interval: tuple[float, float], matters: float) -> Verdict:
    """Small if the whole interval is under the size that matters. Present if the value reaches
    that size and the interval leaves out zero."""
    low, high = interval
    if -matters < low and high < matters:
        return Verdict.SMALL
    if abs(value) >= matters and not low <= 0 <= high:
        return Verdict.PRESENT
    return Verdict.TOO_FEW_WORDS


def direction_of(
    before: float, after: float, change: tuple[float, float], *, after_is_clear: bool = False
) -> Direction:
    """For a figure whose sign says which way a bias runs. `change` is the interval of after less
    before. A new sign is a reversal only if the after is a clear bias of its own."""
    low, high = change
    if low <= 0 <= high:
        return Direction.UNCLEAR
    if before * after < 0 and after_is_clear:
        return Direction.REVERSED
    return Direction.SMALLER if abs(after) < abs(before) else Direction.LARGER
