"""A step for the few rows that a gate picks out."""

from dataclasses import dataclass

import numpy as np

from unslant.core.linalg import Floats
from unslant.vectors.transform.gate import Gate, Words
from unslant.vectors.transform.steps import Step


@dataclass(frozen=True, eq=False)
class Selected(Step):
    """Apply `step` to the rows that a hard gate passes. The others cost only the gate's score."""

    gate: Gate
    step: Step

    def apply(self, words: Words, rows: Floats) -> Floats:
        chosen = np.flatnonzero(self.gate.shares(words, rows))
        if not len(chosen):
            return rows
        tokens = [words.tokens[row] for row in chosen.tolist()]
        result = rows.copy()
        result[chosen] = self.step.apply(Words(tokens, words.language), rows[chosen])
        return result

    def fits(self, dimensions: int) -> bool:
        return self.gate.fits(dimensions) and self.step.fits(dimensions)

    @property
    def needs_tokens(self) -> bool:
        return self.gate.needs_tokens or self.step.needs_tokens

    @property
    def needs_lengths(self) -> bool:
        return self.step.needs_lengths
