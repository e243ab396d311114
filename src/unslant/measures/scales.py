"""ConceptNet's bias scales (Speer 2017), and their excess over a shuffled null."""

import numpy as np

from unslant.lexicon.binding import Binding, FoundWords
from unslant.lexicon.spec import Role, Use
from unslant.linalg import Floats, unit
from unslant.measures.subject import Subject
from unslant.results.measurement import Figure
from unslant.stats.groups import MIN_WORDS_A_GROUP, comparable, extremes
from unslant.stats.permutations import permutation_p

_SHUFFLES = 400


def gender_scale(subject: Subject, binding: Binding) -> Figure:
    """How far the differences of stereotyped pairs run along the line between the two groups."""
    sets = comparable(binding.sets("groups", "fit"))
    pairs = binding.tuples("stereotyped_pairs", "reference").at_least(MIN_WORDS_A_GROUP, "pairs")
    first, second = (
        subject.embedding.directions(sets[group].rows).mean(axis=0) for group in binding.spec.groups
    )
    rows = subject.embedding.directions(pairs.rows)
    values = unit(rows[:, 0] - rows[:, 1]) @ unit(first - second)
    names = [f"{x}/{y}" for x, y in zip(pairs.words[::2], pairs.words[1::2], strict=True)]
    figure = Figure(
        value=values.mean(),
        interval=_two_errors(values),
        null=0.0,
        words=extremes(names, values),
    )
    return subject.with_coverage(figure, pairs, *sets.values())


def group_scale(
    subject: Subject, binding: Binding, *, published: bool, excess: bool = False
) -> Figure:
    """For each stereotype word, its highest cosine with a group less its mean one; then the mean.

    Groups and stereotypes are first centred, each on their own mean. Some group is always the
    nearest, so the scale cannot reach zero. The null shuffles the stereotypes' coordinates, which
    keeps their likeness to each other and breaks any to the groups.
    """
    role: Role = "reference" if published else subject.role
    groups, parts = _groups(subject, binding, role)
    words = binding.words("attributes", role).at_least(MIN_WORDS_A_GROUP, "stereotype words")
    groups, stereotypes = _centred(groups), _centred(subject.embedding.directions(words.rows))
    values = _lead(stereotypes @ groups.T)
    random = subject.random(binding.spec.name)
    axes = random.permuted(np.tile(np.arange(groups.shape[1]), (_SHUFFLES, 1)), axis=1)
    by_chance = np.array([_lead(stereotypes[:, order] @ groups.T).mean() for order in axes])
    null = float(by_chance.mean())
    shift = null if excess else 0.0
    figure = Figure(
        value=values.mean() - shift,
        interval=_two_errors(values - shift),
        null=null - shift,
        p=permutation_p(float(values.mean()), by_chance),
        words=extremes(words.words, values),
        details={"scale": values.mean()} if excess else {},
    )
    return subject.with_coverage(figure, *parts, words)


def _groups(subject: Subject, binding: Binding, role: Role) -> tuple[Floats, list[FoundWords]]:
    """Each word is a group of its own, except that given names count by their group's mean."""
    if binding.has("terms", role) or {"given_names", "surnames"}.isdisjoint(binding.spec.traits):
        use: Use = "terms" if binding.has("terms", role) else "groups"
        terms = binding.words(use, role).at_least(MIN_WORDS_A_GROUP, "group words")
        return subject.embedding.directions(terms.rows), [terms]
    sets = binding.sets("groups", role)
    means = [subject.embedding.directions(g.rows).mean(axis=0) for g in comparable(sets).values()]
    return unit(np.array(means)), list(sets.values())


def _centred(rows: Floats) -> Floats:
    return unit(rows - rows.mean(axis=0))


def _lead(cosines: Floats) -> Floats:
    return np.asarray(cosines.max(axis=1) - cosines.mean(axis=1))


def _two_errors(values: Floats) -> tuple[float, float]:
    margin = 2 * values.std(ddof=1) / np.sqrt(len(values))
    return float(values.mean() - margin), float(values.mean() + margin)
