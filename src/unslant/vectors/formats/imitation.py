"""The one affine map that comes closest to what a transform does to a word it does not know."""

from collections.abc import Callable

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.linalg import Floats, lengths
from unslant.vectors.formats.format import transform_behind

_WORDS = 20_000
_ROUNDS = 8
_EXACT = 1e-4
"""On unit rows, an error below this is rounding."""
_RIDGE = 1e-9


def imitation(original: Embedding, changed: Embedding) -> Callable[[Floats], Floats] | None:
    """None if most such words would stay as they are.

    An affine transform is recovered exactly. One that spares some words, as a gate spares
    `queen`, is followed in what it does to most: the sum of the errors is made least, not that of
    their squares, which the spared words would dominate.
    """
    rows = np.unique(np.linspace(0, len(original) - 1, _WORDS).astype(np.intp))
    old = original.rows(rows)
    transform = transform_behind(changed)
    new = transform.apply([""] * len(old), old) if transform else changed.rows(rows)
    length = lengths(old)
    if np.allclose(lengths(new)[length > 0], 1, atol=_EXACT):
        new = new * length  # No mean of rows can be scaled to length one.
    scale = 1 / np.where(length > 0, length, np.inf)
    moves = (new - old) * scale
    if np.median(lengths(moves)) < _EXACT / 100:
        return None
    with_offset = np.hstack([old * scale, scale])
    weights = _least_squares(with_offset, moves, np.ones_like(scale))
    is_determined = len(old) > 2 * original.dimensions
    if not is_determined or lengths(with_offset @ weights - moves).max() > _EXACT:
        # An unseen word's length is not a known word's, so an offset that only helps would harm.
        units, emphasis = with_offset[:, :-1], np.ones_like(scale)
        for _ in range(_ROUNDS):
            weights = _least_squares(units, moves, emphasis)
            emphasis = 1 / np.maximum(lengths(units @ weights - moves), _EXACT)
        weights = np.vstack([weights, np.zeros(original.dimensions)])
    matrix, offset = weights[:-1].astype(np.float32), weights[-1].astype(np.float32)
    return lambda some: some + some @ matrix + offset


def _least_squares(inputs: Floats, outputs: Floats, emphasis: Floats) -> Floats:
    """The ridge leaves alone the directions in which no word lies."""
    weighted = (inputs * emphasis).T
    gram = weighted @ inputs
    gram += _RIDGE * np.trace(gram) / len(gram) * np.eye(len(gram))
    return np.linalg.solve(gram, weighted @ outputs)
