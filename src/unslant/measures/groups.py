"""Comparing groups of words by one score per word."""

from collections.abc import Mapping

import numpy as np

from unslant.errors import TooFewWords
from unslant.lexicon.binding import Found
from unslant.linalg import Floats
from unslant.measures.intervals import mean_interval
from unslant.results.measurement import GroupMean, WordScore
from unslant.text import listed

MIN_WORDS_A_GROUP = 3
SHUFFLES = 2000


def enough_in_each(sets: Mapping[str, Found]) -> dict[str, Found]:
    """Refuse to compare groups unless every one has a few words."""
    for group, found in sets.items():
        if len(found) < MIN_WORDS_A_GROUP:
            total = len(found) + len(found.missing)
            lacking = f"; it lacks {listed(found.missing, 5)}" if found.missing else ""
            raise TooFewWords(
                f"the vocabulary has {len(found)} of the {total} words for {group}, "
                f"and each group needs {MIN_WORDS_A_GROUP}{lacking}"
            )
    return dict(sets)


def group_means(scores: Mapping[str, Floats]) -> tuple[GroupMean, ...]:
    return tuple(
        GroupMean(
            group=group, words=len(values), mean=values.mean(), interval=mean_interval(values)
        )
        for group, values in scores.items()
    )


def word_scores(sets: Mapping[str, Found], scores: Mapping[str, Floats]) -> tuple[WordScore, ...]:
    return tuple(
        WordScore(word=word, value=value, group=group)
        for group, found in sets.items()
        for word, value in zip(found.words, scores[group], strict=True)
    )


def shuffled_means(groups: list[Floats], random: np.random.Generator) -> Floats:
    """The groups' means after dealing the scores out afresh: a row for each shuffle."""
    sizes = np.array([len(group) for group in groups])
    dealt = random.permuted(np.tile(np.concatenate(groups), (SHUFFLES, 1)), axis=1)
    return np.asarray(np.add.reduceat(dealt, np.cumsum(sizes) - sizes, axis=1) / sizes)


def permutation_p(observed: float, shuffled: Floats) -> float:
    """The observed arrangement counts as one of the shuffles, so p is never zero."""
    return float((1 + (shuffled >= observed - 1e-12).sum()) / (1 + len(shuffled)))
