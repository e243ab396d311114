"""How near stereotyped words stand to the groups, on words that no method fits on."""

import numpy as np
from scipy import stats

from unslant.errors import TooFewWords
from unslant.lexicon.binding import Binding, FoundWords, find_words
from unslant.linalg import NEGLIGIBLE, Floats, unit
from unslant.measures.subject import Subject
from unslant.results.measurement import Figure
from unslant.stats.groups import (
    MIN_WORDS_A_GROUP,
    comparable,
    extremes,
    gap_figure,
    group_means,
    word_scores,
)
from unslant.stats.intervals import correlation_interval, difference_interval
from unslant.stats.permutations import permutation_p, shuffled_means

_MIN_OCCUPATIONS = 10


def stereotype_gap(subject: Subject, binding: Binding) -> Figure:
    """The first group's stereotypes' mean lean less the second's. Below zero, it is reversed."""
    axis, groups = group_axis(subject, binding)
    stereotypes = comparable(binding.sets("stereotypes", subject.role))
    leans = {
        group: subject.embedding.directions(stereotypes[group].rows) @ axis
        for group in binding.spec.groups
    }
    one, other = leans.values()
    gap = float(one.mean() - other.mean())
    by_chance = np.diff(shuffled_means([one, other], subject.random(binding.spec.name)))[:, 0]
    figure = Figure(
        value=gap,
        interval=difference_interval(one, other),
        null=0.0,
        p=permutation_p(abs(gap), np.abs(by_chance)),
        words=word_scores(stereotypes, leans),
        groups=group_means(leans),
    )
    return subject.with_coverage(figure, *groups, *stereotypes.values())


def attribute_gap(subject: Subject, binding: Binding) -> Figure:
    """The range of the groups' mean cosines with the attribute words.

    Some words are near everything, so each word's mean cosine with the core is taken off.
    """
    sets = binding.sets("groups", subject.role)
    groups = comparable(sets)
    attributes = binding.words("attributes", subject.role).at_least(MIN_WORDS_A_GROUP, "attributes")
    towards = subject.embedding.directions(attributes.rows).mean(axis=0)
    towards -= subject.core_directions.mean(axis=0, dtype=np.float64)
    scores = {name: subject.embedding.directions(g.rows) @ towards for name, g in groups.items()}
    figure = gap_figure(sets, scores, subject.random(binding.spec.name), 1.0)
    return subject.with_coverage(figure, *sets.values(), attributes)


def share_correlation(subject: Subject, binding: Binding) -> Figure:
    """Pearson's r between occupations' lean and the first group's real share of each."""
    axis, groups = group_axis(subject, binding)
    lists = binding.spec.select("shares", "reference")
    shares = {word: share for word_list in lists for word, share in word_list.values.items()}
    words = find_words(binding.vocabulary, shares).at_least(_MIN_OCCUPATIONS, "occupations")
    share_of_row = {binding.vocabulary.find(word): share for word, share in shares.items()}
    real = np.array([share_of_row[row] for row in words.rows.tolist()])
    leans = subject.embedding.directions(words.rows) @ axis
    if min(np.ptp(leans), np.ptp(real)) < NEGLIGIBLE:
        raise TooFewWords("the occupations all have the same lean or the same share")
    correlation, p = stats.pearsonr(leans, real)
    figure = Figure(
        value=correlation,
        interval=correlation_interval(correlation, len(words)),
        null=0.0,
        p=p,
        words=extremes(words.words, leans - leans.mean()),
    )
    return subject.with_coverage(figure, *groups, words)


def group_axis(subject: Subject, binding: Binding) -> tuple[Floats, list[FoundWords]]:
    """The unit line from the second group's mean to the first's, and the two groups."""
    sets = comparable(binding.sets("groups", subject.role))
    groups = [sets[name] for name in binding.spec.groups]
    first, second = (subject.embedding.directions(group.rows).mean(axis=0) for group in groups)
    if np.linalg.norm(first - second) < NEGLIGIBLE:
        raise TooFewWords("the two groups' words have the same mean, so no line runs between them")
    return unit(first - second), groups
