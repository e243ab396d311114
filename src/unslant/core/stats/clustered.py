"""Ratios of sums over a table whose rows and columns are both samples.

An estimate carries each cell's influence on it, so that differences and ratios of estimates get
their errors by the delta method. The variance is that of Cameron, Gelbach and Miller (2011).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import special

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
