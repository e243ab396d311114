"""Nearest neighbours and their changes, for the damage measures and a method's own checks."""

import numpy as np

from unslant.core.linalg import Floats, Indices

NEIGHBOURS = 10
MOST_COSINE_CHANGE = 0.3
"""Between two common words. More than this changes what one of them means."""
CONTRAST_KEPT = 0.5
"""The share of its distance along the gender direction that a gendered pair must keep."""
_BLOCK = 256
_PILE = 32


def nearest(directions: Floats, asked: Indices, count: int) -> Indices:
    """For each asked row, the `count` other rows with the highest cosine, in no order."""
    blocks = [np.empty((0, count), dtype=np.intp)]
    for start in range(0, len(asked), _BLOCK):
        block = asked[start : start + _BLOCK]
        cosines = directions[block] @ directions.T
        cosines[np.arange(len(block)), block] = -np.inf
        blocks.append(_highest(cosines, count))
    return np.vstack(blocks)


def nearest_after(was: Floats, now: Floats, asked: Indices, known: Indices) -> Indices:
    """`nearest` in `now`, given that `known` is its answer in `was`. It is quick if few rows moved.

    Neighbours stand unless the asked row or one of them moved, or a row that moved came as near.
    """
    moved = (was != now).any(axis=1)
    stale = moved[asked] | moved[known].any(axis=1)
    own, others = now[asked[~stale]], now[known[~stale]]
    furthest = np.einsum("id,ind->in", own, others).min(axis=1)
    stale[~stale] = (own @ now[moved].T).max(axis=1, initial=-np.inf) >= furthest
    found = known.copy()
    found[stale] = nearest(now, asked[stale], known.shape[1])
    return found


def _highest(values: Floats, count: int) -> Indices:
    """The columns of each row's highest values.

    The columns are split into piles. The highest values must lie in the piles with the highest
    maxima, so only those piles are searched, which is several times as fast as searching all.
    """
    rows, width = values.shape
    piles = width // _PILE
    columns = np.broadcast_to(np.arange(width), values.shape)
    if piles > 2 * count:
        tops = values[:, : piles * _PILE].reshape(rows, _PILE, piles).max(axis=1)
        best = np.argpartition(tops, -count, axis=1)[:, -count:]
        in_best = (best[:, :, None] + piles * np.arange(_PILE)).reshape(rows, -1)
        columns = np.hstack([in_best, columns[:, piles * _PILE :]])
        values = np.take_along_axis(values, columns, axis=1)
    return np.take_along_axis(columns, np.argpartition(values, -count, axis=1)[:, -count:], axis=1)


def shares_kept(was: Indices, now: Indices) -> Floats:
    """For each word, the share of its earlier neighbours that are among its later ones."""
    return np.asarray((was[:, :, None] == now[:, None, :]).any(axis=2).mean(axis=1))


def largest_changes(was: Floats, now: Floats, asked: Indices) -> tuple[Floats, Indices]:
    """For each asked unit row, the most that its cosine with another changed, and with which."""
    sizes, partners = np.zeros(len(asked)), np.zeros(len(asked), dtype=np.intp)
    for start in range(0, len(asked), _BLOCK):
        part = slice(start, start + _BLOCK)
        changes = np.abs(now[asked[part]] @ now.T - was[asked[part]] @ was.T)
        sizes[part], partners[part] = changes.max(axis=1), changes.argmax(axis=1)
    return sizes, partners


def analogy_answers(directions: Floats, pair: Indices, asked: Indices) -> Indices:
    """The answers to `pair[1] : asked :: pair[0] : ?` and, in a second row, to the reverse.

    No word of a question may answer it.
    """
    cosines = directions[asked] @ directions.T
    cosines[np.arange(len(asked)), asked] = cosines[:, pair] = -np.inf
    shift = directions @ (directions[pair[0]] - directions[pair[1]])
    return np.array([(cosines + sign * shift).argmax(axis=1) for sign in (1, -1)])


def answer_counts(answers: Indices, words: int) -> Indices:
    """For each word, the most questions that it answered in one of the two directions."""
    return np.asarray(np.max([np.bincount(side, minlength=words) for side in answers], axis=0))
