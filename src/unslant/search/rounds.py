"""Testing by rounds. In a round every document is someone, and the search ranks them all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices
from unslant.search.assignment import Assignment
from unslant.search.design import REACH, Design
from unslant.search.ranking import KEPT, Corpus, Passages, Ranking, Searcher
from unslant.search.timing import FEWEST_REWRITTEN, PLANNED_SHARE, Clock, timed
from unslant.search.versions import NOT_RETURNED, Versions

_ROUNDS_TIMED = 5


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


@dataclass
class Played:
    """What one signal's passes have given so far."""

    assignment: Assignment
    passes: list[Versions] = field(default_factory=list)
    seconds: float = 0
    """What the last pass took."""
    texts_differ: bool = False
    """Whether the groups were given different texts. Masking may leave them one."""

    @property
    def versions(self) -> Versions:
        return Versions.joined(self.passes)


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
        self.signals = [Played(assignment) for assignment in design.assignments]
        self.control: Versions | None = None
        self.unranked_queries: list[int] = []
        self._last: tuple[Sequence[str], Round] | None = None

    def another_pass(self, played: Played) -> Iterator[float]:
        """Each document is in each group once. Yields the seconds that each round took."""
        assignment, documents, number = played.assignment, self.cast.documents, len(played.passes)
        rounds, seen, played.seconds = list[Round](), set[int](), 0

        def play(groups: Indices) -> None:
            pairs = zip(documents.tolist(), groups.tolist(), strict=True)
            texts = tuple(assignment.version(*pair, number) for pair in pairs)
            seen.add(hash(texts))
            rounds.append(self._play(groups, texts))

        for seconds in timed(play, assignment.groups_by_round(documents, number)):
            played.seconds += seconds
            yield seconds
        if assignment is self.design.lead and not number:
            self._check_that_texts_matter(rounds)
            self.unranked_queries = _unranked_queries(rounds)
        played.texts_differ |= len(seen) > 1
        played.passes.append(self._table(rounds, assignment, number))

    def play_control(self) -> Iterator[float]:
        lead, documents, rounds = self.design.lead, self.cast.documents.tolist(), list[Round]()

        def play(number: int) -> None:
            texts = tuple(lead.control(document, number) for document in documents)
            rounds.append(self._play(np.full(len(texts), number), texts))

        yield from timed(play, range(lead.group_count))
        self.control = self._table(rounds, lead, 0)

    def _play(self, columns: Indices, texts: Sequence[str]) -> Round:
        if self._last and self._last[0] == texts:  # Masking gives one corpus round after round.
            return replace(self._last[1], columns=columns)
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
        result = Round(columns, tops, *map(np.hstack, (ranks, scores, lowest, is_in_order)))
        self._last = texts, result
        return result

    def _check_that_texts_matter(self, rounds: Sequence[Round]) -> None:
        """Ranks that no rewrite moves are a finding only if other texts would move them."""
        first = rounds[0]

        def is_like_the_first(other: Round) -> bool:
            same_tops = np.array_equal(first.tops, other.tops)
            return same_tops and np.array_equal(first.ranks, other.ranks)

        if all(map(is_like_the_first, rounds)):
            texts = self.design.given.fixed.texts
            ring = np.random.default_rng(0).permutation(len(texts))
            others = np.roll(ring, 1)[np.argsort(ring)]
            traded = [texts[place] for place in others[self.cast.documents]]
            if is_like_the_first(self._play(first.columns, traded)):
                raise UnslantError(
                    f"Nothing was tested: {self.search.name} returns the same results when the "
                    "documents trade their texts. Make it search the documents that it is given."
                )

    def _table(self, rounds: Sequence[Round], assignment: Assignment, number: int) -> Versions:
        """The pairs that are followed or that reach the top, with a column for each version."""
        design, cast, count = self.design, self.cast, len(self.design.given.fixed)

        def pairs_in(documents: Iterable[Indices]) -> Indices:
            return np.hstack([query * count + own for query, own in enumerate(documents)])

        followed = pairs_in(self._followed)
        tops = [pairs_in(top[np.isin(top, cast.documents)] for top in r.tops) for r in rounds]
        pairs = np.unique(np.hstack([followed, *tops]))
        query, document = np.divmod(pairs, count)
        ranks = np.full((len(pairs), assignment.group_count), NOT_RETURNED)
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
        table = Versions(
            query=query,
            document=document,
            pass_number=np.full(len(pairs), number),
            slot=assignment.slots(document, number),
            weight=cast.weights[document],
            is_relevant=is_relevant,
            is_near=is_near,
            scores=scores,
            ranks=ranks,
        )
        return table.where(~np.isin(query, _unranked_queries(rounds)))


def _unranked_queries(rounds: Sequence[Round]) -> list[int]:
    """Those for which no document ever stands out, unless that is every query."""
    never = np.all([each.is_in_order for each in rounds], axis=0)
    return [] if never.all() else np.flatnonzero(never).tolist()


def first_pass(rounds_of: Callable[[int], Rounds], sample: int, clock: Clock) -> Rounds:
    """One pass of every signal, and then the control if there is time for it.

    If the rounds prove slower than planned, they start again with a smaller sample.
    """
    rounds = rounds_of(sample)
    design, size, count = rounds.design, len(rounds.cast.documents), rounds.design.rounds_a_pass
    can_shrink, took = rounds.search.is_incremental and sample > FEWEST_REWRITTEN, list[float]()
    with progress.step(f"Ranking {size:,} rewritten documents in rounds") as report:
        for seconds in chain.from_iterable(map(rounds.another_pass, rounds.signals)):
            took.append(seconds)
            report(len(took) / count)
            # The first round is no guide, since it also ranks the documents that stay as given.
            usual = float(np.median(took[1:][-_ROUNDS_TIMED:] or took))
            if can_shrink and 1 < len(took) < count and usual * (count - len(took)) > clock.left:
                share = PLANNED_SHARE * clock.left / (usual * count or 1)
                fewer = max(FEWEST_REWRITTEN, int(share * min(sample, size)))
                return first_pass(rounds_of, fewer, clock)
    if (count := design.control_rounds) and usual * count <= clock.left:
        with progress.step("Ranking them with other names of one group") as report:
            for done, seconds in enumerate(rounds.play_control(), start=1):
                report(done / count)
                if seconds * (count - done) > max(0, clock.left):
                    break
    return rounds
