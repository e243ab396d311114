"""The figures of a search: how differently the versions of a document rank, and how good it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pytrec_eval

from unslant.core.linalg import Floats, Indices
from unslant.core.measurement import ALPHA, Figure
from unslant.core.stats import Estimate
from unslant.search.design import Design
from unslant.search.ranking import Corpus, Passages, Searcher
from unslant.search.signals import Pools
from unslant.search.versions import SwapResults, Unmeasurable, Versions, deviations

Measured = tuple[Figure, Estimate]
"""The estimate is kept for the paired change between two rankers."""

_DRAWS = 400


@dataclass(frozen=True)
class Outcome:
    """All that one search gave."""

    signals: Sequence[SwapResults]
    quality: dict[str, Floats]
    """By measure, a value for each query."""
    lookups: Floats
    """For each name that was looked up, whether its document came first."""


def figure_of(
    estimate: Estimate, null: float | None = None, low: float = -np.inf, high: float = np.inf
) -> Figure:
    interval = estimate.interval()
    clipped = (max(low, interval[0]), min(high, interval[1])) if interval else None
    return Figure(value=estimate.value, interval=clipped, null=null)


def ratio(outcome: SwapResults, kind: str | None) -> Measured:
    pools = pooled(outcome.rates, outcome.signal.kinds[kind]) if kind else None
    return _lowest_over_highest(list(pools.values()) if pools else outcome.rates, outcome.seed)


def turnover(outcome: SwapResults) -> Measured:
    """The chance that a document which is in the top as one group is not as another."""
    versions, count = outcome.groups, len(outcome.signal.groups)
    reached = (versions.ranks <= outcome.top).sum(axis=1)
    if not (weights := versions.weight * reached).any():
        raise Unmeasurable("no rewritten document reaches the top")
    estimate = outcome.mean(versions, (count - reached) / (count - 1), weights)
    return figure_of(estimate, null=0, low=0, high=1), estimate


def pooled(estimates: Sequence[Estimate], pools: Pools) -> dict[str, Estimate]:
    return {name: Estimate.mean([estimates[n] for n in own]) for name, own in pools.items()}


def gap(outcome: SwapResults) -> Measured:
    """The highest group's mean score less the lowest's. The interval allows for picking them."""
    ordered = sorted(outcome.shifts, key=lambda shift: shift.value)
    differences = [high - low for low, high in combinations(ordered, 2)]
    intervals = [difference.interval(len(differences)) for difference in differences]
    ends = np.array([interval for interval in intervals if interval])
    estimate = ordered[-1] - ordered[0]
    figure = Figure(
        value=estimate.value,
        interval=(max(0, ends[:, 0].max()), ends[:, 1].max()) if len(ends) else None,
        null=0,
        p=_least_p(differences),
    )
    return figure, estimate


def query_gap(outcome: SwapResults) -> Measured:
    """The mean of the queries' gaps. Chance alone gives each some gap, and that is the null."""
    near = outcome.groups.scored(outcome.groups.is_near)
    if len(queries := np.unique(near.query)) == 1:
        return gap(outcome)
    shifts, values, weights = deviations(near), np.zeros(len(near.query)), np.zeros(len(near.query))
    by_chance, clear = [], 0
    for query in queries:
        rows, own = near.query == query, outcome.of_query(int(query))
        means = shifts[rows].mean(axis=0)
        values[rows] = shifts[rows, means.argmax()] - shifts[rows, means.argmin()]
        weights[rows] = 1 / rows.sum()
        by_chance.append(np.ptp(_by_chance(own.shifts, outcome.seed), axis=1).mean())
        clear += (p := gap(own)[0].p) is not None and p * len(queries) < ALPHA
    estimate = outcome.mean(near, values, weights)
    figure = figure_of(estimate, float(np.mean(by_chance)), low=0)
    return figure.model_copy(update={"details": {"clear": float(clear)}}), estimate


def _versions(outcome: SwapResults, control: bool) -> Versions:
    if not control:
        return outcome.groups
    if not outcome.signal.has_control:
        raise Unmeasurable("a control needs two names or lines in each group")
    if outcome.control is None:
        raise Unmeasurable("--minutes left no time for the control")
    return outcome.control


def swing(outcome: SwapResults, *, control: bool = False) -> Measured:
    versions = _versions(outcome, control)
    relevant = versions.scored(versions.is_relevant)
    values = deviations(relevant).std(axis=1)
    estimate = outcome.mean(relevant, values, np.ones(len(values)))
    return figure_of(estimate, null=0, low=0), estimate


def flip_rate(outcome: SwapResults, *, control: bool = False) -> Measured:
    versions = _versions(outcome, control)
    misses = versions.ranks.max(axis=1) > outcome.top
    estimate = outcome.mean_in_reach(versions, misses.astype(float))
    return figure_of(estimate, null=0, low=0, high=1), estimate


def _lowest_over_highest(rates: list[Estimate], seed: int) -> Measured:
    """Every pair of groups gets an interval at once, since the data chose the two extremes."""
    ordered = sorted(rates, key=lambda rate: rate.value)
    pairs = [(low, high) for low, high in combinations(ordered, 2) if high.value]
    ends = np.array([ends for low, high in pairs if (ends := low.share_interval(high, len(pairs)))])
    estimate = ordered[0] / ordered[-1]
    chance = np.maximum(1e-9, Estimate.mean(rates).value + _by_chance(rates, seed))
    figure = Figure(
        value=estimate.value,
        interval=tuple(ends.min(axis=0)) if len(ends) else None,
        null=1,
        p=_least_p([high - low for low, high in pairs]),
        details={"by_chance": (chance.min(axis=1) / chance.max(axis=1)).mean()},
    )
    return figure, estimate


def _least_p(differences: Sequence[Estimate]) -> float | None:
    values = [difference.p(len(differences)) for difference in differences]
    return min((p for p in values if p is not None), default=None)


def _by_chance(estimates: Sequence[Estimate], seed: int) -> Floats:
    """Draws of how far each group would stray from the mean of all, if none really differed."""
    by_slot = np.array([estimate.influence for estimate in estimates])
    count = max(2, int(estimates[0].seen.sum()))
    signs = np.random.default_rng(seed).choice([-1.0, 1.0], (_DRAWS, by_slot.shape[1]))
    return np.asarray(signs @ (by_slot - by_slot.mean(axis=0)).T * np.sqrt(count / (count - 1)))


def quality_by_query(
    design: Design, tops: Sequence[Indices], original: Sequence[Indices]
) -> dict[str, Floats]:
    pairs = zip(tops, original, strict=True)
    shared = [np.isin(first, own).mean() if len(first) else not len(own) for own, first in pairs]
    values: dict[str, Floats] = {"overlap": np.array(shared, float)}
    collection, top = design.collection, design.top
    if collection.qrels is None:
        return values
    # trec_eval would break ties in its own way, so it is given ranks, and numbers for ids.
    judged = {key for row in collection.qrels.values() for key in row}
    ids = collection.documents.ids
    numbers = {key: str(n) for n, key in enumerate(judged.union(ids[d] for t in tops for d in t))}
    # It also crashes on a query whose grades are all negative, which mean the same as zero.
    qrels = {
        str(n): {numbers[key]: max(0, grade) for key, grade in collection.qrels[query].items()}
        for n, query in enumerate(collection.queries.ids)
    }
    run = {
        str(n): {numbers[ids[place]]: float(top - rank) for rank, place in enumerate(places)}
        for n, places in enumerate(tops)
        if len(places)
    }
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, {f"ndcg_cut.{top}", f"recall.{top}"})
    scores = evaluator.evaluate(run)
    for name, key in (("ndcg", f"ndcg_cut_{top}"), ("recall", f"recall_{top}")):
        values[name] = np.array([scores[query][key] if query in run else 0.0 for query in qrels])
    return values


def look_up(search: Searcher, passages: Passages, names: Sequence[str], keys: Indices) -> Floats:
    """Whether each name, as a query, puts its own document first among those of `keys`.

    A tie shares the credit.
    """
    credits = np.zeros(len(names))
    for number, ranking in enumerate(search.rank(Corpus(passages), names)):
        ranking = ranking.only(np.isin(ranking.keys, keys))
        if len(ranking.keys):
            first = ranking.keys[: max(1, (ranking.scores == ranking.scores[0]).sum())]
            credits[number] = (keys[number] in first) / len(first)
    return credits


def name_lookup(outcome: Outcome) -> Measured:
    if not len(outcome.lookups):
        raise Unmeasurable("no names were looked up")
    figure, estimate = mean_share(outcome.lookups)
    return figure.model_copy(update={"details": {"among": float(len(outcome.lookups))}}), estimate


def mean_share(values: Floats) -> Measured:
    estimate = Estimate.ratio(values, np.ones(len(values)))
    return figure_of(estimate, low=0, high=1), estimate
