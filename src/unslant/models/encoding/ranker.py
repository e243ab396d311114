"""Scores of documents for a query."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, lengths, unit
from unslant.models.encoding.encoder import Prefixes, Profile, TextEncoder, TextRole
from unslant.models.encoding.functions import call_function, checked_scores

_DISTANCES = {"manhattan": 1, "euclidean": 2}
"""The order of each one's norm."""


class Ranker(ABC):
    """A subclass needs only a `name` and `score`."""

    name: str
    profile = Profile()

    @property
    def fingerprint(self) -> str:
        """Equal for two rankers only if they give the same scores. Empty if that is not known."""
        return ""

    @abstractmethod
    def score(self, query: str, documents: Sequence[str]) -> Floats:
        """A number for each document. The highest ranks first."""

    def score_pairs(self, queries: Sequence[str], documents: Sequence[str]) -> Floats:
        """A number for each document, for the query in the same place."""
        places = defaultdict(list)
        for place, query in enumerate(queries):
            places[query].append(place)
        scores = np.empty(len(queries))
        for query, own in places.items():
            texts = [documents[place] for place in own]
            scores[own] = checked_scores(self.score(query, texts), texts, self.name)
        return scores

    def score_all(self, queries: Sequence[str], documents: Sequence[str]) -> Floats:
        """A row for each query and a column for each document."""
        repeated = [query for query in queries for _ in documents]
        return self.score_pairs(repeated, [*documents] * len(queries)).reshape(len(queries), -1)

    def score_vectors(self, queries: Sequence[str], vectors: Floats) -> Floats | None:
        """Like `score_all`, for documents that were embedded earlier. None if it has no vectors."""
        return None

    def knows(self, text: str) -> bool:
        """Whether all of the text counts towards a score."""
        return True


class EncoderRanker(Ranker):
    """The encoder's own similarity between its vectors of the query and of the document."""

    def __init__(self, encoder: TextEncoder) -> None:
        self.name, self.profile, self.encoder = encoder.name, encoder.profile, encoder
        self._queries: dict[str, Floats] = {}

    def score(self, query: str, documents: Sequence[str]) -> Floats:
        if not self._query_vectors([query]).any():
            raise UnslantError(f"No word of {query!r} has a vector in {self.name}. Reword it.")
        scores: Floats = self.score_all([query], documents)[0]
        return scores

    def score_pairs(self, queries: Sequence[str], documents: Sequence[str]) -> Floats:
        places = {text: place for place, text in enumerate(dict.fromkeys(documents))}
        rows = self._vectors(list(places), "document")[[places[text] for text in documents]]
        asked = self._query_vectors(queries)
        if order := _DISTANCES.get(self.profile.similarity):
            return np.asarray(-np.linalg.norm(asked - rows, order, axis=1))
        return np.asarray(np.vecdot(asked, rows))

    def score_all(self, queries: Sequence[str], documents: Sequence[str]) -> Floats:
        return self._compare(self._query_vectors(queries), self._vectors(documents, "document"))

    def score_vectors(self, queries: Sequence[str], vectors: Floats) -> Floats | None:
        asked = self._query_vectors(queries).astype(np.float32)
        if asked.shape[1] != vectors.shape[1]:
            return None
        # Dividing the scores spares a normalised copy of the stored vectors.
        sizes = lengths(vectors).T if self.profile.similarity == "cosine" else np.float32(1)
        return np.asarray(self._compare(asked, vectors) / np.where(sizes > 0, sizes, 1))

    def knows(self, text: str) -> bool:
        return self.encoder.knows(text)

    def _query_vectors(self, queries: Sequence[str]) -> Floats:
        if new := [query for query in dict.fromkeys(queries) if query not in self._queries]:
            self._queries.update(zip(new, self._vectors(new, "query"), strict=True))
        return np.array([self._queries[query] for query in queries])

    def _vectors(self, texts: Sequence[str], role: TextRole) -> Floats:
        rows = self.encoder.encode(texts, role)
        return unit(rows) if self.profile.similarity == "cosine" else rows.astype(np.float64)

    def _compare(self, asked: Floats, rows: Floats) -> Floats:
        if order := _DISTANCES.get(self.profile.similarity):
            return np.array([-np.linalg.norm(rows - query, order, axis=1) for query in asked])
        return asked @ rows.T


class FunctionRanker(Ranker):
    """A function from a query and a list of documents to their scores."""

    profile = Profile(reads_pairs=True)

    def __init__(self, function: Callable[[str, list[str]], Any], name: str) -> None:
        self.name, self._function = name, function

    def score(self, query: str, documents: Sequence[str]) -> Floats:
        reply = call_function(self._function, self.name, query, list(documents))
        return checked_scores(reply, documents, self.name)


class PrefixedRanker(Ranker):
    """A ranker that puts the user's prefixes before each query and document."""

    def __init__(self, ranker: Ranker, prefixes: Prefixes, name: str) -> None:
        self.name, self.profile, self.ranker = name, ranker.profile, ranker
        self._query, self._document = ranker.profile.prefixes_to_add(prefixes)

    def score(self, query: str, documents: Sequence[str]) -> Floats:
        return self.ranker.score(self._query + query, _prefixed(self._document, documents))

    def score_pairs(self, queries: Sequence[str], documents: Sequence[str]) -> Floats:
        texts = _prefixed(self._query, queries), _prefixed(self._document, documents)
        return self.ranker.score_pairs(*texts)

    def score_all(self, queries: Sequence[str], documents: Sequence[str]) -> Floats:
        texts = _prefixed(self._query, queries), _prefixed(self._document, documents)
        return self.ranker.score_all(*texts)

    def score_vectors(self, queries: Sequence[str], vectors: Floats) -> Floats | None:
        return self.ranker.score_vectors(_prefixed(self._query, queries), vectors)


def _prefixed(prefix: str, texts: Sequence[str]) -> list[str]:
    return [prefix + text for text in texts]
