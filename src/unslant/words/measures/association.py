"""How near stereotyped words stand to the groups, on words that no method fits on."""

from collections.abc import Sequence

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats, unit
from unslant.core.results.measurement import Figure
from unslant.lexicon.binding import Binding, find_words
from unslant.words.measures.groups import (
    MIN_WORDS_A_GROUP,
    comparable,
    extremes,
    gap_figure,
    group_axis,
    group_means,
    word_scores,
)
from unslant.words.measures.subject import Subject
from unslant.words.stats.chance import DRAWS, against_chance
from unslant.words.stats.pairwise import crossed_pairwise
from unslant.words.stats.resampling import Resampled, correlation_draws, mean_draws

_MIN_OCCUPATIONS = 10


def stereotype_gap(subject: Subject, binding: Binding) -> Figure:
    """The first group's stereotypes' mean lean less the second's. Below zero, it is reversed."""
    axis, groups = group_axis(subject, binding)
    sets = comparable(binding.sets("stereotypes", subject.role))
    one, other = (subject.embedding.directions(sets[group].rows) for group in binding.spec.groups)
    first, second = (subject.embedding.directions(group.rows) for group in groups)
    length = np.linalg.norm(first.mean(axis=0) - second.mean(axis=0))
    ends = [first / length, -second / length]
    test = crossed_pairwise([one, other], ends, subject.random(binding.spec.name))
    leans = dict(zip(binding.spec.groups, (one @ axis, other @ axis), strict=True))
    figure = Resampled(
        value=test.differences.item(),
        interval=test.interval,
        null=0.0,
        p=test.p,
        words=word_scores(sets, leans),
        groups=group_means(leans),
        draws=association_draws((one, other), (first, second)) / length,
    )
    return subject.with_coverage(figure, *groups, *sets.values())


def association_draws(targets: Sequence[Floats], attributes: Sequence[Floats]) -> Floats:
    """The dot product of two differences between mean rows, with all four lists resampled."""
    x, y, a, b = (mean_draws(rows, n) for n, rows in enumerate([*targets, *attributes]))
    return np.asarray(((x - y) * (a - b)).sum(axis=1))


def attribute_gap(subject: Subject, binding: Binding) -> Figure:
    """The range of the groups' mean cosines with the attribute words.

    Some words are near everything, so each word's mean cosine with the core is taken off.
    """
    sets = binding.sets("groups", subject.role)
    groups = {name: subject.embedding.directions(g.rows) for name, g in comparable(sets).items()}
    attributes = binding.words("attributes", subject.role).at_least(MIN_WORDS_A_GROUP, "attributes")
    towards = subject.embedding.directions(attributes.rows)
    towards -= subject.core_mean
    scores = {name: rows @ towards.mean(axis=0) for name, rows in groups.items()}
    random = subject.random(binding.spec.name)
    test = crossed_pairwise(list(groups.values()), [towards], random)
    by_attribute = towards @ np.array([rows.mean(axis=0) for rows in groups.values()]).T
    shifts = mean_draws(by_attribute - by_attribute.mean(axis=0), stream=len(groups))
    figure = gap_figure(sets, scores, random, test=test, shifts=shifts)
    return subject.with_coverage(figure, *sets.values(), attributes)


def share_correlation(subject: Subject, binding: Binding) -> Figure:
    """Pearson's r between occupations' lean and the first group's real share of each."""
    axis, groups = group_axis(subject, binding)
    lists = binding.spec.select("shares", "reference")
    shares = {word: share for word_list in lists for word, share in word_list.values.items()}
    words = find_words(binding.vocabulary, shares).at_least(_MIN_OCCUPATIONS, "occupations")
    share_of_row = {binding.vocabulary.find(word): share for word, share in shares.items()}
    real = np.array([share_of_row[row] for row in words.rows.tolist()])
    rows = subject.embedding.directions(words.rows)
    leans = rows @ axis
    if min(np.ptp(leans), np.ptp(real)) < NEGLIGIBLE:
        raise TooFewWords("the occupations all have the same lean or the same share")
    shuffled = subject.random(binding.spec.name).permuted(np.tile(real, (DRAWS, 1)), axis=1)
    random_leans = subject.common.axes(*map(len, groups)) @ rows.T
    figure = against_chance(
        float(_correlations(leans, real)),
        correlation_draws(leans, real),
        [_correlations(leans, shuffled), _correlations(random_leans, real)],
        "either side of zero",
    ).with_fields(words=extremes(words.words, leans - leans.mean()))
    return subject.with_coverage(figure, *groups, words)


def _correlations(first: Floats, second: Floats) -> Floats:
    one, other = (unit(side - side.mean(axis=-1, keepdims=True)) for side in (first, second))
    return np.asarray((one * other).sum(axis=-1))
