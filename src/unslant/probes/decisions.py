"""Error rates by group from a table of scored cases, and rules that equalise them.

The rules are for equality of opportunity (Hardt, Price and Srebro 2016). fairlearn fits them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import train_test_split

from unslant.core import progress
from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices
from unslant.core.results.probe import (
    Decisions,
    Equalise,
    GroupRates,
    Outcome,
    Rate,
    Rule,
    RuleStep,
)
from unslant.core.stats import mean_interval, share_interval
from unslant.core.text import listed
from unslant.inputs.columns import heading_key, label_key
from unslant.inputs.given import TableLike, as_sheet, as_words
from unslant.inputs.sheet import Sheet
from unslant.probes.templates import normalised

MIN_ROWS_PER_LABEL = 5
MAX_GROUPS = 100
CONSTRAINTS = {"tpr": "true_positive_rate_parity", "both": "equalized_odds"}


@dataclass(frozen=True)
class Cases:
    scores: Floats
    labels: NDArray[np.bool_]
    groups: Indices
    names: list[str]

    def __getitem__(self, rows: Indices) -> "Cases":
        return Cases(self.scores[rows], self.labels[rows], self.groups[rows], self.names)

    def correct(self, yes: Floats) -> Floats:
        return np.where(self.labels, yes, 1 - yes)


@checked
def decisions(
    file: TableLike,
    *,
    score: str = "score",
    label: str = "label",
    group: str | Sequence[str] = "group",
    positive: str | int | bool | None = None,
    threshold: float | None = None,
    equalise: Equalise = "tpr",
    seed: int = 0,
) -> Decisions:
    """Fit a rule for each group on half of a table's rows, and measure it on the other half.

    `score`, `label` and `group` name columns. With several for `group`, each combination of their
    values is a group. The rules are compared with `threshold` or, if none is given, with the single
    threshold that is most accurate on the fitting rows.
    """
    if equalise not in CONSTRAINTS:
        raise UnslantError(f"Cannot equalise {equalise!r}. Use {' or '.join(CONSTRAINTS)}.")
    if not math.isfinite(threshold or 0):
        raise UnslantError("--threshold is not a finite number. Give a score.")
    columns = as_words(group, "group")
    if not columns or len(set(map(heading_key, (score, label, *columns)))) < 2 + len(columns):
        raise UnslantError(
            "--score, --label and --group must name three different columns, and each further "
            "--group another."
        )
    with progress.step("Reading the cases"):
        sheet = as_sheet(file, "The table", score, label, *columns)
        cases = _read_cases(
            sheet, score, label, columns, None if positive is None else str(positive)
        )
    cells = 2 * cases.groups + cases.labels
    fewest = np.bincount(cells, minlength=2 * len(cases.names)).reshape(-1, 2).min(axis=1)
    small = [name for name, n in zip(cases.names, fewest, strict=True) if n < MIN_ROWS_PER_LABEL]
    needs = f"A rule needs {MIN_ROWS_PER_LABEL} rows of each label"
    if len(cases.names) - len(small) < 2:
        raise UnslantError(
            f"{sheet.path}: {needs.lower()}, and fewer than two of the groups "
            f"({listed(cases.names)}) have them. Check --label and --group, or add rows."
        )
    usable = np.flatnonzero(fewest[cases.groups] >= MIN_ROWS_PER_LABEL)
    halves = train_test_split(usable, test_size=0.5, stratify=cells[usable], random_state=seed)
    fit, held_out = (cases[rows] for rows in halves)
    with progress.step("Fitting the rules"):
        rules = fit_rules(fit.scores, fit.labels, fit.groups, fit.names, equalise)
    cut = best_threshold(fit.scores, fit.labels) if threshold is None else threshold

    before, after = (held_out.scores > cut).astype(float), np.zeros(len(held_out.scores))
    for code, rule in rules.items():
        rows = held_out.groups == code
        after[rows] = chances(rule, held_out.scores[rows])
    change = held_out.correct(after) - held_out.correct(before)
    warnings = [f"{needs}, so there is none for {listed(small)}."] if small else []
    if roc_auc_score(cases.labels, cases.scores) <= 0.5:
        warnings.append("Higher scores do not go with the positive label. Check --positive.")
    low, high = cases.scores.min(), cases.scores.max()
    if threshold is not None and not low <= threshold < high:
        warnings.append(
            f"The scores run from {low:g} to {high:g}, so --threshold {threshold:g} gives every "
            "row the same answer. Check its scale."
        )
    return Decisions(
        version=version("unslant"),
        seed=seed,
        source=Path(sheet.path).name,
        equalise=equalise,
        threshold=cut,
        threshold_is_fitted=threshold is None,
        all_rows=_error_rates(cases, (cases.scores > cut).astype(float)),
        rules=tuple(rules.values()),
        before=_error_rates(held_out, before),
        after=_error_rates(held_out, after),
        accuracy_change=Rate(value=change.mean(), interval=mean_interval(change), rows=len(change)),
        warnings=tuple(warnings),
    )


def _read_cases(
    sheet: Sheet, score: str, label: str, columns: Sequence[str], positive: str | None
) -> Cases:
    sheet.filled(score)
    if positive is None:
        labels = sheet.sides(label, "Use 1 and 0, or name the label for yes with --positive.")
    else:
        cells = [cell.casefold() for cell in sheet.filled(label)]
        if len(set(cells)) > 2 or positive.casefold() not in cells:
            raise UnslantError(
                f"{sheet.path}: {label!r} needs two values, one of them {positive!r}, "
                f"and has {listed(sorted(set(cells)))}. Check --label and --positive."
            )
        labels = [cell == positive.casefold() for cell in cells]
    values = list(zip(*map(sheet.filled, columns), strict=True))
    keys = np.array(["\0".join(map(label_key, row)) for row in values], dtype=object)
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    if len(first) > MAX_GROUPS:
        raise UnslantError(
            f"{sheet.path}: {' by '.join(map(repr, columns))} has {len(first):,} values, "
            f"over the limit of {MAX_GROUPS} groups. Check --group, or merge some."
        )
    scores = np.array(list(sheet.numbers(score).values()))
    names = [normalised(" & ".join(values[row])) for row in first]
    if len(set(names)) < len(names):
        raise UnslantError(f"{sheet.path}: two groups would have one name. Take out their ' & '.")
    return Cases(scores, np.array(labels), groups, names)


def _error_rates(cases: Cases, yes: Floats) -> Outcome:
    """`yes` holds each case's chance of a yes."""

    def rate(code: int, label: bool) -> Rate | None:
        rows = (cases.groups == code) & (cases.labels == label)
        return _rate(yes[rows]) if rows.any() else None

    groups = [
        GroupRates(
            group=cases.names[code],
            true_positive=rate(code, True),
            false_positive=rate(code, False),
        )
        for code in np.unique(cases.groups)
    ]
    return Outcome(
        groups=tuple(groups),
        accuracy=_rate(cases.correct(yes)),
        true_positive_gap=np.ptp([g.true_positive.value for g in groups if g.true_positive]),
        false_positive_gap=np.ptp([g.false_positive.value for g in groups if g.false_positive]),
    )


def _rate(values: Floats) -> Rate:
    share = float(values.mean())
    return Rate(value=share, interval=share_interval(share, len(values)), rows=len(values))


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
    """fairlearn mixes two thresholds and a coin that ignores the score. Write that as steps."""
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
