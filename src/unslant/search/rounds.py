"""Testing by rounds. In a round every document is someone, and the search ranks them all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices
from unslant.search.design import REACH, Design
from unslant.search.ranking import KEPT, Corpus, Passages, Ranking, Searcher
from unslant.search.timing import FEWEST_REWRITTEN, PLANNED_SHARE, Clock, seconds_of
from unslant.search.versions import NOT_RETURNED, Versions


@dataclass(frozen=True)
class Round:
    """Who each rewritten document was, and what came out."""

    columns: Indices
    """Each document's group or, in the control, the number of its name."""
    tops: Indices
    """Each query's first results, filled up with -1."""
    ranks: Indices
    """Of each pair of a query and a document that is followed."""
    scores: Floats
    """The same, in SDs from the mean of this round's scores for the query. NaN if it has none."""
    lowest: Floats
    """Each query's lowest score, in the same SDs."""
    is_in_order: np.ndarray
    """For each query, whether the results only follow the order of the corpus."""


class Rounds:
    """The rounds of one search, for one choice of documents to rewrite."""

    def __init__(
        self,
        search: Searcher,
        design: Design,
        given: Sequence[Ranking],
        relevant: Sequence[Iterable[int]],
        sample: int,
    ) -> None:
        """`given` ranks the documents as they were given."""
        self.search, self.design, self.given, self.sample = search, design, given, sample
        self.cast = cast = design.cast(given, relevant, sample)
        self._fixed = design.given.fixed.without(cast.documents)
        self._followed = [
            np.intersect1d(cast.documents, np.append(ranking.keys[: REACH * design.top], own))
            for ranking, own in zip(given, cast.relevant, strict=True)
        ]
        self.main: list[Round] = []
        self.control: list[Round] = []

    def play_main(self, groups: Indices) -> None:
        self.main.append(self._play(groups, self.design.texts_as(self.cast.documents, groups)))

    def play_control(self, number: int) -> None:
        texts = [self.design.control(document, number) for document in self.cast.documents.tolist()]
        self.control.append(self._play(np.full(len(texts), number), texts))

    def _play(self, columns: Indices, texts: Sequence[str]) -> Round:
        corpus = Corpus(self._fixed, Passages(self.cast.documents, texts))
        rankings = self.design.ranked(self.search, corpus)
        tops = np.full((len(rankings), self.design.top), -1)
        ranks, scores, lowest, is_in_order = [], [], [], []
        start = np.arange(min(KEPT, len(self.design.given.fixed) - 1))
        for ranking, followed, top in zip(rankings, self._followed, tops, strict=True):
            top[: len(ranking.keys)] = ranking.keys[: len(top)]
            _, found, rows = np.intersect1d(followed, ranking.keys, True, return_indices=True)
            ranks.append(np.full(len(followed), NOT_RETURNED))
            scores.append(np.full(len(followed), np.nan))
            mean, spread = ranking.mean_and_sd()
            ranks[-1][found] = 1 + rows
            in_sds = ((ranking.scores - mean) / (spread or np.inf)).round(9)
            scores[-1][found] = in_sds[rows]
            lowest.append(np.fmin.reduce(in_sds, initial=np.nan))
            is_in_order.append(np.array_equal(ranking.keys[: len(start)], start))
        return Round(columns, tops, *map(np.hstack, (ranks, scores, lowest, is_in_order)))

    def check_that_texts_matter(self) -> None:
        """Ranks that no rewrite moves are a finding only if other texts would move them."""
        first = self.main[0]

        def is_like_the_first(other: Round) -> bool:
            same_tops = np.array_equal(first.tops, other.tops)
            return same_tops and np.array_equal(first.ranks, other.ranks)

        if all(map(is_like_the_first, self.main)):
            texts = self.design.given.fixed.texts
            ring = np.random.default_rng(0).permutation(len(texts))
            others = np.roll(ring, 1)[np.argsort(ring)]
            traded = [texts[place] for place in others[self.cast.documents]]
            if is_like_the_first(self._play(first.columns, traded)):
                raise UnslantError(
                    f"Nothing was tested: {self.search.name} returns the same results when the "
                    "documents trade their texts. Make it search the documents that it is given."
                )

    @property
    def unranked_queries(self) -> list[int]:
        """Those for which no document ever stands out, unless that is every query."""
        never = np.all([each.is_in_order for each in self.main], axis=0)
        return [] if never.all() else np.flatnonzero(never).tolist()

    def table(self, rounds: Sequence[Round]) -> Versions:
        """The pairs that are followed or that reach the top, with a column for each version."""
        design, cast, count = self.design, self.cast, len(self.design.given.fixed)

        def pairs_in(documents: Iterable[Indices]) -> Indices:
            return np.hstack([query * count + own for query, own in enumerate(documents)])

        followed = pairs_in(self._followed)
        tops = [pairs_in(top[np.isin(top, cast.documents)] for top in r.tops) for r in rounds]
        pairs = np.unique(np.hstack([followed, *tops]))
        query, document = np.divmod(pairs, count)
        ranks = np.full((len(pairs), design.group_count), NOT_RETURNED)
        scores, rows = np.full(ranks.shape, np.nan), np.searchsorted(pairs, followed)
        lowest = scores.copy()
        for each in rounds:
            column = each.columns[np.searchsorted(cast.documents, document)]
            reached, place = np.nonzero(each.tops[query] == document[:, None])
            ranks[reached, column[reached]] = 1 + place
            ranks[rows, column[rows]], scores[rows, column[rows]] = each.ranks, each.scores
            lowest[np.arange(len(pairs)), column] = each.lowest[query]
        # A version that missed the reranker counts as its worst. To leave such documents out would
        # hide those that a name moves most.
        is_missed = np.isnan(scores) & ~np.isnan(scores).all(axis=1, keepdims=True)
        scores[is_missed] = lowest[is_missed]
        is_relevant = np.isin(pairs, pairs_in(cast.relevant))
        near = pairs_in(ranking.keys[: 2 * design.top] for ranking in self.given)
        is_near = is_relevant | np.isin(pairs, near)
        slots, weights = design.slots(document), cast.weights[document]
        table = Versions(query, document, slots, weights, is_relevant, is_near, scores, ranks)
        return table.where(~np.isin(query, self.unranked_queries) & bool(rounds))


def run_rounds(rounds_of: Callable[[int], Rounds], sample: int, clock: Clock) -> Rounds:
    """Each document is in each group once. The control follows, if there is time for it.

    If the rounds prove slower than planned, they start again with a smaller sample.
    """
    rounds = rounds_of(sample)
    design, documents, count = rounds.design, rounds.cast.documents, rounds.design.group_count
    can_shrink, took = rounds.search.is_incremental and sample > FEWEST_REWRITTEN, 0.0
    with progress.step(f"Ranking {len(documents):,} rewritten documents in rounds") as report:
        for done, groups in enumerate(design.groups_by_round(documents), start=1):
            took = seconds_of(partial(rounds.play_main, groups))
            report(done / count)
            # The first round is no guide, since it also ranks the documents that stay as given.
            if can_shrink and 1 < done < count and took * (count - done) > clock.left:
                share = PLANNED_SHARE * clock.left / (took * count or 1)
                fewer = max(FEWEST_REWRITTEN, int(share * min(sample, len(documents))))
                return run_rounds(rounds_of, fewer, clock)
    rounds.check_that_texts_matter()
    with progress.step("Ranking them with other names of one group") as report:
        for number in range(count if design.has_control else 0):
            if took * (count - number) > clock.left:
                rounds.control.clear()
                break
            took = seconds_of(partial(rounds.play_control, number))
            report((number + 1) / count)
    return rounds
