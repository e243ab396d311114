"""Selectors decide how much of a step each row takes, from its token or from its vector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np
from pydantic import ConfigDict

from unslant.core.linalg import Floats, Indices, lengths
from unslant.core.vocabulary import fold_all

T = TypeVar("T")


class Savable:
    """A dataclass of arrays, JSON values and other such dataclasses, checked as it is loaded."""

    __pydantic_config__ = ConfigDict(
        arbitrary_types_allowed=True, extra="forbid", allow_inf_nan=False
    )


@dataclass(frozen=True)
class TokenBlock:
    """The tokens of a block of rows. They are folded once, and only if a step asks."""

    tokens: Sequence[str]
    language: str = "en"

    @cached_property
    def keys(self) -> list[str]:
        return list(fold_all(self.tokens, self.language))

    @cached_property
    def _other_spellings(self) -> list[str]:
        prefix = f"/c/{self.language}/"
        return [t.removeprefix(prefix) if t.startswith("/c/") else prefix + t for t in self.tokens]

    def looked_up(self, values: Mapping[str, T]) -> dict[int, T]:
        """By position, the values that the tokens have, exactly as they are spelled.

        The same vectors are published with and without `/c/<language>/`, so either form counts.
        """
        found: dict[int, T] = {}
        for tokens in (self._other_spellings, self.tokens) if values else ():
            if not values.keys().isdisjoint(tokens):
                found |= {at: values[t] for at, t in enumerate(tokens) if t in values}
        return found

    def among(self, keys: frozenset[str]) -> np.ndarray:
        if not keys or keys.isdisjoint(self.keys):
            return np.zeros(len(self.tokens), dtype=bool)
        return np.fromiter(map(keys.__contains__, self.keys), dtype=bool, count=len(self.keys))

    def take(self, positions: Indices) -> "TokenBlock":
        return TokenBlock([self.tokens[position] for position in positions.tolist()], self.language)


@dataclass(frozen=True, eq=False)
class LinearSelector(Savable):
    """One linear classifier of unit rows, overruled by two sets of folded keys.

    It selects the rows that score above zero. If it is `soft`, it reads the score as log odds
    and gives each row that probability as its share.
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

    def shares(self, words: TokenBlock, rows: Floats, length: Floats | None = None) -> Floats:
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


@dataclass(frozen=True, eq=False)
class RowSelector(Savable):
    """Gives each row a share from 0 to 1.

    A listed token has its own share. Any other row gets the highest score that the linear
    classifiers give its direction, clipped to that range.
    """

    weights: Floats
    """A row for each classifier."""
    biases: Floats
    listed: dict[str, float] = field(default_factory=dict)
    """Shares by token, exactly as it is spelled."""
    capitalised: bool = False
    """Whether the classifiers select only tokens that start with a capital."""
    inverted: bool = False
    """Whether the classifiers find the rows that stay, so that the others move."""
    unless: "RowSelector | None" = None
    """Classifiers that overrule these. If they score a row s, its share is at most 1 - s."""

    def __post_init__(self) -> None:
        if not all(0 <= share <= 1 for share in self.listed.values()):
            raise ValueError("a share is from 0 to 1")

    def scores(self, rows: Floats) -> Floats:
        """The highest score of each row's direction, or zero if there is no classifier."""
        if not len(self.biases):
            return np.zeros(len(rows))
        length = lengths(rows)
        scores = rows @ self.weights.T / np.where(length > 0, length, 1.0) + self.biases
        return np.asarray(scores.max(axis=1))

    def shares(self, words: TokenBlock, rows: Floats) -> Floats:
        tokens, shares = words.tokens, np.clip(self.scores(rows), 0, 1)
        if self.capitalised:
            passed = np.flatnonzero(shares).tolist()
            shares[[row for row in passed if not tokens[row][:1].isupper()]] = 0
        if self.inverted:
            shares = 1 - shares
        if self.unless:
            passed = np.flatnonzero(shares).tolist()
            overruled = np.clip(self.unless.scores(rows[passed]), 0, 1)
            shares[passed] = np.minimum(shares[passed], 1 - overruled)
        if listed := words.looked_up(self.listed):
            shares[list(listed)] = list(listed.values())
        return shares

    def fits(self, dimensions: int) -> bool:
        own = self.biases.ndim == 1 and self.weights.shape == (self.biases.size, dimensions)
        return own and (not self.unless or self.unless.fits(dimensions))
