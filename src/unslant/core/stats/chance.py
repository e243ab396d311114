"""A figure against what random words give, with a p and an interval that agree."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats
from unslant.core.stats.intervals import percentile_interval
from unslant.core.stats.permutations import critical_value, permutation_p
from unslant.core.stats.resampling import Resampled

DRAWS = 200


def against_chance(
    value: float,
    resampled: Floats,
    by_chance: Sequence[Floats],
    bias_is: Literal["above", "below", "either side of zero"] = "above",
) -> Resampled:
    """`by_chance` holds the figure's values with each of its lists in turn made random.

    It must stand out from every one: a real list beside a random one still looks special. The
    interval's end that faces the null comes from the same test, and the other from `resampled`.
    """
    both_sides = bias_is == "either side of zero"
    side = -1 if bias_is == "below" or (both_sides and value < 0) else 1
    nulls = [(np.abs(draws) if both_sides else side * draws) + NEGLIGIBLE for draws in by_chance]
    strictest = max(nulls, key=critical_value)
    null = 0.0 if both_sides else float(strictest.mean())
    near = side * value - (critical_value(strictest) - null)
    far = max(percentile_interval(side * resampled)[1], side * value, null)
    low, high = sorted((side * near, side * far))
    return Resampled(
        value=value,
        interval=(low, high),
        null=side * null,
        p=max(permutation_p(side * value, draws) for draws in nulls),
        draws=resampled,
    )
