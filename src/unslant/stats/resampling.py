"""Bootstrap draws that pair up: two embeddings of the same words get the same resamples."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from pydantic import ConfigDict, Field
from scipy import stats

from unslant.linalg import Floats, Indices, unit
from unslant.results.measurement import Figure

RESAMPLES = 1000
_CELLS_AT_ONCE = 2_000_000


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


def _resamples(count: int, stream: int) -> Iterator[Indices]:
    random = np.random.default_rng([count, stream])
    return (random.integers(count, size=(rows, count)) for rows in blocks(RESAMPLES, count))


def mean_draws(values: Floats, stream: int = 0) -> Floats:
    """The mean along the first axis in each resample. Give each list of a figure its own stream."""
    count, centre = len(values), values.mean(axis=0)
    means = []
    for picked in _resamples(count, stream):
        cells = picked + count * np.arange(len(picked))[:, None]
        times = np.bincount(cells.ravel(), minlength=picked.size).reshape(picked.shape)
        means.append(times / count @ values)
    # Resampling a few words understates the error, by the ratio of Student's t to the normal.
    widen = np.sqrt(count / (count - 1)) * stats.t.ppf(0.975, count - 1) / stats.norm.ppf(0.975)
    return np.asarray(centre + widen * (np.concatenate(means) - centre))


def correlation_draws(first: Floats, second: Floats) -> Floats:
    """Pearson's correlation in each resample."""
    correlations = []
    for picked in _resamples(len(first), 0):
        one, other = (side[picked] for side in (first, second))
        one, other = (unit(side - side.mean(axis=1, keepdims=True)) for side in (one, other))
        correlations.append(np.einsum("ij,ij->i", one, other))
    return np.concatenate(correlations)
