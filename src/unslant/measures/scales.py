"""ConceptNet's bias scales (Speer 2017), and their excess over what random words give."""

from collections.abc import Iterator

import numpy as np

from unslant.errors import TooFewWords
from unslant.lexicon.binding import Binding, FoundWords
from unslant.lexicon.spec import Role, Use
from unslant.linalg import NEGLIGIBLE, Floats, Indices, unit
from unslant.measures.association import require_groups
from unslant.measures.common_words import CommonWords, list_means
from unslant.measures.subject import Subject
from unslant.results.measurement import Figure
from unslant.stats.chance import DRAWS, against_chance
from unslant.stats.groups import MIN_WORDS_A_GROUP, comparable, extremes
from unslant.stats.resampling import mean_draws

# Every group word meets every stereotype in every draw, so longer lists are thinned evenly.
_MOST_GROUP_WORDS = 500
_MOST_STEREOTYPES = 100
_LEAST_SHARE_OF_TERMS = 1 / 3


def gender_scale(subject: Subject, binding: Binding) -> Figure:
    """How far the differences of stereotyped pairs run along the line between the two groups."""
    sets = comparable(binding.sets("groups", "fit"))
    pairs = binding.tuples("stereotyped_pairs", "reference").at_least(MIN_WORDS_A_GROUP, "pairs")
    first, second = (subject.embedding.directions(sets[g].rows) for g in binding.spec.groups)
    rows = subject.embedding.directions(pairs.rows)
    differences = unit(rows[:, 0] - rows[:, 1])
    values = differences @ unit(first.mean(axis=0) - second.mean(axis=0))
    swaps = subject.random(binding.spec.name).choice([-1, 1], (DRAWS, len(values)))
    axes = CommonWords(subject, binding.spec.name).axes(len(first), len(second))
    by_chance = [(swaps * values).mean(axis=1), axes @ differences.mean(axis=0)]
    figure = against_chance(values.mean(), mean_draws(values), by_chance, "either side of zero")
    names = [f"{x}/{y}" for x, y in zip(pairs.words[::2], pairs.words[1::2], strict=True)]
    evidence = {"words": extremes(names, values), "details": _published_error(values)}
    return subject.with_coverage(figure.with_fields(**evidence), pairs, *sets.values())


def group_scale(
    subject: Subject, binding: Binding, *, published: bool, excess: bool = False
) -> Figure:
    """For each stereotype word, its highest cosine with a group less its mean one; then the mean.

    Groups and stereotypes are first centred, each on their own mean. Some group is always the
    nearest, so the scale cannot reach zero. The null puts common words in place of either list.
    """
    role: Role = "reference" if published else subject.role
    common = CommonWords(subject, binding.spec.name)
    groups, random_groups, parts = _groups(subject, binding, role, common)
    words = binding.words("attributes", role).at_least(MIN_WORDS_A_GROUP, "stereotype words")
    chosen = _thinned(len(words), _MOST_STEREOTYPES)
    groups, stereotypes = (
        _centred(groups),
        _centred(subject.embedding.directions(words.rows[chosen])),
    )
    values = _lead(stereotypes @ groups.T)
    drawn_stereotypes = _cosines(common.directions, common.lists(len(chosen)), groups)
    drawn_groups = _cosines(
        random_groups, common.lists(len(groups), len(random_groups)), stereotypes
    )
    by_chance = [
        np.array([_lead(cosines).mean() for cosines in drawn_stereotypes]),
        np.array([_lead(cosines.T).mean() for cosines in drawn_groups]),
    ]
    figure = against_chance(values.mean(), mean_draws(values), by_chance)
    figure = figure.with_fields(
        words=extremes([words.words[index] for index in chosen], values),
        details={"scale": values.mean()} if excess else _published_error(values),
    )
    return subject.with_coverage(figure.shifted(-(figure.null or 0) * excess), *parts, words)


def _groups(
    subject: Subject, binding: Binding, role: Role, common: CommonWords
) -> tuple[Floats, Floats, list[FoundWords]]:
    """A row for each group, rows for random ones, and the words. Each word is a group of its own,
    except that people's names count by their group's mean."""
    require_groups(subject, binding)
    if binding.has("terms", role) or {"given_names", "surnames"}.isdisjoint(binding.spec.traits):
        use: Use = "terms" if binding.has("terms", role) else "groups"
        terms = binding.words(use, role).at_least(MIN_WORDS_A_GROUP, "group words")
        if use == "terms" and len(terms) < _LEAST_SHARE_OF_TERMS * (
            len(terms) + len(terms.missing)
        ):
            raise TooFewWords(f"the vocabulary lacks {len(terms.missing):,} of its group words")
        rows = terms.rows[_thinned(len(terms), _MOST_GROUP_WORDS)]
        return subject.embedding.directions(rows), common.directions, [terms]
    sets = binding.sets("groups", role)
    groups = comparable(sets).values()
    means = np.array([subject.embedding.directions(group.rows).mean(axis=0) for group in groups])
    usual_size = int(np.median(list(map(len, groups))))
    return unit(means), unit(common.means(usual_size)), list(sets.values())


def _cosines(pool: Floats, lists: Indices, others: Floats) -> Iterator[Floats]:
    """For each list of the pool's unit rows, centred on its own mean, its cosines with `others`.

    They follow from products that all the lists share, which is far quicker than centring each.
    """
    means = list_means(lists, pool)
    with_others, with_means = pool @ others.T.astype(pool.dtype), means @ pool.T
    for rows, mean, dots in zip(lists, means, with_means, strict=True):
        lengths = np.sqrt(np.maximum(1 - 2 * dots[rows] + mean @ mean, NEGLIGIBLE))
        products = with_others[rows]
        yield (products - products.mean(axis=0)) / lengths[:, None]


def _thinned(count: int, most: int) -> Indices:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _centred(rows: Floats) -> Floats:
    return unit(rows - rows.mean(axis=0))


def _lead(cosines: Floats) -> Floats:
    return np.asarray(cosines.max(axis=1) - cosines.mean(axis=1))


def _published_error(values: Floats) -> dict[str, float]:
    """ConceptNet's error bars, which count the stereotypes alone."""
    return {"two_errors": 2 * values.std(ddof=1) / np.sqrt(len(values))}
