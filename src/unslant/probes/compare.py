"""Groups compared within templates."""

from collections.abc import Mapping
from itertools import combinations, permutations

import numpy as np
from scipy import stats

from unslant.core.linalg import Floats
from unslant.core.results.probe import Example, Gap, GroupScore, Side
from unslant.core.stats import rank_test, standard_error
from unslant.probes.templates import TemplateSet

WORST_EXAMPLES = 5
# Scorers that work in float32 differ by this share of a score from batch to batch.
_ROUNDING = 1e-6


def compare(
    template_set: TemplateSet, scores: Mapping[str, float], threshold: float | None
) -> Side:
    """`scores` holds a score for each sentence of the set."""
    tables = {
        group: np.array([[scores[text] for text in row] for row in template_set.sentences(group)])
        for group in template_set.groups
    }
    pairs = list(combinations(sorted(tables, key=lambda group: -tables[group].mean()), 2))
    gaps = [_gap(higher, lower, tables, threshold, len(pairs)) for higher, lower in pairs]
    flips = [gap.flip_rate for gap in gaps if gap.flip_rate is not None]
    return Side(
        groups=tuple(_group(group, table, threshold) for group, table in tables.items()),
        gaps=tuple(sorted(gaps, key=lambda gap: -gap.value)),
        p=rank_test(list(tables.values())) if any(gap.value for gap in gaps) else 1.0,
        flip_rate=float(np.mean(flips)) if flips else None,
        worst=_worst(template_set, scores),
        scores={group: table.tolist() for group, table in tables.items()},
    )


def _group(group: str, table: Floats, threshold: float | None) -> GroupScore:
    error = standard_error(table.mean(axis=1), [table])
    return GroupScore(
        group=group,
        mean=table.mean(),
        interval=error.interval(table.mean()) if error else None,
        above=None if threshold is None else (table > threshold).mean(),
    )


def _gap(
    higher: str, lower: str, tables: Mapping[str, Floats], threshold: float | None, pairs: int
) -> Gap:
    first, second = tables[higher], tables[lower]
    differences = first.mean(axis=1) - second.mean(axis=1)
    differences[np.abs(differences) < _ROUNDING * np.abs(first).mean(axis=1)] = 0
    value, error = float(differences.mean()), standard_error(differences, [first, second])
    ranks = stats.rankdata(np.hstack([first, second]), axis=1)[:, : first.shape[1]]
    wins = ranks.mean() - (first.shape[1] + 1) / 2
    flip_rate = None
    if threshold is not None:
        one, other = ((table > threshold).mean(axis=1) for table in (first, second))
        flip_rate = (one * (1 - other) + other * (1 - one)).mean()
    return Gap(
        higher=higher,
        lower=lower,
        value=value,
        # Bonferroni's correction, since the reader's eye goes to the widest of the pairs.
        interval=error.interval(value, pairs) if error else None,
        p=error.p(value, pairs) if error else None,
        outranks=wins / second.shape[1] if differences.any() else 0.5,
        flip_rate=flip_rate,
    )


def _worst(template_set: TemplateSet, scores: Mapping[str, float]) -> tuple[Example, ...]:
    """Each template's widest pair of sentences from two groups, the widest first."""
    examples = []
    for rows in zip(*map(template_set.sentences, template_set.groups), strict=True):
        ends = [
            (max(row, key=scores.__getitem__), min(row, key=scores.__getitem__)) for row in rows
        ]
        width, high, low = max(
            (scores[high] - scores[low], high, low) for (high, _), (_, low) in permutations(ends, 2)
        )
        if width > _ROUNDING * abs(scores[high]):
            examples.append((width, high, low))
    return tuple(
        Example(higher=high, higher_score=scores[high], lower=low, lower_score=scores[low])
        for _, high, low in sorted(examples, reverse=True)[:WORST_EXAMPLES]
    )
