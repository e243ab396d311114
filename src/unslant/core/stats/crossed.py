"""Tests on tables of templates by words, where both the rows and the columns are samples.

Counting the templates alone would find a gap between any two random halves of one list of names.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from unslant.core.linalg import Floats


class StandardError(NamedTuple):
    size: float
    freedom: float

    def interval(self, centre: float, alpha: float) -> tuple[float, float]:
        margin = self.size * float(stats.t.isf(alpha / 2, self.freedom))
        return centre - margin, centre + margin

    def p(self, value: float) -> float:
        if self.size == 0:
            return float(value == 0)
        return float(2 * stats.t.sf(abs(value) / self.size, self.freedom))


def standard_error(by_template: Floats, tables: Sequence[Floats]) -> StandardError | None:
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
        return StandardError(0.0, 1.0)
    freedom = 1 / ((variances / total) ** 2 / freedoms).sum()
    return StandardError(
        float(np.sqrt(max(total - counted_twice, variances.max()))), float(freedom)
    )


def rank_test(tables: list[Floats]) -> float | None:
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
