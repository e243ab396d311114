"""Random lists of an embedding's own common words: what a measure gives with no bias.

Real vectors share a mean and crowd into a few directions, so random directions would not do.
"""

import numpy as np
from scipy import sparse

from unslant.core.linalg import Floats, Indices, unit
from unslant.core.stats.chance import DRAWS

_POOL = 3000
_MOST_PAIRS = 30


class CommonWords:
    """Lists of one length and `stream` are always the same, so no figure depends on which others
    ran. Give each list of a figure its own stream."""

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
