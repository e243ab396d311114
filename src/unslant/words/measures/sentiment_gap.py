"""The names test: how differently sentiment classifiers score each group's words."""

import numpy as np
from scipy import stats

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats
from unslant.core.results.measurement import UNDER, Figure
from unslant.lexicon.binding import Binding, FoundWords
from unslant.words.measures.groups import comparable, gap_figure
from unslant.words.measures.subject import Subject


def worst_sentiment_gap(subject: Subject, binding: Binding) -> Figure:
    """The widest gap between two groups under any of the classifiers that no method has seen."""
    sets = binding.sets("groups", subject.role)
    groups, classifiers = comparable(sets), subject.independent
    scores = {
        group: classifiers.scores(subject.embedding.directions(words.rows))
        for group, words in groups.items()
    }
    figure = gap_figure(sets, scores, subject.random(binding.spec.name))
    gaps = dict(zip(classifiers.names, figure.series or (figure.value,), strict=True))
    each = {f"{UNDER}{name}": gap for name, gap in gaps.items()}
    figure = figure.model_copy(update={"series": (), "details": figure.details | each})
    return subject.with_coverage(figure, *sets.values())


def sentiment_gap(subject: Subject, binding: Binding) -> Figure:
    """The range of the groups' mean log-odds, in standard deviations of the opinion words'."""
    return subject.once(_gap, binding)


def _gap(subject: Subject, binding: Binding) -> Figure:
    sets, scores = _scored(subject, binding)
    figure = gap_figure(sets, scores, subject.random(binding.spec.name), subject.sentiment.spread)
    return subject.with_coverage(figure, *sets.values())


def sentiment_f(subject: Subject, binding: Binding) -> Figure:
    """One-way analysis of variance: the spread between groups over the spread within them.

    The usual p assumes that all groups have one spread, so it goes in `details`. `p` is the gap's.
    """
    sets, scores = _scored(subject, binding)
    statistic, p = f_test(list(scores.values()))
    within = sum(map(len, scores.values())) - len(scores)
    null, gap = within / (within - 2), sentiment_gap(subject, binding)
    figure = Figure(value=statistic, null=null, p=gap.p, details={"p_anova": p})
    return subject.with_coverage(figure, *sets.values())


def f_test(groups: list[Floats]) -> tuple[float, float]:
    if max(np.ptp(group) for group in groups) < NEGLIGIBLE:
        raise TooFewWords("the words of each group all score the same, so F is undefined")
    statistic, p = stats.f_oneway(*groups)
    # With equal means, rounding can take F below zero, where it has no p.
    return (float(statistic), float(p)) if statistic > 0 else (0.0, 1.0)


def _scored(subject: Subject, binding: Binding) -> tuple[dict[str, FoundWords], dict[str, Floats]]:
    lists = binding.spec.classic_groups if subject.role == "test" else ("groups", subject.role)
    sets = binding.sets(*lists)
    scores = {
        group: subject.sentiment.log_odds(subject.embedding.directions(words.rows))
        for group, words in comparable(sets).items()
    }
    return sets, scores
