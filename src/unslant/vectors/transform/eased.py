"""A step that each row takes in part, by its word or by its vector."""

from dataclasses import dataclass, field

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, lengths
from unslant.vectors.transform.gate import Words
from unslant.vectors.transform.savable import Savable
from unslant.vectors.transform.steps import Step


@dataclass(frozen=True, eq=False)
class Choice(Savable):
    """A share from 0 to 1 for each row: that of its token or, with none, of linear classifiers.

    A unit row's share is its highest score, clipped to that range.
    """

    weights: Floats
    """A row for each classifier."""
    biases: Floats
    listed: dict[str, float] = field(default_factory=dict)
    """By token, exactly as it is spelled."""
    capitalised: bool = False
    """Whether the classifiers pass only tokens that start with a capital."""
    inverted: bool = False
    """Whether the classifiers find the rows that stay, so that the others move."""
    unless: "Choice | None" = None
    """Its classifiers overrule these: a row's share is at most one less its share there."""

    def __post_init__(self) -> None:
        if not all(0 <= share <= 1 for share in self.listed.values()):
            raise ValueError("a share is from 0 to 1")

    def scores(self, rows: Floats) -> Floats:
        """The highest for each row's direction; with no classifier, zero."""
        if not len(self.biases):
            return np.zeros(len(rows))
        length = lengths(rows)
        scores = rows @ self.weights.T / np.where(length > 0, length, 1.0) + self.biases
        return np.asarray(scores.max(axis=1))

    def shares(self, words: Words, rows: Floats) -> Floats:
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
        if not self.listed.keys().isdisjoint(tokens):
            shares = np.fromiter(map(self.listed.get, tokens, shares.tolist()), float, len(tokens))
        return shares

    def fits(self, dimensions: int) -> bool:
        own = self.biases.ndim == 1 and self.weights.shape == (self.biases.size, dimensions)
        return own and (not self.unless or self.unless.fits(dimensions))


@dataclass(frozen=True, eq=False)
class Eased(Step):
    """Move each row `strength` times its share of the way to where `step` puts it.

    It keeps its length.
    """

    choice: Choice
    step: Step
    strength: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.strength <= 1:
            raise ValueError("a strength is from 0 to 1")

    def apply(self, words: Words, rows: Floats) -> Floats:
        shares = self.strength * self.choice.shares(words, rows)
        chosen = np.flatnonzero(shares)
        if not len(chosen):
            return rows
        tokens, old = [words.tokens[row] for row in chosen.tolist()], rows[chosen]
        new = self.step.apply(Words(tokens, words.language), old)
        result = rows.astype(np.float32)
        result[chosen] = new
        part = np.flatnonzero(shares[chosen] < 1)
        result[chosen[part]] = part_of_the_way(old[part], new[part], shares[chosen[part]])
        return result

    def fits(self, dimensions: int) -> bool:
        return self.choice.fits(dimensions) and self.step.fits(dimensions)

    @property
    def needs_tokens(self) -> bool:
        return bool(self.choice.listed) or self.choice.capitalised or self.step.needs_tokens

    @property
    def needs_lengths(self) -> bool:
        return self.step.needs_lengths

    @property
    def placed(self) -> tuple[str, ...]:
        return self.step.placed


def part_of_the_way(old: Floats, new: Floats, shares: Floats) -> Floats:
    """Rows that point between `old` and `new`, and are as long as `old`."""
    between = old + shares[:, None] * (new.astype(np.float64) - old)
    reached, wanted = lengths(between), lengths(old)
    usable = reached > NEGLIGIBLE * wanted
    return np.where(usable, between * wanted / np.where(usable, reached, 1.0), old)
