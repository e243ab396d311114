"""Which rows a step moves, by their vectors and by their words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unslant.core.linalg import Floats, lengths
from unslant.core.vocabulary import fold_all
from unslant.vectors.transform.savable import Savable


@dataclass(frozen=True)
class Words:
    """The tokens of a block of rows. They are folded once, and only if a step asks."""

    tokens: Sequence[str]
    language: str = "en"

    @cached_property
    def keys(self) -> list[str]:
        return list(fold_all(self.tokens, self.language))

    def among(self, keys: frozenset[str]) -> np.ndarray:
        if not keys or keys.isdisjoint(self.keys):
            return np.zeros(len(self.tokens), dtype=bool)
        return np.fromiter(map(keys.__contains__, self.keys), dtype=bool, count=len(self.keys))


@dataclass(frozen=True, eq=False)
class Gate(Savable):
    """A linear classifier of unit rows, overruled by two sets of folded keys.

    A hard gate passes the rows that score above zero. A soft one reads its score as log odds,
    and gives each row that probability.
    """

    weights: Floats
    bias: float
    always: frozenset[str] = frozenset()
    never: frozenset[str] = frozenset()
    soft: bool = False

    def scores(self, rows: Floats, length: Floats | None = None) -> Floats:
        """The score of each row's direction. `length` saves measuring the rows again."""
        divisor = (lengths(rows) if length is None else length)[:, 0]
        return np.asarray(rows @ self.weights / np.where(divisor > 0, divisor, 1.0) + self.bias)

    def shares(self, words: Words, rows: Floats, length: Floats | None = None) -> Floats:
        """How much of the step each row takes, from 0 to 1."""
        scores = self.scores(rows, length)
        shares: Floats = (1 + np.tanh(scores / 2)) / 2 if self.soft else (scores > 0) * 1.0
        shares[words.among(self.always)] = 1.0
        shares[words.among(self.never)] = 0.0
        return shares

    def fits(self, dimensions: int) -> bool:
        return self.weights.shape == (dimensions,)

    @property
    def needs_tokens(self) -> bool:
        return bool(self.always or self.never)
