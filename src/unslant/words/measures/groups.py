"""Finding a spec's groups of words, and comparing them by one score for each word."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats, unit
from unslant.core.measurement import GroupMean, WordScore
from unslant.core.stats import mean_interval
from unslant.core.text import listed
from unslant.lexicon.binding import Binding, FoundWords
from unslant.lexicon.spec import Role, Use
from unslant.words.measures.subject import Subject
from unslant.words.stats.pairwise import Pairwise, pairwise
from unslant.words.stats.resampling import Resampled, mean_draws

MIN_WORDS_A_GROUP = 3
_ALWAYS_ENOUGH_GROUPS = 4


def comparable(sets: Mapping[str, FoundWords]) -> dict[str, FoundWords]:
    """The groups that have enough words. Over half of all groups must have, or at least four."""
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
    scale: float = 1.0,
    test: Pairwise | None = None,
    shifts: Floats | None = None,
) -> Resampled:
    """The widest difference between two groups' mean scores, over `scale`.

    Each word may have a row of scores from several scorers. The figure is then that of the scorer
    with the widest gap. If the scores depend on another list, `shifts` has what resampling that
    list adds to each group's mean, with a column for each group.
    """
    scaled = [values.reshape(len(values), -1) / scale for values in scores.values()]
    test = test or pairwise(scaled, random)
    gaps = np.abs(test.differences)
    worst = int(gaps.max(axis=0).argmax())
    shown = {group: values.reshape(len(values), -1)[:, worst] for group, values in scores.items()}
    means = np.array([mean_draws(values, stream) for stream, values in enumerate(scaled)])
    if shifts is not None:
        means += shifts.T[:, :, None]
    return Resampled(
        value=gaps.max(),
        interval=test.widest_interval,
        null=0.0,
        p=test.p,
        left_out=tuple(group for group in sets if group not in scores),
        series=tuple(gaps.max(axis=0)) if gaps.shape[1] > 1 else (),
        details={"scale": scale, "by_chance": test.gap_by_chance},
        draws=np.ptp(means, axis=0).max(axis=1),
        clear_differences=np.where(gaps > test.margins, test.differences, 0).ravel(),
        **by_group(sets, shown),
    )


def extremes(words: Sequence[str], values: Floats, count: int = 10) -> tuple[WordScore, ...]:
    """The words whose values are largest in size."""
    order = np.argsort(-np.abs(values), kind="stable")[:count].tolist()
    return tuple(WordScore(word=words[index], value=values[index]) for index in order)


def by_group(sets: Mapping[str, FoundWords], scores: Mapping[str, Floats]) -> dict[str, Any]:
    """A figure's `words` and `groups`: each word's score, and each group's mean."""
    words, groups = [], []
    for group, values in scores.items():
        scored = zip(sets[group].words, values, strict=True)
        words += [WordScore(word=word, value=value, group=group) for word, value in scored]
        mean, interval = values.mean(), mean_interval(values)
        groups.append(GroupMean(group=group, words=len(values), mean=mean, interval=interval))
    return {"words": words, "groups": groups}


def require_groups(subject: Subject, binding: Binding) -> None:
    """Stops a measure that pools the groups' words if the file has only a few stray ones."""
    if sets := binding.sets("groups", subject.role):
        try:
            comparable(sets)
        except TooFewWords:
            if not binding.has("classic_groups", "reference"):
                raise
            comparable(binding.sets("classic_groups", "reference"))


def two_sets(binding: Binding, use: Use, role: Role) -> list[FoundWords]:
    """The words of each group of a spec that has two, in the spec's order."""
    sets = comparable(binding.sets(use, role))
    return [sets[name] for name in binding.spec.groups]


def group_axis(subject: Subject, binding: Binding) -> tuple[Floats, list[FoundWords]]:
    """The unit line from the second group's mean to the first's, and the two groups."""
    groups = two_sets(binding, "groups", subject.role)
    first, second = (subject.directions(group).mean(axis=0) for group in groups)
    if np.linalg.norm(first - second) < NEGLIGIBLE:
        raise TooFewWords("the two groups' words have the same mean, so no line runs between them")
    return unit(first - second), groups


def pair_names(pairs: FoundWords) -> list[str]:
    return ["/".join(pair) for pair in zip(pairs.words[::2], pairs.words[1::2], strict=True)]
