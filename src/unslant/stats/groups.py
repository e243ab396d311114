"""Comparing groups of words by one score per word."""

from collections.abc import Mapping, Sequence

import numpy as np

from unslant.errors import TooFewWords
from unslant.lexicon.binding import FoundWords
from unslant.linalg import Floats
from unslant.results.measurement import Figure, GroupMean, WordScore
from unslant.stats.intervals import mean_interval, range_interval
from unslant.stats.permutations import permutation_p, shuffled_means
from unslant.text import listed

MIN_WORDS_A_GROUP = 3
_ALWAYS_ENOUGH_GROUPS = 4


def comparable(sets: Mapping[str, FoundWords]) -> dict[str, FoundWords]:
    """The groups that have a few words each, so long as they are over half of all, or four."""
    enough = {group: words for group, words in sets.items() if len(words) >= MIN_WORDS_A_GROUP}
    if len(enough) >= max(2, min(len(sets) // 2 + 1, _ALWAYS_ENOUGH_GROUPS)):
        return enough
    short = {group: words for group, words in sets.items() if group not in enough}
    counts = [f"{len(words)} for {group}" for group, words in short.items()]
    missing = [word for words in short.values() for word in words.missing]
    raise TooFewWords(
        f"a group needs {MIN_WORDS_A_GROUP} words, and the file has {listed(counts, 2)}"
        + (f"; it lacks {listed(missing, 3)}" if missing else "")
    )


def gap_figure(
    sets: Mapping[str, FoundWords],
    scores: Mapping[str, Floats],
    random: np.random.Generator,
    scale: float,
) -> Figure:
    """The range of the groups' mean scores over `scale`, beside what shuffled groups give."""
    scaled = [values / scale for values in scores.values()]
    gap = float(np.ptp([values.mean() for values in scaled]))
    by_chance = np.ptp(shuffled_means(scaled, random), axis=1)
    return Figure(
        value=gap,
        interval=range_interval(scaled),
        null=by_chance.mean(),
        p=permutation_p(gap, by_chance),
        words=word_scores(sets, scores),
        groups=group_means(scores),
        left_out=tuple(group for group in sets if group not in scores),
        details={"scale": scale},
    )


def extremes(words: Sequence[str], values: Floats, count: int = 10) -> tuple[WordScore, ...]:
    """The words whose values are largest in size."""
    order = np.argsort(-np.abs(values), kind="stable")[:count].tolist()
    return tuple(WordScore(word=words[index], value=values[index]) for index in order)


def group_means(scores: Mapping[str, Floats]) -> tuple[GroupMean, ...]:
    return tuple(
        GroupMean(
            group=group, words=len(values), mean=values.mean(), interval=mean_interval(values)
        )
        for group, values in scores.items()
    )


def word_scores(
    sets: Mapping[str, FoundWords], scores: Mapping[str, Floats]
) -> tuple[WordScore, ...]:
    return tuple(
        WordScore(word=word, value=value, group=group)
        for group, values in scores.items()
        for word, value in zip(sets[group].words, values, strict=True)
    )
