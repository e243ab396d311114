"""Intervals and nulls from random draws.

Two embeddings of the same words get the same bootstrap resamples, so that the change between them
can be paired. A figure's value with no bias comes from putting common words in place of a list.
Random directions would not do, as real vectors share a mean and crowd into a few directions.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, Self

import numpy as np
from pydantic import ConfigDict, Field
from scipy import sparse, special

from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, unit
from unslant.core.measurement import ALPHA, Coverage, Figure
from unslant.core.stats import LEVEL, percentile_interval, share_interval

RESAMPLES = 1000
DRAWS = 200
_POOL = 3000
_MOST_PAIRS = 30
_TIE = 1e-9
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


def permutation_p(observed: float, shuffled: Floats) -> float:
    """The observed arrangement counts as one of the shuffles, so p is never zero."""
    return float((1 + (shuffled >= observed - _TIE).sum()) / (1 + len(shuffled)))


def critical_value(shuffled: Floats) -> float:
    """The value past which `permutation_p` is under 5%."""
    allowed = int(np.ceil(ALPHA * (1 + len(shuffled)))) - 2
    return float(np.sort(shuffled)[-1 - allowed]) + _TIE


def against_chance(
    value: float,
    resampled: Floats,
    by_chance: Sequence[Floats],
    bias_is: Literal["above", "below", "either side of zero"] = "above",
) -> Resampled:
    """A figure with a p and an interval that agree.

    `by_chance` holds the figure's values with each of its lists in turn made random. The figure
    must stand out from all of these, as one real list beside a random one still looks special.
    The end of the interval that faces the null comes from that test, and the other end from
    `resampled`.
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


class CommonWords:
    """Draws random lists of words. The same length and `stream` always give the same lists, so no
    figure depends on which others ran. Give each list of a figure its own stream."""

    def __init__(self, rows: Indices, directions: Floats, seed: int) -> None:
        chosen = np.sort(np.random.default_rng(seed).permutation(len(rows))[:_POOL])
        self.rows, self.directions, self._seed = rows[chosen], directions[chosen], seed

    def lists(self, length: int, stream: int = 0, out_of: int | None = None) -> Indices:
        """A row of positions in `rows` for each draw."""
        random = np.random.default_rng([self._seed, length, stream])
        return random.integers(out_of or len(self.rows), size=(DRAWS, length))

    def means(self, length: int, values: Floats | None = None, stream: int = 0) -> Floats:
        """Each draw's mean direction or, given a value for each of `rows`, its mean value."""
        values = self.directions if values is None else values
        picked = self.lists(length, stream).ravel()
        weights = np.full(len(picked), 1 / length, dtype=values.dtype)
        starts = np.arange(0, len(picked) + 1, length)
        return np.asarray(
            sparse.csr_array((weights, picked, starts), (DRAWS, len(values))) @ values
        )

    def axes(self, first: int, second: int) -> Floats:
        """The unit line between two random groups of these sizes, for each draw."""
        return unit(self.means(first) - self.means(second, stream=1))

    def first_components(self, pairs: int) -> Floats:
        """The direction that this many pairs of random words would define, for each draw."""
        one, other = (self.directions[self.lists(min(pairs, _MOST_PAIRS), n)] for n in range(2))
        apart = one - other
        weights = np.linalg.eigh(apart @ apart.transpose(0, 2, 1)).eigenvectors[:, :, -1]
        return unit(np.einsum("dp,dpi->di", weights, apart))
