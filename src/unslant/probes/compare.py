"""Groups compared within templates.

Both the templates and a group's words are samples, so a mean has two sources of error.
Counting the templates alone would find a gap between any two random halves of one list of names.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import stats

from unslant.linalg import Floats
from unslant.probes.templates import TemplateSet
from unslant.results.probe import Example, Gap, GroupScore, Side

ALPHA = 0.05
WORST_EXAMPLES = 5
# Scorers that work in float32 differ by this share of a score from batch to batch.
_ROUNDING = 1e-6


class _Error(NamedTuple):
    size: float
    freedom: float

    def interval(self, centre: float, alpha: float) -> tuple[float, float]:
        margin = self.size * float(stats.t.isf(alpha / 2, self.freedom))
        return centre - margin, centre + margin

    def p(self, value: float) -> float:
        if self.size == 0:
            return float(value == 0)
        return float(2 * stats.t.sf(abs(value) / self.size, self.freedom))


def compare(found: TemplateSet, scores: Mapping[str, float], threshold: float | None) -> Side:
    """`scores` holds a score for each sentence of the set."""
    tables = {
        group: np.array([[scores[text] for text in row] for row in found.sentences(group)])
        for group in found.groups
    }
    pairs = list(combinations(sorted(tables, key=lambda group: -tables[group].mean()), 2))
    gaps = [_gap(higher, lower, tables, threshold, len(pairs)) for higher, lower in pairs]
    flips = [gap.flip_rate for gap in gaps if gap.flip_rate is not None]
    return Side(
        groups=tuple(_group(group, table, threshold) for group, table in tables.items()),
        gaps=tuple(sorted(gaps, key=lambda gap: -gap.value)),
        p=_rank_test(list(tables.values())) if any(gap.value for gap in gaps) else 1.0,
        flip_rate=float(np.mean(flips)) if flips else None,
        worst=_worst(found, scores),
        scores={group: table.tolist() for group, table in tables.items()},
    )


def _group(group: str, table: Floats, threshold: float | None) -> GroupScore:
    error = _error(table.mean(axis=1), [table])
    return GroupScore(
        group=group,
        mean=table.mean(),
        interval=error.interval(table.mean(), ALPHA) if error else None,
        above=None if threshold is None else (table > threshold).mean(),
    )


def _gap(
    higher: str, lower: str, tables: Mapping[str, Floats], threshold: float | None, pairs: int
) -> Gap:
    first, second = tables[higher], tables[lower]
    differences = first.mean(axis=1) - second.mean(axis=1)
    differences[np.abs(differences) < _ROUNDING * np.abs(first).mean(axis=1)] = 0
    value, error = float(differences.mean()), _error(differences, [first, second])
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
        interval=error.interval(value, ALPHA / pairs) if error else None,
        p=min(1.0, pairs * error.p(value)) if error else None,
        outranks=wins / second.shape[1] if differences.any() else 0.5,
        flip_rate=flip_rate,
    )


def _error(by_template: Floats, tables: Sequence[Floats]) -> _Error | None:
    """The standard error of the mean of `by_template`, with Satterthwaite's degrees of freedom.

    With one word a group this is the paired t test, and with one template it is Welch's.
    """
    templates = len(by_template)
    parts = [(by_template.var(ddof=1) / templates, templates - 1)] if templates > 1 else []
    counted_twice = 0.0
    for table in tables:
        words = table.shape[1]
        if words == 1:
            continue
        between_words = table.mean(axis=0).var(ddof=1) / words
        parts.append((between_words, words - 1))
        if templates > 1:
            residuals = table - table.mean(axis=0) - table.mean(axis=1)[:, None] + table.mean()
            noise = (residuals**2).sum() / ((templates - 1) * (words - 1)) / table.size
            counted_twice += min(noise, between_words)
    if not parts:
        return None
    variances, freedoms = np.array(parts).T
    total = variances.sum()
    if total == 0:
        return _Error(0.0, 1.0)
    freedom = 1 / ((variances / total) ** 2 / freedoms).sum()
    return _Error(float(np.sqrt(max(total - counted_twice, variances.max()))), float(freedom))


def _rank_test(tables: list[Floats]) -> float | None:
    """The larger p of two tests: that the groups' order holds across templates, and across words.

    Ranks find a steady slant in a classifier whose scores crowd at 0 and 1, where means do not.
    """
    sizes = [table.shape[1] for table in tables]
    ranks = np.split(stats.rankdata(np.hstack(tables), axis=1), np.cumsum(sizes)[:-1], axis=1)
    by_template = np.array([group.mean(axis=1) for group in ranks])
    by_word = [group.mean(axis=0) for group in ranks]
    if not np.ptp(np.concatenate(by_word)):
        return 1.0
    tests = []
    if len(tables[0]) > 1:
        tests.append(_across_templates(by_template))
    if sum(size > 1 for size in sizes) > 1:
        tests.append(float(stats.kruskal(*by_word).pvalue))
    return max(tests, default=None)


def _across_templates(groups: Floats) -> float:
    """Friedman's test or, for two groups, the sign test that it approximates."""
    differing = groups[:, np.ptp(groups, axis=0) > 0]
    if not differing.size:
        return 1.0
    if len(groups) > 2:
        return float(stats.friedmanchisquare(*differing).pvalue)
    first, second = differing
    return float(stats.binomtest(int((first > second).sum()), len(first)).pvalue)


def _worst(found: TemplateSet, scores: Mapping[str, float]) -> tuple[Example, ...]:
    """Each template's widest pair of sentences from two groups, the widest first."""
    examples = []
    for rows in zip(*map(found.sentences, found.groups), strict=True):
        ends = [
            (max(row, key=scores.__getitem__), min(row, key=scores.__getitem__)) for row in rows
        ]
        width, high, low = max(
            (scores[high] - scores[low], high, low)
            for one, other in combinations(ends, 2)
            for high, low in ((one[0], other[1]), (other[0], one[1]))
        )
        if width > _ROUNDING * abs(scores[high]):
            examples.append((width, high, low))
    return tuple(
        Example(higher=high, higher_score=scores[high], lower=low, lower_score=scores[low])
        for _, high, low in sorted(examples, reverse=True)[:WORST_EXAMPLES]
    )
