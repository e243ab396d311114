"""The few directions that hold opinions of people, and the map that evens rows out along them."""

from dataclasses import dataclass

import numpy as np

from unslant.core.linalg import Floats, Indices, project, unit
from unslant.vectors.transform.steps import UnitAffine
from unslant.words.methods.balanced.sample import Sample, fit

FURTHEST = 0.35
"""The furthest that a step moves a name or a word for a group: to a cosine of 0.94 with itself."""
_PENALTY = 0.5


@dataclass(frozen=True, eq=False)
class Valence:
    """Scales such as sentiment, with a row in each array for each scale."""

    measures: Floats
    """A row's score is its dot product with this."""
    moves: Floats
    """The direction in which a row moves to change that score."""

    @classmethod
    def sentiment(cls, sample: Sample) -> "Valence":
        """A classifier of opinion words scores a row best, but its weights are noisy. Rows move
        along the line between the two sides' means, which every other classifier also follows."""
        positive, negative = sample.opinions
        if not len(positive):
            return cls(*np.zeros((2, 0, sample.dimensions)))
        detector = fit(sample.whitened(positive), sample.whitened(negative), _PENALTY, 1.0)
        line = sample.gather(positive).mean(axis=0) - sample.gather(negative).mean(axis=0)
        return cls(unit(sample.unwhitened(detector).weights), unit(line[None]))

    @classmethod
    def likeness(cls, sample: Sample, rows: Indices) -> "Valence":
        """How much nearer a row is to some words than common words are."""
        if not len(rows):
            return cls(*np.zeros((2, 0, sample.dimensions)))
        direction = unit(sample.gather(rows).mean(axis=0, keepdims=True) - sample.centre)
        return cls(direction, direction)


def levelling(kept: Floats, *targets: tuple[Valence, Floats]) -> UnitAffine:
    """The step that gives every row, on each scale, the score of the row that is paired with it.

    No row moves along the orthonormal rows of `kept`.
    """
    measures = np.vstack([scale.measures for scale, _ in targets])
    moves = np.vstack([scale.moves for scale, _ in targets])
    levels = np.concatenate([scale.measures @ (row - project(row, kept)) for scale, row in targets])
    measures, moves = measures - project(measures, kept), moves - project(moves, kept)
    # Two scales may be nearly one, and holding both to their levels would then take a long way.
    right = -np.linalg.pinv(moves @ measures.T, rcond=0.05) @ moves
    return UnitAffine(measures.T, right, -levels @ right)
