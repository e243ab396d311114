"""95% intervals."""

import numpy as np
from scipy import stats

from unslant.linalg import Floats
from unslant.results.measurement import Coverage, Figure

LEVEL = 0.95
_UPPER = (1 + LEVEL) / 2
_Z = float(stats.norm.ppf(_UPPER))


def mean_interval(values: Floats) -> tuple[float, float]:
    """Student's interval for a mean."""
    margin = stats.t.ppf(_UPPER, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
    return float(values.mean() - margin), float(values.mean() + margin)


def difference_interval(first: Floats, second: Floats) -> tuple[float, float]:
    """Welch's interval for the difference of two means."""
    sizes = np.array([len(first), len(second)])
    variances = np.array([first.var(ddof=1), second.var(ddof=1)]) / sizes + np.finfo(float).eps ** 2
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    margin = stats.t.ppf(_UPPER, freedom) * np.sqrt(variances.sum())
    difference = first.mean() - second.mean()
    return float(difference - margin), float(difference + margin)


def share_interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's interval for a proportion."""
    interval = stats.binomtest(round(share * count), count).proportion_ci(LEVEL, method="wilson")
    return float(interval.low), float(interval.high)


def percentile_interval(resampled: Floats) -> tuple[float, float]:
    low, high = np.quantile(resampled, [1 - _UPPER, _UPPER])
    return float(low), float(high)


def correlation_interval(correlation: float, count: int) -> tuple[float, float]:
    """Fisher's interval, with the wider error that Bonett and Wright (2000) give for ranks."""
    margin = _Z * np.sqrt((1 + correlation**2 / 2) / (count - 3))
    centre = np.arctanh(np.clip(correlation, -1 + 1e-12, 1 - 1e-12))
    return float(np.tanh(centre - margin)), float(np.tanh(centre + margin))


def percentage(share: float, coverage: Coverage) -> Figure:
    low, high = share_interval(share, coverage.found)
    return Figure(value=100 * share, interval=(100 * low, 100 * high), coverage=coverage)
