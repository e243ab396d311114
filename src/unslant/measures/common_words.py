"""Random lists of an embedding's own common words: what a measure gives with no bias.

Real vectors share a mean and crowd into a few directions, so random directions would not do.
"""

import numpy as np
from scipy import sparse

from unslant.linalg import Floats, Indices, unit
from unslant.measures.subject import Subject
from unslant.stats.chance import DRAWS

_POOL = 3000


class CommonWords:
    def __init__(self, subject: Subject, purpose: str) -> None:
        self._random = subject.random(f"common words for {purpose}")
        positions = np.sort(self._random.permutation(len(subject.core))[:_POOL])
        self.rows = subject.core[positions]
        self.directions = subject.core_directions[positions]

    def lists(self, length: int, out_of: int | None = None) -> Indices:
        """A row of positions in `rows` for each draw."""
        pool = out_of or len(self.rows)
        return np.array(
            [self._random.choice(pool, length, replace=length > pool // 2) for _ in range(DRAWS)]
        )

    def means(self, length: int, values: Floats | None = None) -> Floats:
        """Each draw's mean direction or, given a value for each of `rows`, its mean value."""
        return list_means(self.lists(length), self.directions if values is None else values)

    def axes(self, first: int, second: int) -> Floats:
        """The unit line between two random groups of these sizes, for each draw."""
        return unit(self.means(first) - self.means(second))


def list_means(lists: Indices, values: Floats) -> Floats:
    draws, length = lists.shape
    weights = np.full(lists.size, 1 / length, dtype=values.dtype)
    starts = np.arange(0, lists.size + 1, length)
    return np.asarray(
        sparse.csr_array((weights, lists.ravel(), starts), (draws, len(values))) @ values
    )
