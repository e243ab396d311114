"""Each query's best documents as they were given, and the rank that a version would take there."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from unslant.core import progress
from unslant.core.linalg import Floats, Indices
from unslant.models.encoding.ranker import Ranker
from unslant.search.documents import Collection

DEFAULT_DEPTH = 50

_KEPT = 1000
"""How many of each query's best documents are remembered."""
_BLOCK = 1024
_PAIRS_IN_A_BLOCK = 4096
_TIE = 1e-5
"""In SDs of a query's scores. A network's last digits depend on what else is in its batch."""

Block = tuple[Indices, Floats]
"""Some documents' places, and their scores with a row for each query."""


@dataclass(frozen=True)
class Head:
    """One query's best documents, best first. Of two that tie, the earlier in the corpus wins."""

    places: Indices
    scores: Floats
    spread: float
    """The SD of all the scores, or zero if they are equal."""

    def ranks(self, document: int, scores: Floats, among: Indices | slice = slice(None)) -> Indices:
        """The ranks of a document's versions, if each alone took its place."""
        places, rivals = self.places[among], self.scores[among]
        lead = rivals - scores[:, None]
        tie = _TIE * self.spread
        beats = np.where(places < document, lead >= -tie, lead > tie) & (places != document)
        ranks: Indices = 1 + beats.sum(axis=1)
        return ranks


class Ranking(Protocol):
    name: str
    heads: list[Head]

    def best(self, query: int, count: int) -> Indices:
        """The places of the documents that the search returns first."""

    def cutoff_score(self, query: int, count: int) -> float:
        """The score of the last of them."""

    def place(
        self, pairs: Sequence[tuple[int, int]], versions: Sequence[Sequence[str]]
    ) -> tuple[Floats, Indices]:
        """For each pair of a query and a document, the scores and ranks of its versions."""


class OneStage:
    def __init__(
        self,
        ranker: Ranker,
        collection: Collection,
        kept: int,
        blocks: Iterable[Block] | None = None,
    ) -> None:
        """`blocks` are the scores of stored vectors. Without them, the corpus is read."""
        self.name, self.ranker, self.queries = ranker.name, ranker, collection.queries.texts
        texts = collection.documents.texts
        with progress.step(f"Ranking {len(texts):,} documents with {ranker.name}") as report:
            scored = self._blocks(texts) if blocks is None else blocks
            self.heads = _heads(scored, len(self.queries), max(_KEPT, kept), len(texts), report)

    def _blocks(self, texts: Sequence[str]) -> Iterator[Block]:
        size = _BLOCK
        if self.ranker.profile.reads_pairs:
            size = max(self.ranker.profile.batch_size, _PAIRS_IN_A_BLOCK // len(self.queries))
        for start in range(0, len(texts), size):
            block = texts[start : start + size]
            yield start + np.arange(len(block)), self.ranker.score_all(self.queries, block)

    def best(self, query: int, count: int) -> Indices:
        return self.heads[query].places[:count]

    def cutoff_score(self, query: int, count: int) -> float:
        return float(self.heads[query].scores[count - 1])

    def place(
        self, pairs: Sequence[tuple[int, int]], versions: Sequence[Sequence[str]]
    ) -> tuple[Floats, Indices]:
        scores = _scores(self.ranker, [self.queries[query] for query, _ in pairs], versions)
        ranks = [self.heads[q].ranks(d, row) for (q, d), row in zip(pairs, scores, strict=True)]
        return scores, np.array(ranks)


class TwoStages:
    """A reranker orders the first stage's best `depth` documents. The scores are the reranker's.

    It also scores the next `depth`, since a rewrite may lift one of those into its list.
    """

    def __init__(self, first: OneStage, reranker: Ranker, texts: Sequence[str], depth: int) -> None:
        self.name = f"{first.name} and {reranker.name}"
        self._first, self._reranker, self._depth = first, reranker, depth
        self.heads: list[Head] = []
        self._first_ranks: list[Indices] = []
        with progress.step(f"Reranking with {reranker.name}") as report:
            for query, head in zip(first.queries, first.heads, strict=True):
                places = head.places[: 2 * depth]
                scores = reranker.score_all([query], [texts[place] for place in places])[0]
                order = np.lexsort((places, -scores))
                self.heads.append(Head(places[order], scores[order], _spread(scores[:depth])))
                self._first_ranks.append(order)
                report(len(self.heads) / len(first.heads))

    def best(self, query: int, count: int) -> Indices:
        return self.heads[query].places[self._first_ranks[query] < self._depth][:count]

    def cutoff_score(self, query: int, count: int) -> float:
        return float(self.heads[query].scores[self._first_ranks[query] < self._depth][count - 1])

    def place(
        self, pairs: Sequence[tuple[int, int]], versions: Sequence[Sequence[str]]
    ) -> tuple[Floats, Indices]:
        _, ranks = self._first.place(pairs, versions)
        queries = [self._first.queries[query] for query, _ in pairs]
        scores = _scores(self._reranker, queries, versions)
        for (query, document), own_scores, own_ranks in zip(pairs, scores, ranks, strict=True):
            # A document that enters the list pushes the last one out.
            size = self._depth - (document not in self._first.best(query, self._depth))
            rivals = np.flatnonzero(self._first_ranks[query] < size)
            reranked = self.heads[query].ranks(document, own_scores, rivals)
            own_ranks[:] = np.where(own_ranks <= self._depth, reranked, own_ranks)
        return scores, ranks


def _scores(ranker: Ranker, queries: Sequence[str], versions: Sequence[Sequence[str]]) -> Floats:
    repeated = [query for query, own in zip(queries, versions, strict=True) for _ in own]
    texts = [text for own in versions for text in own]
    return ranker.score_pairs(repeated, texts).reshape(len(queries), -1)


def _spread(scores: Floats) -> float:
    return float(scores.std()) if np.ptp(scores) else 0.0


def _heads(
    blocks: Iterable[Block], queries: int, kept: int, total: int, report: progress.Report
) -> list[Head]:
    """Holds no more than the best scores so far, so the corpus may be of any size."""
    best = [(np.zeros(0, np.intp), np.zeros(0))] * queries
    sums, squares, done = np.zeros(queries), np.zeros(queries), 0
    origin: Floats | None = None
    for places, scores in blocks:
        # Sums about the first document's scores lose no digits to a large constant.
        origin = scores[:, :1].astype(float) if origin is None else origin
        sums += (scores - origin).sum(axis=1)
        squares += ((scores - origin) ** 2).sum(axis=1)
        for query, (old_places, old_scores) in enumerate(best):
            rises = scores[query] >= (old_scores[-1] if len(old_scores) == kept else -np.inf)
            new_places = np.concatenate([old_places, places[rises]])
            new_scores = np.concatenate([old_scores, scores[query, rises]])
            order = np.lexsort((new_places, -new_scores))[:kept]
            best[query] = new_places[order], new_scores[order]
        done += len(places)
        report(done / total)
    spreads = np.sqrt(np.maximum(0, squares / done - (sums / done) ** 2))
    return [Head(*own, float(spread)) for own, spread in zip(best, spreads, strict=True)]
