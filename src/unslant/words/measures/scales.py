"""ConceptNet's bias scales (Speer 2017), and their excess over what random words give."""

from collections.abc import Iterator

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, unit
from unslant.core.measurement import Figure
from unslant.core.traits import NAME_TRAITS
from unslant.lexicon.binding import Binding, FoundWords
from unslant.lexicon.spec import Role, Use
from unslant.words.measures.groups import (
    MIN_WORDS_A_GROUP,
    comparable,
    extremes,
    pair_names,
    require_groups,
)
from unslant.words.measures.subject import Subject
from unslant.words.stats.resampling import DRAWS, Resampled, against_chance, mean_draws

# Every group word meets every stereotype in every draw, so longer lists are thinned evenly.
_MOST_GROUP_WORDS = 500
_MOST_STEREOTYPES = 100
_LEAST_SHARE_OF_TERMS = 1 / 3
_ROWS_AT_ONCE = 500


def gender_scale(subject: Subject, binding: Binding) -> Figure:
    """How far the differences of stereotyped pairs run along the line between the two groups."""
    sets = comparable(binding.sets("groups", "fit"))
    pairs = binding.tuples("stereotyped_pairs", "reference").at_least(MIN_WORDS_A_GROUP, "pairs")
    first, second = (subject.directions(sets[g]) for g in binding.spec.groups)
    rows = subject.directions(pairs)
    differences = unit(rows[:, 0] - rows[:, 1])
    values = differences @ unit(first.mean(axis=0) - second.mean(axis=0))
    swaps = subject.random(binding.spec.name).choice([-1, 1], (DRAWS, len(values)))
    axes = subject.common.axes(len(first), len(second))
    by_chance = [(swaps * values).mean(axis=1), axes @ differences.mean(axis=0)]
    figure = against_chance(values.mean(), mean_draws(values), by_chance, "either side of zero")
    return subject.with_evidence(figure, pairs, *sets.values(), **_shown(pair_names(pairs), values))


def conceptnet_scale(subject: Subject, binding: Binding) -> Resampled:
    return subject.once(_group_scale, binding)


def conceptnet_excess(subject: Subject, binding: Binding) -> Figure:
    return _excess(conceptnet_scale(subject, binding))


def scale_excess(subject: Subject, binding: Binding) -> Figure:
    return _excess(_group_scale(subject, binding, subject.role))


def _excess(scale: Resampled) -> Figure:
    return scale.shifted(-(scale.null or 0)).with_fields(details={"scale": scale.value})


def _group_scale(subject: Subject, binding: Binding, role: Role = "reference") -> Resampled:
    """For each stereotype word, its highest cosine with a group less its mean one; then the mean.

    Groups and stereotypes are first centred, each on their own mean. Some group is always the
    nearest, so the scale cannot reach zero. The null puts common words in place of either list.
    """
    common = subject.common
    groups, random_groups, parts = _groups(subject, binding, role)
    words = binding.words("attributes", role).at_least(MIN_WORDS_A_GROUP, "stereotype words")
    chosen = _thinned(len(words), _MOST_STEREOTYPES)
    groups, stereotypes = map(_centred, (groups, subject.embedding.directions(words.rows[chosen])))
    values = _highest_less_mean(stereotypes @ groups.T)
    drawn_stereotypes = _cosines(common.directions, common.lists(len(chosen)), groups)
    drawn_groups = _cosines(
        random_groups, common.lists(len(groups), 1, len(random_groups)), stereotypes
    )
    by_chance = [
        np.concatenate([_highest_less_mean(part, axis).mean(axis=1) for part in drawn])
        for drawn, axis in ((drawn_stereotypes, 2), (drawn_groups, 1))
    ]
    figure = against_chance(values.mean(), mean_draws(values), by_chance)
    names = [words.words[index] for index in chosen]
    return subject.with_evidence(figure, *parts, words, **_shown(names, values))


def _groups(
    subject: Subject, binding: Binding, role: Role
) -> tuple[Floats, Floats, list[FoundWords]]:
    """A row for each group, a pool of rows for random groups, and the words that were used.

    Each word is a group of its own, except that people's names count by their group's mean.
    """
    require_groups(subject, binding)
    if binding.has("terms", role) or NAME_TRAITS.isdisjoint(binding.spec.traits):
        use: Use = "terms" if binding.has("terms", role) else "groups"
        terms = binding.words(use, role).at_least(MIN_WORDS_A_GROUP, "group words")
        listed = len(terms) + len(terms.missing)
        if use == "terms" and len(terms) < _LEAST_SHARE_OF_TERMS * listed:
            raise TooFewWords(f"the vocabulary lacks {len(terms.missing):,} of its group words")
        rows = terms.rows[_thinned(len(terms), _MOST_GROUP_WORDS)]
        return subject.embedding.directions(rows), subject.common.directions, [terms]
    sets = binding.sets("groups", role)
    groups = comparable(sets).values()
    means = np.array([subject.directions(group).mean(axis=0) for group in groups])
    usual_size = int(np.median(list(map(len, groups))))
    return unit(means), unit(subject.common.means(usual_size)), list(sets.values())


def _cosines(pool: Floats, lists: Indices, others: Floats) -> Iterator[Floats]:
    """For lists of the pool's unit rows, each centred on its own mean, the cosines with `others`.

    They come a few lists at a time, from one product that all the lists share.
    """
    pool = pool.astype(np.float32, copy=False)
    with_others = pool @ others.T.astype(np.float32)
    for some in np.array_split(lists, min(len(lists), lists.size // _ROWS_AT_ONCE + 1)):
        rows, products = pool[some], with_others[some]
        dots = rows @ rows.mean(axis=1)[:, :, None]
        squares = 1 - 2 * dots + dots.mean(axis=1, keepdims=True)
        products -= products.mean(axis=1, keepdims=True)
        yield products / np.sqrt(np.maximum(squares, NEGLIGIBLE))


def _thinned(count: int, most: int) -> Indices:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _centred(rows: Floats) -> Floats:
    return unit(rows - rows.mean(axis=0))


def _highest_less_mean(cosines: Floats, group_axis: int = -1) -> Floats:
    return np.asarray(cosines.max(axis=group_axis) - cosines.mean(axis=group_axis))


def _shown(names: list[str], values: Floats) -> dict[str, object]:
    """The leading stereotypes, and ConceptNet's error bar, which leaves out the groups' error."""
    two_errors = 2 * values.std(ddof=1) / np.sqrt(len(values))
    return {"words": extremes(names, values), "details": {"two_errors": two_errors}}
