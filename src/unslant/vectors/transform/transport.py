"""A step that is not linear: each row's map depends on how far the row leans."""

from dataclasses import dataclass

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, lengths
from unslant.vectors.transform.gate import Gate, Words
from unslant.vectors.transform.steps import Step

CURVED_TERMS = 3
"""How many columns `terms` puts before the leans."""


def terms(leans: Floats) -> Floats:
    """The columns 1, p, p squared and every lean, where p is the tanh of the first lean."""
    pull = np.tanh(leans[:, :1])
    return np.hstack([np.ones_like(pull), pull, pull**2, leans])


@dataclass(frozen=True, eq=False)
class Transport(Step):
    """Turn each unit row x that passes every gate, and give it back its length.

    With f = terms(x @ axes + offsets) and r = x - f @ expected, the row points along
    r + p * (r @ reshape) + f @ restored.
    """

    axes: Floats
    offsets: Floats
    expected: Floats
    """From the terms to the mean row of words with those leans."""
    reshape: Floats
    """Undoes the change in covariance that goes with the first lean."""
    restored: Floats
    """From the terms to what puts words of every lean back around one mean."""
    gates: tuple[Gate, ...] = ()

    def apply(self, words: Words, rows: Floats) -> Floats:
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
