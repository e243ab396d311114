"""The steps of a transform. Each returns float32 rows, and leaves those it spares bit-identical.

A new kind of step is a frozen dataclass under `Step`, named in `file.KINDS`. Its fields are
saved by their names, so once it is released a field can only be added, with a default.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, lengths, unit
from unslant.vectors.transform.gate import Gate, Words
from unslant.vectors.transform.savable import Savable


class Step(Savable, ABC):
    """Arithmetic is in float64, so that a row's result does not depend on its block."""

    @abstractmethod
    def apply(self, words: Words, rows: Floats) -> Floats: ...

    @abstractmethod
    def fits(self, dimensions: int) -> bool:
        """Whether the step's arrays agree with each other and with rows of this width."""

    @property
    def needs_tokens(self) -> bool:
        return False

    @property
    def needs_lengths(self) -> bool:
        """Whether the step is only right for rows as long as those that it was fitted on."""
        return False

    @property
    def placed(self) -> tuple[str, ...]:
        """The tokens that it gives a vector by name."""
        return ()


def apply_all(steps: Sequence[Step], words: Words, rows: Floats) -> Floats:
    for step in steps:
        rows = step.apply(words, rows)
    return rows


@dataclass(frozen=True, eq=False)
class _Linear(Step, ABC):
    left: Floats | None
    """None stands for the identity, which spares a change of full rank one product."""
    right: Floats
    offset: Floats | None = None

    def fits(self, dimensions: int) -> bool:
        left = (dimensions, dimensions) if self.left is None else self.left.shape
        return (
            left == self.right.shape[::-1]
            and self.right.shape[1:] == (dimensions,)
            and (self.offset is None or self.offset.shape == (dimensions,))
        )

    def _mapped(self, rows: Floats, offset_scale: Floats | float) -> Floats:
        mapped: Floats = np.dot(rows if self.left is None else rows @ self.left, self.right)
        mapped += rows
        if self.offset is not None:
            mapped += offset_scale * self.offset
        return mapped


@dataclass(frozen=True, eq=False)
class Affine(_Linear):
    """Send every row x, as stored, to x + (x @ left) @ right + offset."""

    def apply(self, words: Words, rows: Floats) -> Floats:
        return self._mapped(rows.astype(np.float64), 1.0).astype(np.float32)

    @property
    def needs_lengths(self) -> bool:
        return self.offset is not None


@dataclass(frozen=True, eq=False)
class Turn(_Linear):
    """Point each unit row x along x + (x @ left) @ right + offset, and give it back its length.

    A row with a share p of the gate points along p times that direction plus (1 - p) times its own.
    """

    gate: Gate | None = None

    @classmethod
    def rejecting(cls, basis: Floats, gate: Gate | None = None) -> "Turn":
        """Remove the span of the orthonormal rows of `basis`."""
        return cls(basis.T, -basis, gate=gate)

    def apply(self, words: Words, rows: Floats) -> Floats:
        wide = rows.astype(np.float64)
        length = lengths(wide)
        turned = self._mapped(wide, length)
        shares = self.gate.shares(words, wide, length) if self.gate else np.ones(len(rows))
        moves = shares > 0
        if self.gate and self.gate.soft:
            moves &= _stretch(turned, length, shares[:, None])
            wide *= 1 - shares[:, None]
            turned += wide
        moves &= _stretch(turned, length)
        return _spared(turned, rows, ~moves)

    def fits(self, dimensions: int) -> bool:
        return super().fits(dimensions) and (not self.gate or self.gate.fits(dimensions))

    @property
    def needs_tokens(self) -> bool:
        return self.gate is not None and self.gate.needs_tokens


@dataclass(frozen=True, eq=False)
class Patch(Step):
    """Point the named tokens in the given unit directions, each keeping its length."""

    tokens: tuple[str, ...]
    directions: Floats

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {token: position for position, token in enumerate(self.tokens)}

    def apply(self, words: Words, rows: Floats) -> Floats:
        if self._positions.keys().isdisjoint(words.tokens):
            return rows
        hits = [row for row, token in enumerate(words.tokens) if token in self._positions]
        directions = self.directions[[self._positions[words.tokens[row]] for row in hits]]
        patched = rows.copy()
        patched[hits] = directions * lengths(rows[hits])
        return patched

    def fits(self, dimensions: int) -> bool:
        return self.directions.shape == (len(self.tokens), dimensions)

    @property
    def needs_tokens(self) -> bool:
        return bool(self.tokens)

    @property
    def placed(self) -> tuple[str, ...]:
        return self.tokens


@dataclass(frozen=True)
class Rescale(Step):
    """Give every row length one."""

    def apply(self, words: Words, rows: Floats) -> Floats:
        return _spared(unit(rows), rows, np.abs(lengths(rows)[:, 0] - 1) < NEGLIGIBLE)

    def fits(self, dimensions: int) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class Blend(Step):
    """Move rows `strength` of the way to where `steps` put them, if their words may move."""

    steps: tuple[Step, ...]
    strength: float = 1.0
    keep_lengths: bool = True
    protect: frozenset[str] = frozenset()
    only: frozenset[str] | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.strength <= 1:
            raise ValueError("a strength is from 0 to 1")

    def apply(self, words: Words, rows: Floats) -> Floats:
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
                stays |= ~_stretch(moved, lengths(rows))
        return _spared(moved, rows, stays)

    def fits(self, dimensions: int) -> bool:
        return all(step.fits(dimensions) for step in self.steps)

    @property
    def needs_tokens(self) -> bool:
        named = bool(self.protect) or self.only is not None
        return named or any(step.needs_tokens for step in self.steps)

    @property
    def needs_lengths(self) -> bool:
        return any(step.needs_lengths for step in self.steps)

    @property
    def placed(self) -> tuple[str, ...]:
        return tuple(token for step in self.steps for token in step.placed)


def _stretch(rows: Floats, wanted: Floats, share: Floats | float = 1.0) -> np.ndarray:
    """Scale rows in place to a share of the wanted lengths. False where no direction is left."""
    length = lengths(rows)
    usable = length > NEGLIGIBLE * wanted
    rows *= share * wanted / np.where(usable, length, 1.0)
    return usable[:, 0]


def _spared(moved: Floats, rows: Floats, stays: np.ndarray) -> Floats:
    result = moved.astype(np.float32)
    result[stays] = rows[stays]
    return result
