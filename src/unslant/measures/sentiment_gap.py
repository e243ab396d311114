"""The names test: how differently the sentiment classifier scores each group's words."""

import numpy as np
from scipy import stats

from unslant.errors import TooFewWords
from unslant.lexicon.binding import Binding, FoundWords
from unslant.linalg import NEGLIGIBLE, Floats
from unslant.measures.subject import Subject
from unslant.results.measurement import Figure
from unslant.stats.groups import comparable, gap_figure


def sentiment_gap(subject: Subject, binding: Binding) -> Figure:
    """The range of the groups' mean log-odds, in standard deviations of the opinion words'."""
    sets, scores = _scored(subject, binding)
    figure = gap_figure(sets, scores, subject.random(binding.spec.name), subject.sentiment.spread)
    return subject.with_coverage(figure, *sets.values())


def sentiment_f(subject: Subject, binding: Binding) -> Figure:
    """One-way analysis of variance: the spread between groups over the spread within them."""
    sets, scores = _scored(subject, binding)
    statistic, p = f_test(list(scores.values()))
    within = sum(map(len, scores.values())) - len(scores)
    figure = Figure(value=statistic, null=within / (within - 2), p=p)
    return subject.with_coverage(figure, *sets.values())


def f_test(groups: list[Floats]) -> tuple[float, float]:
    if max(np.ptp(group) for group in groups) < NEGLIGIBLE:
        raise TooFewWords("the words of each group all score the same, so F is undefined")
    statistic, p = stats.f_oneway(*groups)
    return float(statistic), float(p)


def _scored(subject: Subject, binding: Binding) -> tuple[dict[str, FoundWords], dict[str, Floats]]:
    sets = binding.sets("groups", subject.role)
    scores = {
        group: subject.sentiment.log_odds(subject.embedding.directions(words.rows))
        for group, words in comparable(sets).items()
    }
    return sets, scores
