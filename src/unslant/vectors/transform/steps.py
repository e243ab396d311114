"""The steps of a transform. Each returns float32 rows, and a row that stays keeps its bits.

A new kind of step is a frozen dataclass under `Step`, named in `file.KINDS`. Its fields are
saved by their names, so once it is released a field can only be added, with a default.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.linalg import NEGLIGIBLE, Floats, lengths, unit
from unslant.vectors.transform.selectors import LinearSelector, Savable, TokenBlock


class Step(Savable, ABC):
    """Arithmetic is in float64, so that a row's result does not depend on its block."""

    @abstractmethod
    def apply(self, words: TokenBlock, rows: Floats) -> Floats: ...

    @abstractmethod
    def fits(self, dimensions: int) -> bool:
        """Whether the step's arrays agree with each other and with rows of this width."""

    @property
    def inner(self) -> tuple["Step", ...]:
        """The steps that this one wraps."""
        return ()

    @property
    def needs_tokens(self) -> bool:
        return False

    @property
    def needs_lengths(self) -> bool:
        """Whether the step is only right for rows as long as those that it was fitted on."""
        return any(step.needs_lengths for step in self.inner)

    @property
    def placed(self) -> tuple[str, ...]:
        """The tokens for which the step stores a direction of their own."""
        return tuple(token for step in self.inner for token in step.placed)


def apply_all(steps: Sequence[Step], words: TokenBlock, rows: Floats) -> Floats:
    for step in steps:
        rows = step.apply(words, rows)
    return rows


@dataclass(frozen=True, eq=False)
class _Linear(Step, ABC):
    left: Floats | None
    """None stands for the identity. That saves a matrix product when the change has full rank."""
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

    def apply(self, words: TokenBlock, rows: Floats) -> Floats:
        return self._mapped(rows.astype(np.float64), 1.0).astype(np.float32)

    @property
    def needs_lengths(self) -> bool:
        return self.offset is not None


@dataclass(frozen=True, eq=False)
class UnitAffine(_Linear):
    """Point each unit row x along x + (x @ left) @ right + offset, and give it back its length.

    If `gate` gives a row the share p, it points along p times that plus (1 - p) times its own.
    """

    gate: LinearSelector | None = None

    @classmethod
    def rejecting(cls, basis: Floats, gate: LinearSelector | None = None) -> "UnitAffine":
        """Remove the span of the orthonormal rows of `basis`."""
        return cls(basis.T, -basis, gate=gate)

    def apply(self, words: TokenBlock, rows: Floats) -> Floats:
        wide = rows.astype(np.float64)
        length = lengths(wide)
        turned = self._mapped(wide, length)
        shares = self.gate.shares(words, wide, length) if self.gate else np.ones(len(rows))
        moves = shares > 0
        if self.gate and self.gate.soft:
            moves &= stretch(turned, length, shares[:, None])
            wide *= 1 - shares[:, None]
            turned += wide
        moves &= stretch(turned, length)
        return restore(turned, rows, ~moves)

    def fits(self, dimensions: int) -> bool:
        return super().fits(dimensions) and (not self.gate or self.gate.fits(dimensions))

    @property
    def needs_tokens(self) -> bool:
        return self.gate is not None and self.gate.needs_tokens


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupShift(_Linear):
    """Map each unit row x as `UnitAffine` does, and move it by the shifts of its likely groups.

    It gains softmax(x @ weights + biases) @ shifts, so words that are surely of one group move
    together and keep their distances. The row keeps its length.
    """

    weights: Floats
    """A column for each group."""
    biases: Floats
    shifts: Floats
    """A row for each group."""

    def apply(self, words: TokenBlock, rows: Floats) -> Floats:
        directions = unit(rows)
        turned = self._mapped(directions, 1.0)
        turned += softmax(directions @ self.weights + self.biases) @ self.shifts
        moves = stretch(turned, lengths(rows)) & rows.any(axis=1)
        return restore(turned, rows, ~moves)

    def fits(self, dimensions: int) -> bool:
        shape = (self.biases.size, dimensions)
        agree = self.biases.ndim == 1 and self.weights.T.shape == self.shifts.shape == shape
        return agree and self.biases.size > 0 and super().fits(dimensions)


def softmax(scores: Floats) -> Floats:
    """Of each row. SciPy has one, but is slow to import."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Patch(Step):
    """Point the named tokens in the given unit directions, each keeping its length."""

    tokens: tuple[str, ...]
    directions: Floats

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {token: position for position, token in enumerate(self.tokens)}

    def apply(self, words: TokenBlock, rows: Floats) -> Floats:
        if not (positions := words.looked_up(self._positions)):
            return rows
        hits, directions = list(positions), self.directions[list(positions.values())]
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


@dataclass(frozen=True, eq=False)
class SharedPatch(Patch):
    """A patch for every token that shares a stored row. None decides the row for the others."""

    aliases: dict[str, int]
    """The further tokens, each with the position of its direction."""

    @cached_property
    def _positions(self) -> dict[str, int]:
        return self.aliases | {token: position for position, token in enumerate(self.tokens)}

    def fits(self, dimensions: int) -> bool:
        known = all(0 <= position < len(self.tokens) for position in self.aliases.values())
        return known and super().fits(dimensions)

    @property
    def placed(self) -> tuple[str, ...]:
        return ()


@dataclass(frozen=True)
class Rescale(Step):
    """Give every row length one."""

    def apply(self, words: TokenBlock, rows: Floats) -> Floats:
        return restore(unit(rows), rows, np.abs(lengths(rows)[:, 0] - 1) < NEGLIGIBLE)

    def fits(self, dimensions: int) -> bool:
        return True


def stretch(rows: Floats, wanted: Floats, share: Floats | float = 1.0) -> np.ndarray:
    """Scale rows in place to a share of the wanted lengths. False where no direction is left."""
    length = lengths(rows)
    usable = length > NEGLIGIBLE * wanted
    rows *= share * wanted / np.where(usable, length, 1.0)
    return usable[:, 0]


def restore(moved: Floats, rows: Floats, stays: np.ndarray) -> Floats:
    """The moved rows in float32, with the original put back wherever a row `stays`."""
    result = moved.astype(np.float32)
    result[stays] = rows[stays]
    return result


CURVED_TERMS = 3
"""How many columns `terms` puts before the leans."""


def terms(leans: Floats) -> Floats:
    """The columns 1, p, p squared and every lean, where p is the tanh of the first lean."""
    pull = np.tanh(leans[:, :1])
    return np.hstack([np.ones_like(pull), pull, pull**2, leans])


@dataclass(frozen=True, eq=False)
class Transport(Step):
    """A nonlinear step: the map of each unit row x depends on how far the row leans.

    With f = terms(x @ axes + offsets) and r = x - f @ expected, the row points along
    r + p * (r @ reshape) + f @ restored and keeps its length. Only rows that pass all `gates` move.
    """

    axes: Floats
    offsets: Floats
    expected: Floats
    """Maps the terms to the mean row of words with those leans."""
    reshape: Floats
    """Undoes the change in covariance that goes with the first lean."""
    restored: Floats
    """Maps the terms to the shift that centres words of every lean on one mean."""
    gates: tuple[LinearSelector, ...] = ()

    def apply(self, words: TokenBlock, rows: Floats) -> Floats:
        length = lengths(rows)
        moves = length[:, 0] > 0
        for gate in self.gates:
            moves &= gate.shares(words, rows, length) > 0
        chosen = np.flatnonzero(moves)
        turned = self._turned(rows[chosen] / length[chosen])
        reached = lengths(turned)
        turned *= length[chosen] / np.maximum(reached, NEGLIGIBLE)
        usable = reached[:, 0] > NEGLIGIBLE
        result = rows.astype(np.float32)
        result[chosen[usable]] = turned[usable]
        return result

    def _turned(self, directions: Floats) -> Floats:
        known = terms(directions @ self.axes + self.offsets)
        rest = directions - known @ self.expected
        turned: Floats = rest @ self.reshape
        turned *= known[:, 1:2]
        turned += rest
        turned += known @ self.restored
        return turned

    def fits(self, dimensions: int) -> bool:
        count = self.offsets.size
        return (
            count > 0
            and self.offsets.ndim == 1
            and self.axes.shape == (dimensions, count)
            and self.expected.shape == self.restored.shape == (CURVED_TERMS + count, dimensions)
            and self.reshape.shape == (dimensions, dimensions)
            and all(gate.fits(dimensions) for gate in self.gates)
        )

    @property
    def needs_tokens(self) -> bool:
        return any(gate.needs_tokens for gate in self.gates)


ONLY_FOR_ITS_MODEL = (
    "This transform holds a tuned model's weights, so it applies only to the model that it was "
    "trained from. Embed the texts again with the tuned model or, to convert stored vectors, fit a "
    "map with `--method counterfactual`."
)


@dataclass(frozen=True, eq=False)
class Weights(Step):
    """New values for some of a transformer's tensors, from tuning. It cannot convert a vector."""

    tensors: dict[str, Floats]
    base: str
    """The fingerprint of the model that they were trained from."""

    def apply(self, words: TokenBlock, rows: Floats) -> Floats:
        raise UnslantError(ONLY_FOR_ITS_MODEL)

    def fits(self, dimensions: int) -> bool:
        return True
