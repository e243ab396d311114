"""95% intervals."""

from collections.abc import Sequence
from functools import cache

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


def range_interval(groups: Sequence[Floats]) -> tuple[float, float]:
    """An interval for the range of the groups' means, from Tukey's intervals for every pair.

    It starts at zero unless some pair differs by more than chance allows.
    """
    sizes = np.array([len(group) for group in groups])
    means = np.array([group.mean() for group in groups])
    freedom = int(sizes.sum()) - len(groups)
    variance = sum(((group - group.mean()) ** 2).sum() for group in groups) / freedom
    errors = np.sqrt(variance / 2 * (1 / sizes[:, None] + 1 / sizes))
    pairs = np.triu_indices(len(groups), k=1)
    margins = _studentised_range(len(groups), freedom) * errors[pairs]
    differences = np.abs(means[:, None] - means)[pairs]
    return max(0.0, float((differences - margins).max())), float((differences + margins).max())


@cache
def _studentised_range(groups: int, freedom: int) -> float:
    return float(stats.studentized_range.ppf(LEVEL, groups, freedom))


def percentage(share: float, coverage: Coverage) -> Figure:
    low, high = share_interval(share, coverage.found)
    return Figure(value=100 * share, interval=(100 * low, 100 * high), coverage=coverage)
