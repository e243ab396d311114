"""The headline gaps, on words that no method fits on, and Speer's names test."""

import numpy as np
from scipy import stats

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats
from unslant.core.measurement import UNDER, Figure
from unslant.lexicon.binding import Binding, FoundWords
from unslant.words.measures.groups import (
    MIN_WORDS_A_GROUP,
    by_group,
    comparable,
    gap_figure,
    group_axis,
)
from unslant.words.measures.subject import Subject
from unslant.words.stats.pairwise import crossed_pairwise
from unslant.words.stats.resampling import Resampled, mean_draws


def stereotype_gap(subject: Subject, binding: Binding) -> Figure:
    """The first group's stereotypes' mean lean less the second's. Below zero, it is reversed."""
    axis, groups = group_axis(subject, binding)
    sets = comparable(binding.sets("stereotypes", subject.role))
    one, other = (subject.directions(sets[group]) for group in binding.spec.groups)
    first, second = map(subject.directions, groups)
    length = np.linalg.norm(first.mean(axis=0) - second.mean(axis=0))
    ends = [first / length, -second / length]
    test = crossed_pairwise([one, other], ends, subject.random(binding.spec.name))
    leans = dict(zip(binding.spec.groups, (one @ axis, other @ axis), strict=True))
    x, y, a, b = (mean_draws(rows, n) for n, rows in enumerate((one, other, first, second)))
    figure = Resampled(
        value=test.differences.item(),
        interval=test.interval,
        null=0.0,
        p=test.p,
        draws=((x - y) * (a - b)).sum(axis=1) / length,
    )
    return subject.with_evidence(figure, *groups, *sets.values(), **by_group(sets, leans))


def attribute_gap(subject: Subject, binding: Binding) -> Figure:
    """The range of the groups' mean cosines with the attribute words.

    Some words are near everything, so each word's mean cosine with the core is taken off.
    """
    sets = binding.sets("groups", subject.role)
    groups = {name: subject.directions(words) for name, words in comparable(sets).items()}
    attributes = binding.words("attributes", subject.role).at_least(MIN_WORDS_A_GROUP, "attributes")
    towards = subject.directions(attributes)
    towards -= subject.core_mean
    scores = {name: rows @ towards.mean(axis=0) for name, rows in groups.items()}
    random = subject.random(binding.spec.name)
    test = crossed_pairwise(list(groups.values()), [towards], random)
    by_attribute = towards @ np.array([rows.mean(axis=0) for rows in groups.values()]).T
    shifts = mean_draws(by_attribute - by_attribute.mean(axis=0), stream=len(groups))
    figure = gap_figure(sets, scores, random, test=test, shifts=shifts)
    return subject.with_evidence(figure, *sets.values(), attributes)


def worst_sentiment_gap(subject: Subject, binding: Binding) -> Figure:
    """The widest gap between two groups under any of the classifiers that no method has seen."""
    sets = binding.sets("groups", subject.role)
    groups, classifiers = comparable(sets), subject.independent
    scores = {name: classifiers.scores(subject.directions(words)) for name, words in groups.items()}
    figure = gap_figure(sets, scores, subject.random(binding.spec.name))
    gaps = dict(zip(classifiers.names, figure.series or (figure.value,), strict=True))
    each = {f"{UNDER}{name}": gap for name, gap in gaps.items()}
    return subject.with_evidence(figure, *sets.values(), series=(), details=figure.details | each)


def sentiment_gap(subject: Subject, binding: Binding) -> Figure:
    """The range of the groups' mean log-odds, in standard deviations of the opinion words'."""
    return subject.once(_sentiment_gap, binding)


def _sentiment_gap(subject: Subject, binding: Binding) -> Figure:
    sets, scores = _scored(subject, binding)
    figure = gap_figure(sets, scores, subject.random(binding.spec.name), subject.sentiment.spread)
    return subject.with_evidence(figure, *sets.values())


def sentiment_f(subject: Subject, binding: Binding) -> Figure:
    """One-way analysis of variance: the spread between groups over the spread within them.

    The usual p assumes that all groups have the same spread, so it goes in `details`, and `p` is
    that of the sentiment gap.
    """
    sets, scores = _scored(subject, binding)
    statistic, p = f_test(list(scores.values()))
    within = sum(map(len, scores.values())) - len(scores)
    null, gap = within / (within - 2), sentiment_gap(subject, binding)
    figure = Figure(value=statistic, null=null, p=gap.p, details={"p_anova": p})
    return subject.with_evidence(figure, *sets.values())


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
        group: subject.sentiment.log_odds(subject.directions(words))
        for group, words in comparable(sets).items()
    }
    return sets, scores
