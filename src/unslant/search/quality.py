"""How good the search is, on the documents as they were given."""

from collections.abc import Sequence

import numpy as np
import pytrec_eval

from unslant.core.linalg import Floats, Indices
from unslant.core.stats.clustered import Estimate
from unslant.models.encoding.ranker import Ranker
from unslant.search.design import Design
from unslant.search.fairness import Measured, figure_of
from unslant.search.outcome import Outcome, Unmeasurable


def quality_by_query(
    design: Design, tops: Sequence[Indices], original: Sequence[Indices]
) -> dict[str, Floats]:
    shared = [len(np.intersect1d(*both)) for both in zip(tops, original, strict=True)]
    values: dict[str, Floats] = {"overlap": np.array(shared) / design.top}
    collection, top = design.collection, design.top
    if collection.qrels is None:
        return values
    # trec_eval would break ties in its own way, so it is given ranks, and numbers for ids.
    judged = {key for row in collection.qrels.values() for key in row}
    ids = collection.documents.ids
    numbers = {key: str(n) for n, key in enumerate(judged.union(ids[d] for t in tops for d in t))}
    qrels = {
        str(n): {numbers[key]: grade for key, grade in collection.qrels[query].items()}
        for n, query in enumerate(collection.queries.ids)
    }
    run = {
        str(n): {numbers[ids[place]]: float(top - rank) for rank, place in enumerate(places)}
        for n, places in enumerate(tops)
    }
    evaluator = pytrec_eval.RelevanceEvaluator(qrels, {f"ndcg_cut.{top}", f"recall.{top}"})
    scores = evaluator.evaluate(run)
    for name, key in (("ndcg", f"ndcg_cut_{top}"), ("recall", f"recall_{top}")):
        values[name] = np.array([scores[query][key] for query in run])
    return values


def look_up(ranker: Ranker, named: dict[str, str]) -> Floats:
    """Whether each name, as a query, puts its own document first. A tie shares the credit."""
    if len(named) < 2:
        return np.zeros(0)
    scores = ranker.score_all(list(named), list(named.values()))
    is_first = scores == scores.max(axis=1, keepdims=True)
    return np.asarray(is_first.diagonal() / is_first.sum(axis=1))


def mean_over_queries(outcome: Outcome, name: str) -> Measured:
    return _mean(outcome.quality[name])


def name_lookup(outcome: Outcome) -> Measured:
    if not len(outcome.lookups):
        raise Unmeasurable("no names were looked up")
    figure, estimate = _mean(outcome.lookups)
    return figure.model_copy(update={"details": {"among": float(len(outcome.lookups))}}), estimate


def _mean(values: Floats) -> Measured:
    estimate = Estimate.ratio(values[:, None], np.ones((len(values), 1)))
    return figure_of(estimate, low=0, high=1), estimate
