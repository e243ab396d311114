"""Several estimates of which way a word leans, each a direction to project its row on."""

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats, Indices, principal_subspace, span_of, unit
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import data_lines

SMALLEST_LEAN = 1e-4
"""On unit rows, a lean below this is the rounding of a removed direction."""
_DIMENSIONS_A_LEAN = 25
"""Each lean costs the rows a dimension, so narrow vectors get fewer."""
_TABLE_WORDS_A_DIMENSION = 5
_TABLE_RIDGE = 0.1
_TABLE_CLIP = 3.0
_BORROWED_WEIGHT = 0.3
"""In the main lean, beside a weight of one for the embedding's own."""


def lean_directions(embedding: Embedding, binding: Binding, neutral: Indices) -> Floats:
    """One row for each lean, the main one first. `neutral` holds the rows to learn from."""
    pairs = binding.tuples("pairs", "fit").rows
    # The pair by which the literature labels words, but never one that is not for fitting.
    labelling = [
        p for p in binding.tuples("pairs", "reference").rows.tolist() if p in pairs.tolist()
    ]
    main, _ = principal_subspace(embedding.directions(labelling or pairs))
    first, second = embedding.directions(pairs.T)
    borrowed = _from_table(embedding, binding, neutral)
    rows = embedding.directions(neutral)
    if np.median(np.abs(rows @ main[0])) < SMALLEST_LEAN:
        raise TooFewWords("the neutral words have no lean left, so start from the original")
    pooled = main.copy()
    for direction in borrowed:
        pooled += _BORROWED_WEIGHT * direction * (rows @ main[0]).std() / (rows @ direction).std()
    directions = np.vstack([pooled, main, span_of(first - second)])
    return directions[: max(2, embedding.dimensions // _DIMENSIONS_A_LEAN)]


def _from_table(embedding: Embedding, binding: Binding, neutral: Indices) -> Floats:
    """The direction that best predicts GPT-2's leans; no row if too few words are shared.

    Only the direction is kept, so words outside the table are treated like those in it.
    """
    nothing = np.zeros((0, embedding.dimensions))
    if "gender" not in binding.spec.english_traits:
        return nothing
    allowed = set(neutral.tolist())
    table = {
        row: float(lean)
        for word, lean in map(str.split, data_lines("gender-leans.tsv"))
        if (row := binding.vocabulary.find(word)) is not None and row in allowed
    }
    if len(table) < _TABLE_WORDS_A_DIMENSION * embedding.dimensions:
        return nothing
    rows, leans = embedding.directions(list(table)), np.array(list(table.values()))
    rows -= rows.mean(axis=0)
    leans = np.clip((leans - leans.mean()) / leans.std(), -_TABLE_CLIP, _TABLE_CLIP)
    scatter = rows.T @ rows
    scatter += _TABLE_RIDGE * scatter.diagonal().mean() * np.eye(len(scatter))
    weights = np.linalg.lstsq(scatter, rows.T @ leans, rcond=None)[0]
    return unit(weights[None])
