"""Carrying a change of whole words over to the pieces that a static model adds up.

Each piece starts where the transform would put it as a word. A piece that is a word stays there,
so that word gets exactly its debiased vector. The others take the least further change that lands
the words of several pieces on theirs. A name that no list holds shares pieces with listed ones.
"""

from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from unslant.core.embedding import BLOCK_ROWS
from unslant.core.linalg import Floats, Indices, lengths
from unslant.core.vocabulary import fold
from unslant.lexicon.model_words import as_text
from unslant.models.token_table import Table
from unslant.vectors.transform.transform import Transform

# Chosen on the dev names, and the same for every model.
_RELUCTANCE = 0.5
"""The cost of turning a piece, against that of missing one word by the same angle."""
_NAMED_WEIGHT = 10.0


def carry_over(
    table: Table,
    transform: Transform,
    tokens: Sequence[str],
    protected: Collection[str],
    named: Collection[str],
) -> tuple[Indices, Floats]:
    """The pieces that change, and by how much.

    The pieces of `protected` words do not move, and `named` words count for more than others.
    """
    forms = _forms(table, tokens)
    kept, weighty = ({fold(word) for word in words} for words in (protected, named))
    labels = [table.tokenizer.id_to_token(piece) or "" for piece in range(len(table.rows))]
    sizes = lengths(table.rows)[:, 0]
    frozen, is_word = sizes == 0, np.zeros(len(sizes), dtype=bool)
    frozen[table.markers] = True
    for ids, token in forms.items():
        if kept and fold(token) in kept:
            frozen[list(ids)] = True
        if len(ids) == 1:
            labels[ids[0]], is_word[ids[0]] = token, True
    changes = _changes(table, transform, labels, table.rows)
    changes[frozen] = 0

    split = {ids: token for ids, token in forms.items() if len(ids) > 1}
    pooling = table.pooling(list(split))
    free = np.setdiff1d(pooling.indices, np.flatnonzero(frozen | is_word))
    if len(free):
        pooled = pooling @ table.rows
        misses = _changes(table, transform, list(split.values()), pooled) - pooling @ changes
        # Both sides are taken relative to length, since lengths differ a thousandfold.
        size = lengths(pooled)[:, 0]
        weights = np.array([_NAMED_WEIGHT if fold(t) in weighty else 1 for t in split.values()])
        scale = sparse.diags_array(weights / np.where(size > 0, size, np.inf))
        design = scale @ pooling[:, free] @ sparse.diags_array(sizes[free])
        changes[free] += sizes[free, None] * _ridge(design, scale @ misses)
    moved = np.flatnonzero(changes.any(axis=1))
    return moved, changes[moved]


def _forms(table: Table, tokens: Sequence[str]) -> dict[tuple[int, ...], str]:
    """A byte-level tokenizer has other pieces for a word inside a sentence than at its start."""
    forms: dict[tuple[int, ...], str] = {}
    for space in ("", " "):
        pieces = table.pieces([space + as_text(token) for token in tokens])
        for ids, token in zip(pieces, tokens, strict=True):
            forms.setdefault(tuple(ids), token)
    return forms


def _changes(table: Table, transform: Transform, tokens: Sequence[str], pooled: Floats) -> Floats:
    """The transform was fitted on the model's output, which may be scaled to length one."""
    changes = np.empty_like(pooled)
    for start in range(0, len(pooled), BLOCK_ROWS):
        part = slice(start, start + BLOCK_ROWS)
        output = table.output(pooled[part])
        scale = lengths(pooled[part]) if table.normalises else 1.0
        changes[part] = scale * (transform.apply(tokens[part], output) - output)
    return changes


def _ridge(design: sparse.csr_array, targets: Floats) -> Floats:
    normal = design.T @ design + _RELUCTANCE * sparse.eye_array(design.shape[1])
    # The matrix is positive definite. Saying so keeps its factors sparse.
    factors = splu(
        sparse.csc_array(normal),
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        options={"SymmetricMode": True},
    )
    return np.asarray(factors.solve(design.T @ targets))
