"""Ratios of sums over a table whose rows and columns are both samples.

An estimate carries each cell's influence on it, so that differences and ratios of estimates get
their errors by the delta method. The variance is that of Cameron, Gelbach and Miller (2011).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from unslant.core.linalg import Floats
from unslant.core.stats.intervals import LEVEL

_ROUNDING = 1e-9
_SHARES = np.linspace(0, 1, 1001)


@dataclass(frozen=True)
class Estimate:
    value: float
    influence: Floats
    seen: NDArray[np.bool_]
    """The cells that hold any data."""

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
        """Widened by Bonferroni's rule for several comparisons. None if there is a single cell."""
        if (spread := self._spread) is None:
            return None
        error, freedom = spread
        margin = error * _critical(freedom, comparisons)
        return self.value - margin, self.value + margin

    def share_interval(
        self, larger: "Estimate", comparisons: int = 1
    ) -> tuple[float, float] | None:
        """Fieller's interval for this over a larger one, within 0 to 1.

        It leaves out 1 exactly when their difference is significant.
        """
        if not (self._spread and larger._spread and (apart := (larger - self)._spread)):
            return None
        own, other, of_difference = (s[0] ** 2 for s in (self._spread, larger._spread, apart))
        variance = own - _SHARES * (own + other - of_difference) + _SHARES**2 * other
        limit = _critical(apart[1], comparisons) ** 2 * variance
        fitting = _SHARES[(self.value - _SHARES * larger.value) ** 2 < limit]
        share = self.value / larger.value
        return float(fitting.min(initial=share)), float(fitting.max(initial=share))

    def p(self, comparisons: int = 1) -> float | None:
        """Two-sided, against a value of zero."""
        if (spread := self._spread) is None:
            return None
        error, freedom = spread
        t = abs(self.value) / (error + _ROUNDING)
        return min(1.0, 2 * comparisons * float(special.stdtr(freedom, -t)))

    @cached_property
    def _spread(self) -> tuple[float, float] | None:
        """The standard error, and Satterthwaite's degrees of freedom."""
        sides = [
            (_variance(self.influence.sum(axis), count), count - 1)
            for axis in (0, 1)
            if (count := int(self.seen.any(axis).sum())) > 1
        ]
        if not sides:
            return None
        variances = np.array([variance for variance, _ in sides]) + _ROUNDING**4
        freedom = variances.sum() ** 2 / (variances**2 / [free for _, free in sides]).sum()
        # A cell's own noise is in its row and in its column, and must count once.
        twice = _variance(self.influence, int(self.seen.sum())) if len(sides) == 2 else 0
        error = float(np.sqrt(max(variances.sum() - twice, variances.max())))
        return error * (error > _ROUNDING), float(freedom)


def _critical(freedom: float, comparisons: int) -> float:
    return float(special.stdtrit(freedom, 1 - (1 - LEVEL) / 2 / comparisons))


def _variance(sums: Floats, count: int) -> float:
    return float((sums**2).sum() * count / (count - 1))


class StandardError(NamedTuple):
    size: float
    freedom: float

    def interval(self, centre: float, alpha: float) -> tuple[float, float]:
        margin = self.size * float(stats.t.isf(alpha / 2, self.freedom))
        return centre - margin, centre + margin

    def p(self, value: float) -> float:
        if self.size == 0:
            return float(value == 0)
        return float(2 * stats.t.sf(abs(value) / self.size, self.freedom))


def standard_error(by_template: Floats, tables: Sequence[Floats]) -> StandardError | None:
    """The standard error of the mean of `by_template`, with Satterthwaite's degrees of freedom.

    With one word a group this is the paired t test, and with one template it is Welch's.
    """
    templates = len(by_template)
    parts = [(by_template.var(ddof=1) / templates, templates - 1)] if templates > 1 else []
    counted_twice = 0.0
    for table in tables:
        words = table.shape[1]
        if words == 1:
            continue
        between_words = table.mean(axis=0).var(ddof=1) / words
        parts.append((between_words, words - 1))
        if templates > 1:
            residuals = table - table.mean(axis=0) - table.mean(axis=1)[:, None] + table.mean()
            noise = (residuals**2).sum() / ((templates - 1) * (words - 1)) / table.size
            counted_twice += min(noise, between_words)
    if not parts:
        return None
    variances, freedoms = np.array(parts).T
    total = variances.sum()
    if total == 0:
        return StandardError(0.0, 1.0)
    freedom = 1 / ((variances / total) ** 2 / freedoms).sum()
    return StandardError(
        float(np.sqrt(max(total - counted_twice, variances.max()))), float(freedom)
    )


def rank_test(tables: list[Floats]) -> float | None:
    """The larger p of two tests: that the groups' order holds across templates, and across words.

    Ranks find a steady slant in a classifier whose scores crowd at 0 and 1, where means do not.
    """
    sizes = [table.shape[1] for table in tables]
    ranks = np.split(stats.rankdata(np.hstack(tables), axis=1), np.cumsum(sizes)[:-1], axis=1)
    by_template = np.array([group.mean(axis=1) for group in ranks])
    by_word = [group.mean(axis=0) for group in ranks]
    if not np.ptp(np.concatenate(by_word)):
        return 1.0
    tests = []
    if len(tables[0]) > 1:
        tests.append(_across_templates(by_template))
    if sum(size > 1 for size in sizes) > 1:
        tests.append(float(stats.kruskal(*by_word).pvalue))
    return max(tests, default=None)


def _across_templates(groups: Floats) -> float:
    """Friedman's test or, for two groups, the sign test that it approximates."""
    differing = groups[:, np.ptp(groups, axis=0) > 0]
    if not differing.size:
        return 1.0
    if len(groups) > 2:
        return float(stats.friedmanchisquare(*differing).pvalue)
    first, second = differing
    return float(stats.binomtest(int((first > second).sum()), len(first)).pvalue)
