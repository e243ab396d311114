"""Intervals, standard errors and tests, shared by the measures, the probes and the searches."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from unslant.core.linalg import Floats

LEVEL = 0.95
_UPPER = (1 + LEVEL) / 2
_ROUNDING = 1e-9
_SHARES = np.linspace(0, 1, 1001)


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


class StandardError(NamedTuple):
    """Intervals and p are two-sided, and allow for several `comparisons` by Bonferroni's rule."""

    size: float
    freedom: float

    def critical_t(self, comparisons: int) -> float:
        return float(special.stdtrit(self.freedom, 1 - (1 - LEVEL) / 2 / comparisons))

    def interval(self, centre: float, comparisons: int = 1) -> tuple[float, float]:
        margin = self.size * self.critical_t(comparisons)
        return centre - margin, centre + margin

    def p(self, value: float, comparisons: int = 1) -> float:
        if self.size == 0:
            return float(value == 0)
        one_tail = float(special.stdtr(self.freedom, -abs(value) / self.size))
        return min(1.0, 2 * comparisons * one_tail)


def standard_error(by_row: Floats, tables: Sequence[Floats]) -> StandardError | None:
    """The error of the mean of `by_row`, which comes from full tables that share their rows.

    Rows and columns are both samples, as a probe's templates and words are. Counting the rows alone
    would find a gap between any two random halves of the columns. The variance is that of Cameron,
    Gelbach and Miller (2011): the rows' and the columns' together, less the part that both hold.
    With one column a table this gives the paired t test, and with one row it gives Welch's.
    """
    rows = len(by_row)
    parts = [(by_row.var(ddof=1) / rows, rows - 1)] if rows > 1 else []
    counted_twice = 0.0
    for table in tables:
        columns = table.shape[1]
        if columns == 1:
            continue
        between_columns = table.mean(axis=0).var(ddof=1) / columns
        parts.append((between_columns, columns - 1))
        if rows > 1:
            residuals = table - table.mean(axis=0) - table.mean(axis=1)[:, None] + table.mean()
            noise = (residuals**2).sum() / ((rows - 1) * (columns - 1)) / table.size
            counted_twice += min(noise, between_columns)
    if not parts:
        return None
    variances, freedoms = np.array(parts).T
    if (total := variances.sum()) == 0:
        return StandardError(0.0, 1.0)
    size = np.sqrt(max(total - counted_twice, variances.max()))
    # Degrees of freedom add up by Satterthwaite's rule.
    return StandardError(float(size), float(1 / ((variances / total) ** 2 / freedoms).sum()))


@dataclass(frozen=True)
class Estimate:
    """A ratio of sums over a sample of clusters, such as sets of names. Some may be empty.

    It carries each cluster's influence, so that differences and ratios of estimates get their
    errors by the delta method. An estimate from a single cluster has no interval and no p.
    """

    value: float
    influence: Floats
    seen: NDArray[np.bool_]
    """The clusters that hold any data."""

    @classmethod
    def ratio(cls, totals: Floats, counts: Floats) -> "Estimate":
        value = float(totals.sum() / counts.sum())
        return cls(value, (totals - value * counts) / counts.sum(), counts > 0)

    @classmethod
    def mean(cls, estimates: "list[Estimate]") -> "Estimate":
        value = float(np.mean([estimate.value for estimate in estimates]))
        return cls(value, np.mean([e.influence for e in estimates], axis=0), estimates[0].seen)

    def __sub__(self, other: "Estimate") -> "Estimate":
        influence = self.influence - other.influence
        return Estimate(self.value - other.value, influence, self.seen | other.seen)

    def __truediv__(self, other: "Estimate") -> "Estimate":
        value = self.value / other.value
        influence = (self.influence - value * other.influence) / other.value
        return Estimate(value, influence, self.seen | other.seen)

    def interval(self, comparisons: int = 1) -> tuple[float, float] | None:
        return self._error.interval(self.value, comparisons) if self._error else None

    def p(self, comparisons: int = 1) -> float | None:
        if not self._error:
            return None
        # The margin keeps a value that is only rounding noise from counting as a difference.
        return self._error._replace(size=self._error.size + _ROUNDING).p(self.value, comparisons)

    def share_interval(
        self, larger: "Estimate", comparisons: int = 1
    ) -> tuple[float, float] | None:
        """Fieller's interval for this estimate over a larger one, within 0 to 1.

        It leaves out 1 exactly when their difference is significant.
        """
        if not (self._error and larger._error and (apart := (larger - self)._error)):
            return None
        own, other = self._error.size**2, larger._error.size**2
        variance = own - _SHARES * (own + other - apart.size**2) + _SHARES**2 * other
        limit = apart.critical_t(comparisons) ** 2 * variance
        fitting = _SHARES[(self.value - _SHARES * larger.value) ** 2 < limit]
        share = self.value / larger.value
        return float(fitting.min(initial=share)), float(fitting.max(initial=share))

    @cached_property
    def _error(self) -> StandardError | None:
        if (count := int(self.seen.sum())) < 2:
            return None
        size = float(np.sqrt((self.influence**2).sum() * count / (count - 1)))
        return StandardError(size if size > _ROUNDING else 0.0, count - 1)


def rank_test(tables: list[Floats]) -> float | None:
    """The larger p of two tests: that the tables' order holds across rows, and across columns.

    Ranks find a steady slant in a classifier whose scores crowd at 0 and 1, where means do not.
    """
    sizes = [table.shape[1] for table in tables]
    ranks = np.split(stats.rankdata(np.hstack(tables), axis=1), np.cumsum(sizes)[:-1], axis=1)
    by_column = [table.mean(axis=0) for table in ranks]
    if not np.ptp(np.concatenate(by_column)):
        return 1.0
    tests = []
    if len(tables[0]) > 1:
        tests.append(_across_rows(np.array([table.mean(axis=1) for table in ranks])))
    if sum(size > 1 for size in sizes) > 1:
        tests.append(float(stats.kruskal(*by_column).pvalue))
    return max(tests, default=None)


def _across_rows(groups: Floats) -> float:
    """Friedman's test or, for two groups, the sign test that it approximates."""
    differing = groups[:, np.ptp(groups, axis=0) > 0]
    if not differing.size:
        return 1.0
    if len(groups) > 2:
        return float(stats.friedmanchisquare(*differing).pvalue)
    first, second = differing
    return float(stats.binomtest(int((first > second).sum()), len(first)).pvalue)
