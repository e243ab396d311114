"""Decision rules for equality of opportunity (Hardt, Price and Srebro 2016), from fairlearn."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.metrics import roc_curve

from unslant.core.extras import optional
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices
from unslant.core.results.probe import Equalise, Rule, RuleStep

CONSTRAINTS = {"tpr": "true_positive_rate_parity", "both": "equalized_odds"}


class _Scores(BaseEstimator):  # type: ignore[misc]
    """The scores are given, so fairlearn's estimator only passes them on."""

    def fit(self, scores: Floats, labels: object) -> Self:
        self.fitted_ = True
        return self

    def predict(self, scores: Floats) -> Floats:
        return scores[:, 0]


def fit_rules(
    scores: Floats,
    labels: NDArray[np.bool_],
    groups: Indices,
    names: Sequence[str],
    equalise: Equalise,
) -> dict[int, Rule]:
    """The most accurate rule for each group, among those that equalise the rates."""
    fairlearn = optional("fairlearn.postprocessing", "decisions", "Fitting decision rules")
    optimizer = fairlearn.ThresholdOptimizer(
        estimator=_Scores(), constraints=CONSTRAINTS[equalise], predict_method="predict"
    ).fit(scores[:, None], labels.astype(int), sensitive_features=groups)
    mixtures = optimizer.interpolated_thresholder_.interpolation_dict
    return {int(group): _rule(names[int(group)], mixtures[group]) for group in sorted(mixtures)}


def chances(rule: Rule, scores: Floats) -> Floats:
    """The chance of a yes for each score."""
    result = np.zeros(len(scores))
    for step in reversed(rule.steps):
        result[scores > (-np.inf if step.above is None else step.above)] = step.chance
    return result


def best_threshold(scores: Floats, labels: NDArray[np.bool_]) -> float:
    """The most accurate single threshold, halfway between two scores."""
    false, true, lowest_yes = roc_curve(labels, scores, drop_intermediate=False)
    best = int(np.argmax(true * labels.sum() - false * (~labels).sum()))
    if best == 0:
        return float(scores.max())
    below = scores[scores < lowest_yes[best]]
    return float((lowest_yes[best] + below.max()) / 2 if len(below) else scores.min() - 1)


def _rule(group: str, mixture: Any) -> Rule:
    """fairlearn mixes two thresholds and a coin that ignores the score. That makes steps."""
    ignored = mixture.get("p_ignore", 0.0)
    parts = [
        (mixture.operation0.threshold, (1 - ignored) * mixture.p0),
        (mixture.operation1.threshold, (1 - ignored) * mixture.p1),
        (-np.inf, ignored * mixture.get("prediction_constant", 0.0)),
    ]
    cuts = {cut for cut, weight in parts if weight > NEGLIGIBLE and cut < np.inf}
    steps = tuple(
        RuleStep(
            above=None if cut == -np.inf else cut,
            chance=round(sum(weight for other, weight in parts if other <= cut), 6),
        )
        for cut in sorted(cuts, reverse=True)
    )
    return Rule(group=group, steps=steps, randomised=any(step.chance < 1 for step in steps))
