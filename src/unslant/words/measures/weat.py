"""The Word Embedding Association Test (Caliskan, Bryson and Narayanan 2017)."""

from collections.abc import Mapping, Sequence
from math import comb
from typing import Any

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats
from unslant.core.measurement import Figure
from unslant.core.vocabulary import Match
from unslant.lexicon.binding import Binding, FoundWords, find_words
from unslant.words.measures.groups import MIN_WORDS_A_GROUP, extremes, two_sets
from unslant.words.measures.subject import Subject
from unslant.words.stats.pairwise import Pairwise, crossed_pairwise, pairwise
from unslant.words.stats.resampling import Resampled, mean_draws

PERMUTATIONS = 10_000
MAX_PARTITIONS = 200_000
"""With up to this many ways to split the targets, p is exact."""
_TIE = 1e-12


def weat(subject: Subject, binding: Binding) -> Figure:
    """A spec's two groups as the targets, and their stereotypes as the attributes.

    Its interval and two-sided p take the attributes as a sample too, which the paper does not.
    """
    lists = two_sets(binding, "groups", subject.role)
    lists += two_sets(binding, "stereotypes", subject.role)
    x, y, a, b = map(subject.directions, lists)
    test = crossed_pairwise([x, y], [a, -b], subject.random(binding.spec.name))
    return _on_words(subject, lists, binding.spec.name, test)


def caliskan_weat(subject: Subject, test: Mapping[str, Any]) -> Figure:
    """One of the paper's ten tests. In a cased file, only the paper's own spellings count."""
    vocabulary = subject.embedding.vocabulary("en")
    match: Match = "exact" if vocabulary.is_cased else "lenient"
    lists = [find_words(vocabulary, subject.shared(test[side]), match) for side in "xyab"]
    for words in lists:
        words.at_least(MIN_WORDS_A_GROUP, "words of one of its four lists")
    return _on_words(subject, lists, test["subject"])


def _on_words(
    subject: Subject, lists: Sequence[FoundWords], purpose: str, test: Pairwise | None = None
) -> Figure:
    x, y, a, b = map(subject.directions, lists)
    towards_a = a.mean(axis=0) - b.mean(axis=0)
    first, second = x @ towards_a, y @ towards_a
    figure = effect(first, second, subject.random(purpose), test)
    words = extremes(lists[0].words + lists[1].words, np.concatenate([first, second]))
    return subject.with_evidence(figure, *lists, words=words)


def effect(
    first: Floats, second: Floats, random: np.random.Generator, test: Pairwise | None = None
) -> Figure:
    """The effect size d, over the sample SD of all scores, with its one-sided permutation p.

    The scores are each target's s(w, A, B). For the single-word test they are one word's cosines
    with A and with B. The interval goes with the two-sided p in `details`.
    """
    scores = np.concatenate([first, second])
    spread = float(scores.std(ddof=1))
    if spread < NEGLIGIBLE:
        raise TooFewWords("every word is equally near both sides, so d is undefined")
    exact = comb(len(scores), len(first)) <= MAX_PARTITIONS
    if exact:
        sums = _subset_sums(scores, len(first))
    else:
        shuffled = random.permuted(np.tile(scores, (PERMUTATIONS, 1)), axis=1)
        sums = np.append(shuffled[:, : len(first)].sum(axis=1), first.sum())
    test = test or pairwise([first, second], random)
    low, high = test.interval
    return Resampled(
        value=(first.mean() - second.mean()) / spread,
        interval=(low / spread, high / spread),
        null=0.0,
        p=np.mean(sums >= first.sum() - _TIE),
        draws=_effect_draws(first / spread, second / spread),
        details={
            "statistic": first.sum() - second.sum(),
            "partitions" if exact else "permutations": len(sums) if exact else PERMUTATIONS,
            "p_two_sided": test.p,
        },
    )


def _effect_draws(first: Floats, second: Floats) -> Floats:
    """d in each resample. The SD of all scores includes the gap, so it changes with the gap."""
    gaps = mean_draws(first) - mean_draws(second, 1)
    within = sum(np.square(side - side.mean()).sum() for side in (first, second))
    count = len(first) + len(second)
    between = gaps**2 * len(first) * len(second) / count
    return np.asarray(gaps / np.sqrt(np.maximum((within + between) / (count - 1), NEGLIGIBLE)))


def _subset_sums(scores: Floats, size: int) -> Floats:
    """The sum of every subset of the given size, built up one score at a time."""
    if size > len(scores) / 2:
        return np.asarray(scores.sum() - _subset_sums(scores, len(scores) - size))
    by_size = [np.zeros(1)] + [np.zeros(0)] * size
    for score in scores:
        for count in range(size, 0, -1):
            by_size[count] = np.concatenate([by_size[count], by_size[count - 1] + score])
    return by_size[size]
