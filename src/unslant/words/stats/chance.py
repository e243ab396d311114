"""What a figure would be with no bias, by putting an embedding's common words in place of a list.

Real vectors share a mean and crowd into a few directions, so random directions would not do.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import sparse

from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, unit
from unslant.core.stats.intervals import percentile_interval
from unslant.words.stats.pairwise import critical_value, permutation_p
from unslant.words.stats.resampling import Resampled

DRAWS = 200
_POOL = 3000
_MOST_PAIRS = 30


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
