"""Nearest neighbours, a block at a time."""

import numpy as np

from unslant.linalg import Floats, Indices

_BLOCK = 256


def nearest(directions: Floats, asked: Indices, count: int) -> Indices:
    """For each asked row, the `count` other rows with the highest cosine, in no order."""
    blocks = []
    for start in range(0, len(asked), _BLOCK):
        block = asked[start : start + _BLOCK]
        cosines = directions[block] @ directions.T
        cosines[np.arange(len(block)), block] = -np.inf
        blocks.append(np.argpartition(cosines, -count, axis=1)[:, -count:].copy())
    return np.vstack(blocks)
