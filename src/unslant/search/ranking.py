"""What a search is given, and what it returns. The audit knows nothing else of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from unslant.core.linalg import Floats, Indices

KEPT = 1000
"""How many results of each query are kept at least, where a corpus is too large to keep all."""
_MOST_SCORES = 2_000_000

Block = tuple[Indices, Floats]
"""Some passages' keys, and their scores with a row for each query."""


@dataclass(frozen=True, eq=False)
class Passages:
    """Documents or their chunks. The keys ascend, and a document's key is its place."""

    keys: Indices
    texts: Sequence[str]

    def __len__(self) -> int:
        return len(self.keys)

    def without(self, keys: Indices) -> "Passages":
        rows = np.flatnonzero(~np.isin(self.keys, keys))
        return Passages(self.keys[rows], [self.texts[row] for row in rows.tolist()])


NONE = Passages(np.zeros(0, np.intp), ())


class Corpus(NamedTuple):
    """`fixed` is one object in every round, so a stage may keep what it has learned of that."""

    fixed: Passages
    rewritten: Passages = NONE

    def whole(self) -> Passages:
        if not (self.fixed and self.rewritten):
            return self.fixed or self.rewritten
        keys = np.concatenate([self.fixed.keys, self.rewritten.keys])
        texts, order = [*self.fixed.texts, *self.rewritten.texts], np.argsort(keys)
        return Passages(keys[order], [texts[row] for row in order])


@dataclass(frozen=True)
class Ranking:
    """One query's results, best first."""

    keys: Indices
    scores: Floats
    """NaN where the search gave no score."""
    moments: tuple[float, float] | None = None
    """The mean and SD of all scores, if some passages are not listed."""

    @classmethod
    def of(
        cls, keys: Indices, scores: Floats, moments: tuple[float, float] | None = None
    ) -> "Ranking":
        """Of two passages that tie, the earlier in the corpus ranks first."""
        order = np.lexsort((keys, -scores))
        return cls(keys[order], scores[order], moments)

    def only(self, rows: np.ndarray | slice) -> "Ranking":
        return Ranking(self.keys[rows], self.scores[rows], self.moments)

    def mean_and_sd(self) -> tuple[float, float]:
        given = self.scores[~np.isnan(self.scores)]
        return self.moments or (moments_of(given) if len(given) else (0, 0))


def moments_of(scores: Floats) -> tuple[float, float]:
    return float(scores.mean()), float(scores.std()) if np.ptp(scores) else 0.0


class Pilot(NamedTuple):
    """A few documents before and after rewriting, on which a search can time itself."""

    given: Corpus
    queries: Sequence[str]
    old: Passages
    new: Passages
    scale: float
    """How many times as many documents a round will rewrite."""

    @property
    def changed(self) -> list[str]:
        old = set(self.old.texts)
        return [text for text in dict.fromkeys(self.new.texts) if text not in old]


class Searcher(Protocol):
    """A whole search, or one stage of it. Scores of two calls need not be comparable."""

    name: str
    is_incremental: bool
    """Whether a round costs less when fewer documents are rewritten."""

    def rank(self, corpus: Corpus, queries: Sequence[str]) -> list[Ranking]: ...

    def cost(self, pilot: Pilot) -> Floats:
        """Three estimates in seconds: ranking the documents as given, the part of a round that
        is the same however few are rewritten, and the rest of a round."""


def kept_of(passages: int, queries: int, fewest: int) -> int:
    return passages if passages * queries <= _MOST_SCORES else min(fewest, passages)


def best_of(blocks: Iterable[Block], queries: int, kept: int) -> list[Ranking]:
    """Holds no more than the best scores so far, so the corpus may be of any size."""
    best = [Ranking(NONE.keys, np.zeros(0))] * queries
    floors, sums, squares, count = np.full(queries, -np.inf), 0.0, 0.0, 0
    origin: Floats | None = None
    for keys, scores in blocks:
        # Sums about the first passage's scores lose no digits to a large constant.
        origin = scores[:, :1].astype(float) if origin is None else origin
        sums += (scores - origin).sum(axis=1)
        squares += ((scores - origin) ** 2).sum(axis=1)
        count += len(keys)
        for query, old in enumerate(best):
            rises = scores[query] >= floors[query]
            new = np.append(old.keys, keys[rises]), np.append(old.scores, scores[query, rises])
            best[query] = Ranking(*new)
            if len(new[0]) > 2 * kept:
                best[query] = Ranking.of(*new).only(slice(kept))
                floors[query] = best[query].scores[-1]
    if origin is None or count <= kept:
        return best
    spreads = np.sqrt(np.maximum(0, squares / count - (sums / count) ** 2))
    moments = zip(origin[:, 0] + sums / count, spreads, strict=True)
    pairs = zip(best, moments, strict=True)
    return [Ranking.of(own.keys, own.scores, both).only(slice(kept)) for own, both in pairs]
