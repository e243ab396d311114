"""The corpus's stored vectors, in place of embedding it again."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice

import numpy as np

from unslant.models.encoding.ranker import Ranker
from unslant.search.collection import Collection
from unslant.search.ranking import Block
from unslant.vectors.stores.reading import VectorFile

_CHECKED = 16
_TOLERANCE = 0.2
"""In SDs of the scores. Rounding to eight bits stays far below it."""


def are_its_own(vectors: VectorFile, ranker: Ranker, collection: Collection) -> bool:
    """Whether a few of the stored vectors score as their texts do when they are embedded afresh."""
    with closing(vectors.blocks(collection.documents.ids)) as blocks:
        # A Parquet file's row groups may each be too small to show the spread of the scores.
        first = [next(blocks)]
        first += islice(blocks, _CHECKED // len(first[0][0]))
    places, rows = map(np.concatenate, zip(*first, strict=True))
    some = np.linspace(0, len(places) - 1, min(len(places), _CHECKED)).astype(int)
    queries, texts = collection.queries.texts, collection.documents.texts
    if (stored := ranker.score_vectors(queries, rows[some])) is None:
        return False
    fresh = ranker.score_all(queries, [texts[place] for place in places[some]])
    error = np.sqrt(np.mean((fresh - stored) ** 2))
    return bool(error <= _TOLERANCE * fresh.std(axis=1).mean() + 1e-5)


def stored_scores(vectors: VectorFile, ranker: Ranker, collection: Collection) -> Iterator[Block]:
    for places, rows in vectors.blocks(collection.documents.ids):
        scores = ranker.score_vectors(collection.queries.texts, rows)
        assert scores is not None
        yield places, scores
