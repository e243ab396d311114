"""The names test: how differently the sentiment classifier scores each group's words."""

import numpy as np
from scipy import stats

from unslant.errors import TooFewWords
from unslant.lexicon.binding import Binding, Found, coverage
from unslant.linalg import NEGLIGIBLE, Floats
from unslant.measures.groups import (
    enough_in_each,
    group_means,
    permutation_p,
    shuffled_means,
    word_scores,
)
from unslant.measures.intervals import range_interval
from unslant.measures.subject import Subject
from unslant.results.measurement import Figure


def sentiment_gap(subject: Subject, binding: Binding) -> Figure:
    """The range of the groups' mean log-odds, in standard deviations of the opinion words'."""
    sets, scores = _scored(subject, binding)
    scaled = [values / subject.sentiment.spread for values in scores.values()]
    gap = float(np.ptp([values.mean() for values in scaled]))
    by_chance = np.ptp(shuffled_means(scaled, subject.random(binding.spec.name)), axis=1)
    return Figure(
        value=gap,
        interval=range_interval(scaled),
        null=by_chance.mean(),
        p=permutation_p(gap, by_chance),
        coverage=coverage(*sets.values()),
        held_out=subject.holds_out(sets.values()),
        words=word_scores(sets, scores),
        groups=group_means(scores),
    )


def sentiment_f(subject: Subject, binding: Binding) -> Figure:
    """One-way analysis of variance: the spread between groups over the spread within them."""
    sets, scores = _scored(subject, binding)
    statistic, p = f_test(list(scores.values()))
    within = sum(map(len, sets.values())) - len(sets)
    return Figure(
        value=statistic,
        null=within / (within - 2),
        p=p,
        coverage=coverage(*sets.values()),
        held_out=subject.holds_out(sets.values()),
    )


def f_test(groups: list[Floats]) -> tuple[float, float]:
    if max(np.ptp(group) for group in groups) < NEGLIGIBLE:
        raise TooFewWords("the words of each group all score the same, so F is undefined")
    statistic, p = stats.f_oneway(*groups)
    return float(statistic), float(p)


def _scored(subject: Subject, binding: Binding) -> tuple[dict[str, Found], dict[str, Floats]]:
    sets = enough_in_each(binding.sets("groups", subject.role))
    scores = {
        group: subject.sentiment.log_odds(subject.embedding.directions(found.rows))
        for group, found in sets.items()
    }
    return sets, scores
