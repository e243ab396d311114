"""Steps that apply other steps in part: to some of the rows, or some of the way."""

from dataclasses import dataclass

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, lengths
from unslant.vectors.transform.selectors import LinearSelector, RowSelector, TokenBlock
from unslant.vectors.transform.steps import Step, apply_all, restore, stretch


@dataclass(frozen=True, eq=False)
class Blend(Step):
    """Move rows `strength` of the way to where `steps` put them, if their words may move."""

    steps: tuple[Step, ...]
    strength: float = 1.0
    keep_lengths: bool = True
    protect: frozenset[str] = frozenset()
    only: frozenset[str] | None = None

    def __post_init__(self) -> None:
        _check_strength(self.strength)

    def apply(self, words: TokenBlock, rows: Floats) -> Floats:
        stays = words.among(self.protect)
        if self.only is not None:
            stays |= ~words.among(self.only)
        if self.strength == 0 or stays.all():
            return rows
        moved = apply_all(self.steps, words, rows)
        if self.strength < 1:
            stays |= (moved == rows).all(axis=1)
            moved = rows + self.strength * (moved.astype(np.float64) - rows)
            if self.keep_lengths:
                stays |= ~stretch(moved, lengths(rows))
        return restore(moved, rows, stays)

    def fits(self, dimensions: int) -> bool:
        return all(step.fits(dimensions) for step in self.steps)

    @property
    def needs_tokens(self) -> bool:
        named = bool(self.protect) or self.only is not None
        return named or any(step.needs_tokens for step in self.steps)

    @property
    def inner(self) -> tuple[Step, ...]:
        return self.steps


@dataclass(frozen=True, eq=False)
class PartialStep(Step):
    """Move each row `strength` times its share of the way to where `step` puts it.

    The row keeps its length.
    """

    choice: RowSelector
    step: Step
    strength: float = 1.0
    furthest: float | None = None
    """The longest way that a row's direction may go, before `strength` and its share shorten it."""

    def __post_init__(self) -> None:
        _check_strength(self.strength)
        if self.furthest is not None and self.furthest <= 0:
            raise ValueError("the furthest move is above 0")

    def apply(self, words: TokenBlock, rows: Floats) -> Floats:
        shares = self.strength * self.choice.shares(words, rows)
        chosen = np.flatnonzero(shares)
        if not len(chosen):
            return rows
        old = rows[chosen]
        new = self.step.apply(words.take(chosen), old)
        if self.furthest is not None:
            allowed, gone = self.furthest * lengths(old)[:, 0], lengths(new - old)[:, 0]
            shares[chosen] *= np.divide(allowed, gone, out=np.ones(len(old)), where=gone > allowed)
        result = rows.astype(np.float32)
        result[chosen] = new
        part = np.flatnonzero(shares[chosen] < 1)
        result[chosen[part]] = _part_of_the_way(old[part], new[part], shares[chosen[part]])
        return result

    def fits(self, dimensions: int) -> bool:
        return self.choice.fits(dimensions) and self.step.fits(dimensions)

    @property
    def needs_tokens(self) -> bool:
        return bool(self.choice.listed) or self.choice.capitalised or self.step.needs_tokens

    @property
    def inner(self) -> tuple[Step, ...]:
        return (self.step,)


@dataclass(frozen=True, eq=False)
class SelectedStep(Step):
    """Apply `step` to the rows that `gate` selects. No method fits one, but saved files hold it."""

    gate: LinearSelector
    step: Step

    def apply(self, words: TokenBlock, rows: Floats) -> Floats:
        chosen = np.flatnonzero(self.gate.shares(words, rows))
        if not len(chosen):
            return rows
        result = rows.copy()
        result[chosen] = self.step.apply(words.take(chosen), rows[chosen])
        return result

    def fits(self, dimensions: int) -> bool:
        return self.gate.fits(dimensions) and self.step.fits(dimensions)

    @property
    def needs_tokens(self) -> bool:
        return self.gate.needs_tokens or self.step.needs_tokens

    @property
    def inner(self) -> tuple[Step, ...]:
        return (self.step,)


def _check_strength(strength: float) -> None:
    if not 0 <= strength <= 1:
        raise ValueError("a strength is from 0 to 1")


def _part_of_the_way(old: Floats, new: Floats, shares: Floats) -> Floats:
    """Rows that point between `old` and `new`, and are as long as `old`."""
    between = old + shares[:, None] * (new.astype(np.float64) - old)
    reached, wanted = lengths(between), lengths(old)
    usable = reached > NEGLIGIBLE * wanted
    return np.where(usable, between * wanted / np.where(usable, reached, 1.0), old)
