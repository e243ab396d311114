"""Keyword search."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np

from unslant.core.linalg import Floats
from unslant.models.encoding.ranker import Ranker

KEYWORD_SOURCE = "bm25"


class BM25(Ranker):
    """Lucene's BM25 over the documents of one call, without English stop words or stemming."""

    def __init__(self, name: str = KEYWORD_SOURCE) -> None:
        self.name = name
        self._documents: Sequence[str] = ()
        self._index: Any = None

    def score(self, query: str, documents: Sequence[str]) -> Floats:
        import bm25s

        # bm25s turns on its own debug log, which would print a line for every round.
        logging.getLogger("bm25s").setLevel(logging.WARNING)
        if documents is not self._documents:  # Each query of a round passes the same list.
            self._documents, self._index = documents, None
            tokens = bm25s.tokenize(list(documents), show_progress=False)
            if any(tokens.ids):
                self._index = bm25s.BM25(method="lucene", k1=1.5, b=0.75)
                self._index.index(tokens, show_progress=False)
        (words,) = bm25s.tokenize([query], return_ids=False, show_progress=False)
        if self._index is None or not any(words):
            return np.zeros(len(documents))
        return np.asarray(self._index.get_scores(words), np.float64)

    def score_all(self, queries: Sequence[str], documents: Sequence[str]) -> Floats:
        return np.array([self.score(query, documents) for query in queries])
