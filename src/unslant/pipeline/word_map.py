"""Words placed by gender lean and by the SVM's score, before and after."""

import numpy as np

from unslant.embedding import Embedding
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import builtin_spec
from unslant.lexicon.core import core_rows
from unslant.linalg import principal_subspace
from unslant.results.audit import MapPoint
from unslant.transform.gate import Gate, Words

_SAMPLED_WORDS = 250


def word_map(before: Embedding, after: Embedding, gate: Gate, seed: int) -> tuple[MapPoint, ...]:
    """The seeds, the occupations and a sample of other words, on the original's two axes."""
    vocabulary = before.vocabulary()
    gender = Binding(builtin_spec("gender"), vocabulary)
    pairs = gender.tuples("pairs", "fit")
    if not len(pairs):
        return ()
    (direction,), _ = principal_subspace(before.directions(pairs.rows))
    sample = np.random.default_rng(seed).permutation(core_rows(vocabulary, seed))[:_SAMPLED_WORDS]
    listed = [gender.words("specific", "fit").rows, gender.words("neutral", "reference").rows]
    rows = np.unique(np.concatenate([*listed, sample]))
    tokens = [before.tokens[row] for row in rows]
    directions = before.directions(rows)
    changed = (before.rows(rows) != after.rows(rows)).any(axis=1)
    moved = gate.shares(Words(tokens), directions) * changed
    return tuple(
        MapPoint(
            word=vocabulary.word(row), specificity=-score, kept=not share, before=was, after=now
        )
        for row, score, share, was, now in zip(
            rows,
            gate.scores(directions),
            moved,
            directions @ direction,
            np.round(after.directions(rows) @ direction, 6),
            strict=True,
        )
    )
