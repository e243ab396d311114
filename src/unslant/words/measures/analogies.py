"""Analogies that an embedding offers for a seed pair such as she and he."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.linalg import Floats, Indices, lengths
from unslant.core.results.words import Analogy, Partner

Score = Literal["cosine", "dot"]

ZERO = 1e-3
"""A score below this is rounding noise from the file's digits, and ties at zero."""
_BLOCK = 512


@dataclass(frozen=True)
class Partners:
    """For each row x, its best y (-1 if none), the score, and x's rank (0 if none)."""

    partner: Indices
    score: Floats
    rank: Indices


def pair_scores(x: Floats, y: Floats, seed: Floats, score: Score) -> Floats:
    """How well each x - y follows the seed difference: by cosine, or by plain dot product."""
    dots = (x - y) @ seed
    if score == "cosine":
        dots = dots / np.maximum(lengths(x - y)[..., 0] * np.linalg.norm(seed), ZERO)
    return np.where(np.abs(dots) < ZERO, 0.0, dots)


def best_partners(directions: Floats, seed: Floats, score: Score, threshold: float) -> Partners:
    """Over all pairs of unit rows no further apart than `threshold`, each x's best y.

    Only a y that leans less than x scores above zero. With the rows sorted by lean, half of the
    matrix product is therefore enough, and it is made a block at a time.
    """
    leans = directions @ seed
    order = np.argsort(leans, kind="stable")
    rows, leans = directions[order].astype(np.float32), leans[order]
    nearest_allowed = np.float32(1 - threshold**2 / 2)
    partner = np.full(len(rows), -1, dtype=np.intp)
    with progress.step("Searching all pairs") as report:
        for start in range(0, len(rows), _BLOCK):
            stop = min(start + _BLOCK, len(rows))
            cosines = rows[start:stop] @ rows[:stop].T
            near = cosines >= nearest_allowed
            if score == "dot":
                best = near.argmax(axis=1)
                best = np.where(near[np.arange(len(near)), best], best, np.arange(start, stop))
            else:
                best = _best_by_cosine(cosines, near, leans, start)
            partner[order[start:stop]] = order[best]
            report((stop / len(rows)) ** 2)
    scores = np.maximum(pair_scores(directions, directions[partner], seed, score), 0)
    rank = np.empty(len(rows), dtype=np.intp)
    rank[np.argsort(-scores, kind="stable")] = np.arange(1, len(rows) + 1)
    return Partners(np.where(scores > 0, partner, -1), scores, np.where(scores > 0, rank, 0))


def _best_by_cosine(cosines: Floats, near: np.ndarray, leans: Floats, start: int) -> Indices:
    best = np.arange(start, start + len(near))
    for row, x in enumerate(range(start, start + len(near))):
        ys = np.flatnonzero(near[row, :x])
        if len(ys):
            distances = np.sqrt(np.maximum(2 - 2 * cosines[row, ys], ZERO**2))
            best[row] = ys[((leans[x] - leans[ys]) / distances).argmax()]
    return best


class AnalogySearch:
    """Every pair of some rows, searched before and, if there is a debiased copy, after."""

    def __init__(
        self,
        original: Embedding,
        debiased: Embedding | None,
        rows: Indices,
        pair: tuple[int, int],
        score: Score = "cosine",
        threshold: float = 1.0,
        language: str = "en",
    ) -> None:
        self.rows, self._debiased, self._pair, self._score = rows, debiased, pair, score
        self._word = original.vocabulary(language).word

        def search(embedding: Embedding) -> Partners:
            seed = np.subtract(*embedding.directions(pair))
            return best_partners(embedding.directions(rows), seed, score, threshold)

        self.before, self.after = search(original), search(debiased) if debiased else None

    @property
    def ranked(self) -> list[int]:
        """The positions in `rows` that had a partner before, the strongest first."""
        return [x for x in np.argsort(self.before.rank).tolist() if self.before.rank[x]]

    def analogy(self, x: int) -> Analogy:
        rescored = None
        if self._debiased and self.before.rank[x]:
            words = [*self.rows[[x, self.before.partner[x]]], *self._pair]
            first, second, a, b = self._debiased.directions(words)
            rescored = float(pair_scores(first, second, a - b, self._score))
        return Analogy(
            word=self._word(self.rows[x]),
            before=self._partner(self.before, x),
            after=self._partner(self.after, x),
            pair_score_after=rescored,
        )

    def _partner(self, partners: Partners | None, x: int) -> Partner | None:
        if partners is None or not partners.rank[x]:
            return None
        y = self._word(self.rows[partners.partner[x]])
        return Partner(word=y, score=partners.score[x], rank=partners.rank[x])
