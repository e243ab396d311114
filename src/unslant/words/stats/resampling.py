"""Intervals for figures. Two embeddings of the same words get the same bootstrap resamples, so
that the change between them can be paired."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Self

import numpy as np
from pydantic import ConfigDict, Field
from scipy import special

from unslant.core.linalg import NEGLIGIBLE, Floats, unit
from unslant.core.measurement import Coverage, Figure
from unslant.core.stats.intervals import LEVEL, share_interval

RESAMPLES = 1000
_CELLS_AT_ONCE = 2_000_000
_LONGEST_KEPT = 8000
_Z = float(special.ndtri((1 + LEVEL) / 2))
_NEARLY_1 = 1 - 1e-12


class Resampled(Figure):
    """A figure with what a paired change needs. None of this is saved."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    draws: np.ndarray = Field(exclude=True)
    """Its value in each resample."""
    clear_differences: np.ndarray | None = Field(default=None, exclude=True)
    """For the widest of several gaps, each signed gap, or zero where chance can explain it."""

    def shifted(self, by: float) -> Self:
        """The same evidence about the figure plus a constant."""
        low, high = self.interval or (0, 0)
        return self.with_fields(
            value=(self.value or 0) + by,
            interval=(low + by, high + by),
            null=(self.null or 0) + by,
            draws=self.draws + by,
        )


def blocks(rows: int, width: int) -> Iterator[int]:
    """Numbers of rows that add up to `rows`, so that a long list never fills the memory."""
    step = max(1, _CELLS_AT_ONCE // width)
    return (min(step, rows - start) for start in range(0, rows, step))


def _tallies(count: int, stream: int) -> Iterator[np.ndarray]:
    """How often each item is picked in each resample, a block of resamples at a time."""
    random = np.random.default_rng([count, stream])
    for rows in blocks(RESAMPLES, count):
        cells = random.integers(count, size=(rows, count)) + count * np.arange(rows)[:, None]
        yield np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape).astype(np.uint8)


@lru_cache(128)
def _kept_tallies(count: int, stream: int) -> tuple[np.ndarray, ...]:
    return tuple(_tallies(count, stream))


def resampled_means(values: Floats, stream: int = 0) -> Floats:
    """The mean along the first axis in each resample. Give each list of a figure its own stream."""
    count = len(values)
    tallies = (_kept_tallies if count <= _LONGEST_KEPT else _tallies)(count, stream)
    return np.concatenate([times / count @ values for times in tallies])


def mean_draws(values: Floats, stream: int = 0) -> Floats:
    """Resampled means, widened by the ratio of Student's t to the normal, since resampling a few
    words understates the error."""
    count, centre = len(values), values.mean(axis=0)
    widen = np.sqrt(count / (count - 1)) * special.stdtrit(count - 1, (1 + LEVEL) / 2) / _Z
    return np.asarray(centre + widen * (resampled_means(values, stream) - centre))


def correlation_draws(first: Floats, second: Floats) -> Floats:
    """Pearson's correlation in each resample."""
    x, y = (unit(side - side.mean()) * np.sqrt(len(side)) for side in (first, second))
    mean_x, mean_y, xx, yy, xy = resampled_means(np.column_stack([x, y, x * x, y * y, x * y])).T
    spreads = np.sqrt(np.maximum((xx - mean_x**2) * (yy - mean_y**2), NEGLIGIBLE**2))
    return np.asarray((xy - mean_x * mean_y) / spreads)


def correlations(first: Floats, second: Floats) -> Floats:
    """Pearson's correlation along the last axis. It is zero where a side is constant."""
    one, other = (unit(side - side.mean(axis=-1, keepdims=True)) for side in (first, second))
    return np.asarray((one * other).sum(axis=-1))


def fisher_test(correlation: float, count: int) -> tuple[tuple[float, float], float]:
    """A correlation's interval and p, with Bonett and Wright's (2000) wider error for ranks."""
    centre = np.arctanh(np.clip(correlation, -_NEARLY_1, _NEARLY_1))
    error = np.sqrt((1 + correlation**2 / 2) / (count - 3))
    low, high = np.tanh([centre - _Z * error, centre + _Z * error]).tolist()
    return (low, high), float(2 * special.ndtr(-abs(centre) / error))


def percentage(share: float, coverage: Coverage) -> Figure:
    low, high = share_interval(share, coverage.found)
    return Figure(value=100 * share, interval=(100 * low, 100 * high), coverage=coverage)
