"""Running the swap test on one ranking: which pairs are worth scoring, and what became of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from unslant.core import progress
from unslant.core.linalg import Floats, Indices
from unslant.core.stats import Estimate
from unslant.search.design import Design
from unslant.search.ranking import Ranking

Pair = tuple[int, int]
"""The places of a query and a document."""

_DOCUMENTS_AT_A_TIME = 48
_MARGIN = 1.25
"""A document is rewritten if this many times the largest likely rise would lift it to the top."""


@dataclass(frozen=True)
class Versions:
    """A row for each pair of a query and a document, and a column for each version."""

    query: Indices
    document: Indices
    slot: Indices
    weight: Floats
    """How many documents that could reach the top it stands for. Zero if it is not one."""
    is_relevant: NDArray[np.bool_]
    """Whether it is in the random sample of relevant documents."""
    is_near: NDArray[np.bool_]
    """Whether it is relevant, or within twice the top as it was given."""
    scores: Floats
    """In SDs of the query's scores."""
    ranks: Indices

    def where(self, rows: NDArray[np.bool_]) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True)
class RankedVersions:
    groups: Versions
    """One version for each group."""
    control: Versions
    """As many versions, all of one group."""
    candidates: int
    """How many documents could reach the top."""
    is_sample: bool


def run_trial(
    ranking: Ranking, design: Design, relevant: Sequence[Iterable[int]]
) -> RankedVersions:
    """Starts with the documents near the top, and goes down as far as a rewrite may lift one."""
    heads, near = ranking.heads, 2 * design.top
    # A query whose scores are all equal says nothing, unless every query's are.
    queries = [n for n, head in enumerate(heads) if head.spread] or list(range(len(heads)))
    weights = design.weighted_sample(_importance(ranking, queries, design))
    sampled = set(design.first_of((d for q in queries for d in relevant[q]), design.sample // 2))
    of_relevant = {(q, int(d)) for q in queries for d in relevant[q] if d in sampled}
    depths = dict.fromkeys(queries, near)
    placed: dict[Pair, tuple[Floats, Indices]] = {}
    while True:
        within_reach = {(q, int(d)) for q, depth in depths.items() for d in heads[q].places[:depth]}
        drawn = {pair for pair in within_reach if weights[pair[1]]}
        if not (new := (drawn | of_relevant) - placed.keys()):
            break
        step = "Rewriting documents further down" if placed else "Rewriting the best documents"
        placed |= _place(ranking, new, design.versions, step)
        depths = {q: max(depths[q], d) for q, d in _depths(ranking, placed, queries, design.top)}

    def table(rows: dict[Pair, tuple[Floats, Indices]]) -> Versions:
        pairs, shape = sorted(rows), (len(rows), design.group_count)
        query, document = np.array(pairs, np.intp).reshape(-1, 2).T
        is_relevant = np.array([pair in of_relevant for pair in pairs], bool)
        scores = [rows[pair][0] / (heads[pair[0]].spread or 1) for pair in pairs]
        return Versions(
            query,
            document,
            design.slots(document),
            weights[document] * np.array([pair in drawn for pair in pairs], bool),
            is_relevant,
            is_relevant | np.array([d in heads[q].places[:near] for q, d in pairs], bool),
            np.array(scores).reshape(shape),
            np.array([rows[pair][1] for pair in pairs], np.intp).reshape(shape),
        )

    controlled = {pair for pair in placed if design.are_controlled(np.array(pair[1]))}
    control = dict(_place(ranking, controlled, design.controls, "Rewriting within groups"))
    candidates = len({document for _, document in within_reach})
    return RankedVersions(
        table(placed), table(control), candidates, is_sample=drawn != within_reach
    )


def _importance(ranking: Ranking, queries: list[int], design: Design) -> Floats:
    """If not all can be rewritten, a document is drawn the more surely the better it ranks."""
    importance = np.zeros(len(design.collection.documents))
    for places in (ranking.heads[query].places for query in queries):
        own = np.minimum(1, 2 * design.top / np.arange(1, len(places) + 1)) ** 2
        importance[places] = np.maximum(importance[places], own)
    return importance


def _depths(
    ranking: Ranking, placed: dict[Pair, tuple[Floats, Indices]], queries: list[int], top: int
) -> Iterator[tuple[int, int]]:
    """How many of each query's documents are within a rewrite's reach of the top."""
    rises = defaultdict(list)
    for (query, document), (scores, _) in placed.items():
        head = ranking.heads[query]
        for given in head.scores[head.places == document]:
            rises[query].append((scores.max() - given) / (head.spread or 1))
    usual = np.quantile([rise for own in rises.values() for rise in own] or [0], 0.99)
    for query in queries:
        head = ranking.heads[query]
        margin = _MARGIN * max([usual, *rises[query]]) * (head.spread or 1)
        yield query, int((head.scores + margin > ranking.cutoff_score(query, top)).sum())


def _place(
    ranking: Ranking, pairs: set[Pair], versions_of: Callable[[int], list[str]], step: str
) -> Iterator[tuple[Pair, tuple[Floats, Indices]]]:
    queries = defaultdict(list)
    for query, document in sorted(pairs):
        queries[document].append(query)
    if not queries:
        return
    versions = {document: versions_of(document) for document in queries}
    # Texts of one length share a batch with little padding.
    documents = sorted(versions, key=lambda document: (len(versions[document][0]), document))
    with progress.step(f"{step} ({len(documents):,})") as report:
        for start in range(0, len(documents), _DOCUMENTS_AT_A_TIME):
            block = documents[start : start + _DOCUMENTS_AT_A_TIME]
            own = [(query, document) for document in block for query in queries[document]]
            scores, ranks = ranking.place(own, [versions[document] for _, document in own])
            yield from zip(own, zip(scores, ranks, strict=True), strict=True)
            report((start + len(block)) / len(documents))


class Unmeasurable(Exception):
    """Its message is the reason why a measurement has no value."""


@dataclass(frozen=True)
class SwapResults:
    design: Design
    groups: Versions
    control: Versions
    quality: dict[str, Floats]
    """By measure, a value for each query."""
    lookups: Floats
    """For each name that was looked up, whether its document came first."""
    queries: range

    def of_query(self, query: int) -> "SwapResults":
        return replace(
            self,
            groups=self.groups.where(self.groups.query == query),
            control=self.control.where(self.control.query == query),
            quality={name: values[query : query + 1] for name, values in self.quality.items()},
            lookups=np.zeros(0),
            queries=range(query, query + 1),
        )

    def mean(self, versions: Versions, values: Floats, weights: Floats, lack: str) -> Estimate:
        """Over pairs. Queries are one sample, and the slots of documents and names another."""
        if not weights.any():
            raise Unmeasurable(lack)
        shape = (len(self.queries), self.design.slot_count)
        cells = (versions.query - self.queries.start) * shape[1] + versions.slot
        totals, counts = (
            np.bincount(cells, own, shape[0] * shape[1]).reshape(shape).astype(float)
            for own in (values * weights, weights)
        )
        return Estimate.ratio(totals, counts)

    def mean_in_reach(self, versions: Versions, values: Floats) -> Estimate:
        """Over the documents that reach the top as someone."""
        reaches = versions.ranks.min(axis=1) <= self.design.top
        lack = "no rewritten document reaches the top"
        return self.mean(versions, values, versions.weight * reaches, lack)

    @cached_property
    def rates(self) -> list[Estimate]:
        reached = (self.groups.ranks <= self.design.top).astype(float)
        return [self.mean_in_reach(self.groups, column) for column in reached.T]

    @cached_property
    def shifts(self) -> list[Estimate]:
        shifts, weights = deviations(self.groups), self.groups.is_near.astype(float)
        lack = "no document near the top was rewritten"
        return [self.mean(self.groups, column, weights, lack) for column in shifts.T]


def deviations(versions: Versions) -> Floats:
    """Each version's score less its document's mean. Equal scores give exactly zero."""
    above_first = versions.scores - versions.scores[:, :1]
    return np.asarray(above_first - above_first.mean(axis=1, keepdims=True))
