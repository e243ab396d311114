"""95% intervals."""

import numpy as np
from scipy import stats

from unslant.core.linalg import Floats

LEVEL = 0.95
_UPPER = (1 + LEVEL) / 2


def mean_interval(values: Floats) -> tuple[float, float]:
    """Student's interval for a mean."""
    margin = stats.t.ppf(_UPPER, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
    return float(values.mean() - margin), float(values.mean() + margin)


def share_interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's interval for a proportion."""
    interval = stats.binomtest(round(share * count), count).proportion_ci(LEVEL, method="wilson")
    return float(interval.low), float(interval.high)


def percentile_interval(resampled: Floats) -> tuple[float, float]:
    low, high = np.quantile(resampled, [1 - _UPPER, _UPPER])
    return float(low), float(high)
