"""95% intervals."""

import numpy as np
from scipy import stats

from unslant.core.linalg import Floats
from unslant.core.results.measurement import Coverage, Figure

LEVEL = 0.95
_UPPER = (1 + LEVEL) / 2
_Z = float(stats.norm.ppf(_UPPER))
_NEARLY_1 = 1 - 1e-12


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


def correlation_interval(correlation: float, count: int) -> tuple[float, float]:
    """Fisher's interval, with the wider error that Bonett and Wright (2000) give for ranks."""
    centre, error = _fisher(correlation, count)
    return float(np.tanh(centre - _Z * error)), float(np.tanh(centre + _Z * error))


def correlation_p(correlation: float, count: int) -> float:
    """The p that goes with `correlation_interval`."""
    centre, error = _fisher(correlation, count)
    return float(2 * stats.norm.sf(abs(centre) / error))


def _fisher(correlation: float, count: int) -> tuple[float, float]:
    centre = np.arctanh(np.clip(correlation, -_NEARLY_1, _NEARLY_1))
    return centre, np.sqrt((1 + correlation**2 / 2) / (count - 3))


def percentage(share: float, coverage: Coverage) -> Figure:
    low, high = share_interval(share, coverage.found)
    return Figure(value=100 * share, interval=(100 * low, 100 * high), coverage=coverage)
