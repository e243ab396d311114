"""Error rates by group from a table of scored cases, and rules that equalise them."""

import math
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from unslant.core import progress
from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.results.probe import Decisions, Equalise, Rate
from unslant.core.stats.intervals import mean_interval
from unslant.core.text import listed
from unslant.inputs.columns import heading_key, label_key
from unslant.inputs.given import TableLike, as_sheet, as_words
from unslant.inputs.sheet import Sheet
from unslant.probes.decisions.outcomes import Cases, outcome
from unslant.probes.decisions.rules import CONSTRAINTS, best_threshold, chances, fit_rules
from unslant.probes.templates import normalised

MIN_ROWS_A_LABEL = 5
MAX_GROUPS = 100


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
        cases = _cases(sheet, score, label, columns, None if positive is None else str(positive))
    cells = 2 * cases.groups + cases.labels
    fewest = np.bincount(cells, minlength=2 * len(cases.names)).reshape(-1, 2).min(axis=1)
    small = [name for name, n in zip(cases.names, fewest, strict=True) if n < MIN_ROWS_A_LABEL]
    needs = f"A rule needs {MIN_ROWS_A_LABEL} rows of each label"
    if len(cases.names) - len(small) < 2:
        raise UnslantError(
            f"{sheet.path}: {needs.lower()}, and fewer than two of the groups "
            f"({listed(cases.names)}) have them. Check --label and --group, or add rows."
        )
    usable = np.flatnonzero(fewest[cases.groups] >= MIN_ROWS_A_LABEL)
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
        all_rows=outcome(cases, (cases.scores > cut).astype(float)),
        rules=tuple(rules.values()),
        before=outcome(held_out, before),
        after=outcome(held_out, after),
        accuracy_change=Rate(value=change.mean(), interval=mean_interval(change), rows=len(change)),
        warnings=tuple(warnings),
    )


def _cases(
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
