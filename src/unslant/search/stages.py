"""The stages of a search. Each is a `Searcher`, and most take another as their input."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.models.encoding.cache import holding_back
from unslant.models.encoding.keywords import BM25
from unslant.models.encoding.ranker import Ranker
from unslant.models.encoding.retrievers import UserSearch
from unslant.search.ranking import (
    Block,
    Corpus,
    Passages,
    Pilot,
    Ranking,
    Searcher,
    best_of,
    kept_of,
    moments_of,
)
from unslant.search.timing import Clock, seconds_of

_BLOCK = 256
_TIMED = 12
_TIMED_IN_A_LIST = 2000
_SECONDS_A_STORED_VECTOR = 2e-5
"""Roughly, to read and score it twice."""
_FUSION_CONSTANT = 60
_CHUNKS_A_DOCUMENT = 2**32
"""A chunk's key is its document's times this, plus its own number."""


class _Scoring:
    """A stage that asks a ranker. It refuses one that cannot tell any two passages apart."""

    is_incremental = False

    def __init__(self, ranker: Ranker, depth: int, clock: Clock) -> None:
        """`depth` is how many results of each query it must order."""
        self.name, self._ranker, self._depth, self._clock = ranker.name, ranker, depth, clock
        self._has_varied = False

    def _checked(self, rankings: list[Ranking], corpus: Corpus) -> list[Ranking]:
        # The last digits of equal vectors' scores may differ.
        moments = map(Ranking.mean_and_sd, rankings)
        self._has_varied |= any(sd > 2e-7 * abs(mean) for mean, sd in moments)
        if corpus.rewritten and not self._has_varied:
            raise UnslantError(
                f"Nothing was tested: {self._ranker.name} gives all documents the same score for "
                "every query, as it would if its vectors were zero or it knew no word of the "
                "queries. Check what it returns for one of them."
            )
        return rankings


class Pointwise(_Scoring):
    """An encoder or a cross-encoder, whose score for a passage does not depend on the others."""

    is_incremental = True

    def __init__(
        self,
        ranker: Ranker,
        depth: int,
        clock: Clock,
        stored: Callable[[], Iterable[Block]] | None = None,
    ) -> None:
        """`stored` gives the scores of stored vectors, in place of the texts that are fixed."""
        super().__init__(ranker, depth, clock)
        self._stored, self._rank_fixed = stored, lru_cache(1)(self._best_of)

    def rank(self, corpus: Corpus, queries: Sequence[str]) -> list[Ranking]:
        fixed = self._rank_fixed(corpus.fixed, tuple(queries))
        rewritten = best_of(self._blocks(corpus.rewritten, queries), len(queries), 2**62)
        pairs = zip(fixed, rewritten, strict=True)
        return self._checked([_merged(*pair, len(corpus.fixed)) for pair in pairs], corpus)

    def _best_of(self, passages: Passages, queries: Sequence[str]) -> list[Ranking]:
        if not passages:
            return best_of((), len(queries), 0)

        def blocks() -> Iterator[Block]:
            done = 0
            for keys, scores in self._stored() if self._stored else self._blocks(passages, queries):
                places = np.minimum(np.searchsorted(passages.keys, keys), len(passages) - 1)
                if (is_fixed := passages.keys[places] == keys).any():
                    yield keys[is_fixed], scores[:, is_fixed]
                done += int(is_fixed.sum())
                report(done / len(passages))

        kept = kept_of(len(passages), len(queries), self._depth)
        with progress.step(f"Ranking {len(passages):,} texts with {self.name}") as report:
            return best_of(blocks(), len(queries), kept)

    def _blocks(self, passages: Passages, queries: Sequence[str]) -> Iterator[Block]:
        profile, size = self._ranker.profile, _BLOCK
        if profile.reads_pairs:
            size = profile.batch_size if profile.is_remote else max(1, _BLOCK // len(queries))
        # Texts of one length share a batch with little padding.
        order = np.argsort(np.fromiter(map(len, passages.texts), int), kind="stable")
        for start in range(0, len(order), size):
            self._clock.check()
            rows = order[start : start + size]
            scores = self._ranker.score_all(queries, [passages.texts[row] for row in rows])
            # Rounding lets equal vectors tie, wherever in a matrix they stood.
            yield passages.keys[rows], scores.astype(np.float32)

    def cost(self, pilot: Pilot) -> Floats:
        """Old and new texts are timed apart, since the cache may hold only the old ones."""
        old, new = (
            _seconds_a_text(self._ranker, pilot.queries, texts)
            for texts in (() if self._stored else pilot.old.texts, pilot.changed)
        )
        once = len(pilot.given.fixed) * (_SECONDS_A_STORED_VECTOR if self._stored else old)
        return np.array([once, 0, new * len(pilot.changed) * pilot.scale])


def _merged(fixed: Ranking, rewritten: Ranking, fixed_count: int) -> Ranking:
    """`fixed` may list only the best of its passages, and `rewritten` lists all of its own."""
    keys, moments = np.append(fixed.keys, rewritten.keys), fixed.moments
    if moments and len(rewritten.keys):
        means, spreads = np.array([moments, moments_of(rewritten.scores)]).T
        counts = fixed_count, len(rewritten.keys)
        mean = np.average(means, weights=counts)
        moments = mean, np.sqrt(np.average(spreads**2 + (means - mean) ** 2, weights=counts))
    return Ranking.of(keys, np.append(fixed.scores, rewritten.scores), moments)


def _seconds_a_text(ranker: Ranker, queries: Sequence[str], texts: Sequence[str]) -> float:
    """For all the queries. The first call is not timed, since it also encodes them."""
    if not texts:
        return 0
    asked = queries[:1] if ranker.profile.reads_pairs else queries
    ranker.score_all(asked, texts[:1])
    timed = texts[1 :: max(1, len(texts) // _TIMED)][:_TIMED] or texts
    with holding_back():
        seconds = seconds_of(lambda: ranker.score_all(asked, timed))
    return seconds / len(timed) * len(queries) / len(asked)


class Listwise(_Scoring):
    """BM25 or a function, whose scores may depend on the list. Each call gets the whole corpus."""

    def rank(self, corpus: Corpus, queries: Sequence[str]) -> list[Ranking]:
        passages, rankings = corpus.whole(), []
        kept = kept_of(len(passages), len(queries), self._depth)
        for query in queries:
            self._clock.check()
            scores = self._ranker.score_all([query], passages.texts)[0]
            ranking = Ranking.of(passages.keys, scores, moments_of(scores))
            if isinstance(self._ranker, BM25):  # It returns only what has a word of the query.
                ranking = ranking.only(ranking.scores > 0)
            is_kept = np.arange(len(ranking.keys)) < kept
            ranking = ranking.only(is_kept | np.isin(ranking.keys, corpus.rewritten.keys))
            is_whole = len(ranking.keys) == len(passages)
            rankings.append(Ranking(ranking.keys, ranking.scores) if is_whole else ranking)
        return self._checked(rankings, corpus)

    def cost(self, pilot: Pilot) -> Floats:
        texts, query = pilot.given.fixed.texts, pilot.queries[:1]
        some = texts[:_TIMED_IN_A_LIST]
        # The first query also pays for any index.
        first, later = (seconds_of(lambda: self._ranker.score_all(query, some)) for _ in range(2))
        seconds = (first + later * (len(pilot.queries) - 1)) * len(texts) / len(some)
        return np.array([seconds, seconds, 0])


class Fused:
    """Reciprocal rank fusion (Cormack, Clarke and Buettcher 2009) of each search's best `depth`."""

    def __init__(self, searches: Sequence[Searcher], depth: int) -> None:
        self._depth = depth
        self.name, self._searches = " with ".join(search.name for search in searches), searches
        self.is_incremental = any(search.is_incremental for search in searches)

    def rank(self, corpus: Corpus, queries: Sequence[str]) -> list[Ranking]:
        fused = []
        for lists in zip(*(search.rank(corpus, queries) for search in self._searches), strict=True):
            heads = [ranking.keys[: self._depth] for ranking in lists]
            points = [1 / (_FUSION_CONSTANT + 1 + np.arange(len(head))) for head in heads]
            keys, places = np.unique(np.concatenate(heads), return_inverse=True)
            fused.append(Ranking.of(keys, np.bincount(places, np.hstack(points)).astype(float)))
        return fused

    def cost(self, pilot: Pilot) -> Floats:
        return np.asarray(np.sum([search.cost(pilot) for search in self._searches], axis=0))


class Reranked(_Scoring):
    """A reranker orders the best `depth` results. The others follow, and have no scores."""

    def __init__(self, first: Searcher, reranker: Ranker, depth: int, clock: Clock) -> None:
        super().__init__(reranker, depth, clock)
        self.name, self._first = f"{first.name} and {reranker.name}", first
        self.is_incremental = first.is_incremental or reranker.profile.cacheable

    def rank(self, corpus: Corpus, queries: Sequence[str]) -> list[Ranking]:
        passages, rankings = corpus.whole(), []
        for query, first in zip(queries, self._first.rank(corpus, queries), strict=True):
            self._clock.check()
            keys, scores = first.keys.copy(), np.full(len(first.keys), np.nan)
            if rows := np.searchsorted(passages.keys, keys[: self._depth]).tolist():
                own = self._ranker.score_all([query], [passages.texts[row] for row in rows])[0]
                order = np.argsort(-own, kind="stable")
                keys[: len(rows)], scores[: len(rows)] = keys[order], own[order]
            rankings.append(Ranking(keys, scores))
        return self._checked(rankings, corpus)

    def cost(self, pilot: Pilot) -> Floats:
        each = _seconds_a_text(self._ranker, pilot.queries, pilot.changed or pilot.old.texts)
        seconds = each * min(self._depth, len(pilot.given.fixed))
        is_cached = self._ranker.profile.cacheable
        shares = [1, 0, len(pilot.changed) / len(pilot.new)] if is_cached else [1, 1, 0]
        return np.asarray(self._first.cost(pilot) + seconds * np.array(shares))


class Chunked:
    """A search of the documents' chunks, in which a document ranks as its best chunk."""

    def __init__(self, search: Searcher, pieces: Callable[[str], list[str]]) -> None:
        self.name, self._search, self._pieces = search.name, search, pieces
        self.is_incremental, self._cut_fixed = search.is_incremental, lru_cache(1)(self._cut)

    def _cut(self, documents: Passages) -> Passages:
        keys: list[int] = []
        texts: list[str] = []
        for key, text in zip(documents.keys.tolist(), documents.texts, strict=True):
            chunks = self._pieces(text)
            keys += range(key * _CHUNKS_A_DOCUMENT, key * _CHUNKS_A_DOCUMENT + len(chunks))
            texts += chunks
        return Passages(np.array(keys, np.intp), texts)

    def rank(self, corpus: Corpus, queries: Sequence[str]) -> list[Ranking]:
        chunks, rankings = Corpus(self._cut_fixed(corpus.fixed), self._cut(corpus.rewritten)), []
        for ranking in self._search.rank(chunks, queries):
            documents = Ranking(ranking.keys // _CHUNKS_A_DOCUMENT, ranking.scores, ranking.moments)
            _, firsts = np.unique(documents.keys, return_index=True)
            rankings.append(documents.only(np.sort(firsts)))
        return rankings

    def cost(self, pilot: Pilot) -> Floats:
        given = Corpus(self._cut_fixed(pilot.given.fixed))
        old, new = self._cut(pilot.old), self._cut(pilot.new)
        return self._search.cost(pilot._replace(given=given, old=old, new=new))


class Built:
    """The user's own stack, built anew for each corpus. It gives ranks, and no scores."""

    is_incremental = False

    def __init__(self, search: UserSearch, ids: Sequence[str], name: str, clock: Clock) -> None:
        self.name, self._search, self._ids, self._clock = name, search, ids, clock
        self._ranked = lru_cache(1)(self._rank)

    def rank(self, corpus: Corpus, queries: Sequence[str]) -> list[Ranking]:
        return self._ranked(corpus, tuple(queries))

    def _rank(self, corpus: Corpus, queries: Sequence[str]) -> list[Ranking]:
        self._clock.check()
        passages = corpus.whole()
        documents = dict(
            zip((self._ids[key] for key in passages.keys), passages.texts, strict=True)
        )
        found = self._search.places(documents, queries)
        return [Ranking(passages.keys[rows], np.full(len(rows), np.nan)) for rows in found]

    def cost(self, pilot: Pilot) -> Floats:
        """A user's index may refuse a tiny corpus, so this times the real one and keeps it."""
        return np.array([0, seconds_of(lambda: self.rank(pilot.given, pilot.queries)), 0])
