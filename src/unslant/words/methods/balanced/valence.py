"""The few directions that hold opinions of people, and the map that evens rows out along them."""

import numpy as np

from unslant.core.linalg import Floats, Indices, project, unit
from unslant.vectors.transform.steps import UnitAffine
from unslant.words.methods.balanced.sample import Sample

FURTHEST = 0.35
"""The furthest that a step moves a name or a word for a group: to a cosine of 0.94 with itself."""


def sentiment(sample: Sample) -> Floats:
    """Two unit rows, or none: a classifier of opinion words, and the line between their means."""
    classifier = sample.classifier(*sample.opinions, penalty=0.5, weight=1.0)
    return np.vstack([unit(classifier.weights), likeness(sample, *sample.opinions)])


def likeness(sample: Sample, rows: Indices, others: Indices | None = None) -> Floats:
    """The direction to some words from others, or from common words: one unit row, or none."""
    if not len(rows):
        return np.zeros((0, sample.dimensions))
    start = sample.centre if others is None else sample.gather(others).mean(axis=0)
    return unit(sample.gather(rows).mean(axis=0, keepdims=True) - start)


def levelling(
    kept: Floats, *targets: tuple[Floats, Floats], along: Floats | None = None
) -> UnitAffine:
    """The step that gives every row, on each scale, the score of the row that is paired with it.

    Rows move along the scales, or `along` other rows. They never move along the orthonormal rows
    of `kept`, and their place along those does not count.
    """
    sideways = [(scales - project(scales, kept), row) for scales, row in targets]
    scales = np.vstack([scales for scales, _ in sideways])
    levels = np.concatenate([scales @ row for scales, row in sideways])
    moves = scales if along is None else along - project(along, kept)
    # Two scales may be nearly one, and holding both to their levels would then take a long way.
    right = -np.linalg.pinv(moves @ scales.T, rcond=0.05) @ moves
    return UnitAffine(scales.T, right, -levels @ right)
