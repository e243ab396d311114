"""The steps of a transform. Each returns new rows, and leaves the rows it spares bit-identical."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unslant.linalg import NEGLIGIBLE, Floats, lengths, unit


@dataclass(frozen=True)
class Block:
    """Rows on their way through a transform, with their tokens and those tokens' folded keys."""

    tokens: Sequence[str]
    keys: Sequence[str]
    rows: Floats

    def among(self, keys: frozenset[str]) -> np.ndarray:
        return np.fromiter((key in keys for key in self.keys), dtype=bool, count=len(self.keys))


@dataclass(frozen=True, eq=False)
class Gate:
    """Which rows a step moves: those that a linear classifier of unit rows scores above zero."""

    weights: Floats
    bias: float
    always: frozenset[str] = frozenset()
    never: frozenset[str] = frozenset()

    def scores(self, directions: Floats) -> Floats:
        return directions @ self.weights + self.bias

    def shares(self, block: Block, directions: Floats) -> Floats:
        """How much of the step each row takes, from 0 to 1."""
        shares = (self.scores(directions) > 0).astype(np.float64)
        shares[block.among(self.always)] = 1.0
        shares[block.among(self.never)] = 0.0
        return shares


@dataclass(frozen=True, eq=False)
class Affine:
    """Turn each unit row x towards x + (x @ left) @ right, and give it back its length."""

    left: Floats
    right: Floats
    gate: Gate

    @classmethod
    def rejecting(cls, basis: Floats, gate: Gate) -> "Affine":
        """Remove the span of the orthonormal rows of `basis`."""
        return cls(basis.T, -basis, gate)

    def apply(self, block: Block) -> Floats:
        directions = unit(block.rows)
        shares = self.gate.shares(block, directions)[:, None]
        turned = directions + (shares * (directions @ self.left)) @ self.right
        left_over = lengths(turned)
        # A row that lies wholly in the removed span has no direction left to keep.
        moves = (shares > 0) & (left_over > NEGLIGIBLE)
        turned *= lengths(block.rows) / np.where(moves, left_over, 1.0)
        return np.where(moves, turned.astype(np.float32), block.rows)


@dataclass(frozen=True, eq=False)
class Patch:
    """Point the named tokens in the given unit directions, each keeping its length."""

    tokens: tuple[str, ...]
    directions: Floats

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {token: position for position, token in enumerate(self.tokens)}

    def apply(self, block: Block) -> Floats:
        hits = [row for row, token in enumerate(block.tokens) if token in self._positions]
        if not hits:
            return block.rows
        rows = block.rows.copy()
        directions = self.directions[[self._positions[block.tokens[row]] for row in hits]]
        rows[hits] = directions * lengths(rows[hits])
        return rows


@dataclass(frozen=True)
class Rescale:
    """Give every row length one."""

    def apply(self, block: Block) -> Floats:
        already = np.abs(lengths(block.rows) - 1) < NEGLIGIBLE
        return np.where(already, block.rows, unit(block.rows).astype(np.float32))


Step = Affine | Patch | Rescale
