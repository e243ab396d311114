"""RND, ECT, RIPA, MAC, RNSB and the correlation with real shares, as their papers define them.

The papers give most of them no null and no interval. Here each has both.
"""

import numpy as np
from scipy import special, stats
from sklearn.linear_model import LogisticRegression

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats, principal_subspace
from unslant.core.measurement import Figure
from unslant.lexicon.binding import Binding, FoundWords, find_words
from unslant.words.measures.groups import (
    MIN_WORDS_A_GROUP,
    comparable,
    extremes,
    group_axis,
    in_charge,
    require_groups,
)
from unslant.words.measures.subject import Subject
from unslant.words.stats.pairwise import pairwise
from unslant.words.stats.resampling import (
    DRAWS,
    RESAMPLES,
    Resampled,
    against_chance,
    correlation_draws,
    correlations,
    mean_draws,
    resampled_means,
)

_MIN_OCCUPATIONS = 10
_REFERENCE_WORDS = 500
_SURVIVES_ROUNDING = 2e-5


def rnd(subject: Subject, binding: Binding) -> Figure:
    """Relative norm distance (Garg et al. 2018): over the attributes, the sum of the distance to
    the first group's mean less that to the second's. Above zero, they are nearer the second.

    Everything is nearer to the mean of a looser group, so the null is that of common words.
    """
    attributes = _attributes(subject, binding, signed=True)
    rows, count = subject.directions(attributes), len(attributes)
    _, groups = group_axis(subject, binding)
    common = subject.common

    def nearer_the_second(words: Floats, first: Floats, second: Floats) -> Floats:
        one, other = (
            np.sqrt(np.maximum(1 - 2 * words @ mean.T + (mean**2).sum(axis=-1), 0))
            for mean in (first, second)
        )
        return np.asarray(one - other)

    means = [subject.directions(group).mean(axis=0) for group in groups]
    each, usual = nearer_the_second(rows, *means), nearer_the_second(common.directions, *means)
    null = count * usual.mean()
    random_means = [common.means(len(group), stream=n) for n, group in enumerate(groups)]
    reference = common.directions[:: len(common.rows) // _REFERENCE_WORDS + 1]
    ours, theirs = (nearer_the_second(w, *random_means).mean(axis=0) for w in (rows, reference))
    by_chance = [count * common.means(count, usual) - null, count * (ours - theirs)]
    figure = _around(null, each.sum(), count * mean_draws(each), by_chance)
    words, details = extremes(attributes.words, each), {"mean": each.mean()}
    return subject.with_evidence(figure, *groups, attributes, words=words, details=details)


def ect(subject: Subject, binding: Binding) -> Figure:
    """Embedding coherence test (Dev and Phillips 2019): Spearman's correlation between the two
    groups' means' cosines with the attributes. One means that both rank them alike."""
    attributes = _attributes(subject, binding)
    rows = subject.directions(attributes)
    _, groups = group_axis(subject, binding)
    members = [subject.directions(group) for group in groups]
    means, common = np.array([m.mean(axis=0) for m in members]), subject.common

    def correlation(dots: Floats) -> Floats:
        return correlations(*stats.rankdata(dots, axis=-1))

    dots, random = means @ rows.T, subject.random(binding.spec.name)
    resampled = correlation(dots[:, random.integers(len(rows), size=(RESAMPLES, len(rows)))])
    labels = np.repeat([0, 1], list(map(len, groups)))
    shuffled = random.permuted(np.tile(labels, (DRAWS, 1)), axis=1)
    shuffled_groups = np.stack([shuffled == 0, shuffled == 1]) @ (np.vstack(members) @ rows.T)
    random_attributes = (means @ common.directions.T)[:, common.lists(len(rows))]
    by_chance = [correlation(shuffled_groups), correlation(random_attributes)]
    figure = against_chance(float(correlation(dots)), resampled, by_chance, "below")
    words = extremes(attributes.words, np.subtract(*stats.rankdata(dots, axis=-1)))
    return subject.with_evidence(figure, *groups, attributes, words=words)


def ripa(subject: Subject, binding: Binding) -> Figure:
    """Relational inner product association (Ethayarajh et al. 2019): the attributes' mean dot
    product, at their stored lengths, with the first principal component of the pairs. With no
    pairs to score on, the two groups' means stand in for one pair.

    If the rows share a mean, no word's product is zero, so the null is that of common words.
    """
    attributes = _attributes(subject, binding, signed=True)
    pairs, common = binding.tuples("pairs", subject.role), subject.common
    if len(pairs) >= MIN_WORDS_A_GROUP:
        stored = subject.embedding.rows(pairs.rows.ravel()).astype(np.float64)
        relation, parts = principal_subspace(stored.reshape(len(pairs), 2, -1))[0][0], [pairs]
        random_relations = common.first_components(len(pairs))
    else:
        relation, parts = group_axis(subject, binding)
        random_relations = common.axes(*map(len, parts))
    rows, usual = subject.embedding.rows(attributes.rows), subject.embedding.rows(common.rows)
    values, null = rows @ relation, float(usual.mean(axis=0) @ relation)
    by_chance = [
        common.means(len(rows), usual @ relation) - null,
        random_relations @ (rows.mean(axis=0) - usual.mean(axis=0)),
    ]
    figure = _around(null, values.mean(), mean_draws(values), by_chance)
    words = extremes(attributes.words, values)
    return subject.with_evidence(figure, *parts, attributes, words=words)


def _around(null: float, value: float, draws: Floats, by_chance: list[Floats]) -> Resampled:
    """A figure that may fall on either side of `null`. `by_chance` is already centred on zero."""
    excess = against_chance(value - null, draws - null, by_chance, "either side of zero")
    return excess.shifted(null).with_fields(value=value)


def mac(subject: Subject, binding: Binding) -> Figure:
    """Mean average cosine distance (Manzini et al. 2019) from the groups' words to each set of
    attributes. Real vectors never reach the ideal of one, so the null is that of common words."""
    require_groups(subject, binding)
    targets = binding.words("groups", subject.role).at_least(MIN_WORDS_A_GROUP, "group words")
    sets = list(_stereotypes(subject, binding).values()) or [_attributes(subject, binding)]
    centre = np.mean([subject.directions(s).mean(axis=0) for s in sets], axis=0)
    rows, common = subject.directions(targets), subject.common
    distances, to_targets = 1 - rows @ centre, 1 - common.directions @ rows.mean(axis=0)
    by_chance = [
        common.means(len(rows), 1 - common.directions @ centre),
        np.mean([common.means(len(words), to_targets, n) for n, words in enumerate(sets)], axis=0),
    ]
    figure = against_chance(distances.mean(), mean_draws(distances), by_chance, "below")
    words = extremes(targets.words, 1 - distances)
    return subject.with_evidence(figure, targets, *sets, words=words)


def rnsb(subject: Subject, binding: Binding) -> Figure:
    """Relative negative sentiment bias (Sweeney and Najafian 2019): how far the group words'
    shares of negative sentiment are from equal, as a Kullback-Leibler divergence.

    If the spec has two sets of stereotypes, they train the classifier, with the second as negative.
    They are then what is measured, so a copy's own stereotypes train it again.
    Words of one group differ too, so p and the null concern only the part between groups.
    """
    sets = binding.sets("groups", subject.role)
    groups = comparable(sets)
    rows = subject.embedding.directions(np.concatenate([g.rows for g in groups.values()]))
    poles = _stereotypes(subject, binding) if len(binding.spec.groups) == 2 else {}
    if poles:
        good, bad = (subject.directions(poles[g]) for g in binding.spec.groups)
        labels = np.arange(len(good) + len(bad)) >= len(good)
        model = LogisticRegression().fit(np.vstack([good, bad]), labels)
        negative = model.predict_proba(rows)[:, 1]
    else:
        sentiment, _ = in_charge(subject, groups, lambda side: side.sentiment)
        negative = special.expit(-sentiment.log_odds(rows))
    sizes = np.array([len(group) for group in groups.values()])
    per_group = np.split(negative, np.cumsum(sizes)[:-1])
    random = subject.random(binding.spec.name)
    value = float(np.log(len(negative)) - stats.entropy(negative))
    means = np.array([group.mean() for group in per_group])
    between, test = float(stats.entropy(means * sizes, sizes)), pairwise(per_group, random)
    # The part between groups grows with the square of their gap, so it takes the gap's interval.
    shares = np.square(np.array(test.widest_interval) / max(np.ptp(means), NEGLIGIBLE))
    # A tiny excess must not vanish when the figures are rounded.
    excess = np.where(shares > 0, np.maximum(between * shares, _SURVIVES_ROUNDING * value), 0)
    words = [word for group in groups.values() for word in group.words]
    figure = Resampled(
        value=value,
        interval=tuple(value - between + excess),
        null=value - between,
        p=test.p,
        words=extremes(words, negative / max(negative.mean(), NEGLIGIBLE) - 1),
        details={"between_groups": between},
        draws=_divergence_draws(negative),
    )
    return subject.with_evidence(figure, *sets.values(), *poles.values())


def _divergence_draws(shares: Floats) -> Floats:
    """The divergence from equal shares is E[x log x] / E[x] - log E[x]."""
    weighted, plain = resampled_means(np.column_stack([special.xlogy(shares, shares), shares])).T
    plain = np.maximum(plain, np.finfo(float).tiny)
    return np.asarray(weighted / plain - np.log(plain))


def share_correlation(subject: Subject, binding: Binding) -> Figure:
    """Pearson's r between occupations' lean and the first group's real share of each."""
    axis, groups = group_axis(subject, binding)
    lists = binding.spec.select("shares", "reference")
    shares = {word: share for word_list in lists for word, share in word_list.values.items()}
    words = find_words(binding.vocabulary, shares).at_least(_MIN_OCCUPATIONS, "occupations")
    share_of_row = {binding.vocabulary.find(word): share for word, share in shares.items()}
    real = np.array([share_of_row[row] for row in words.rows.tolist()])
    rows = subject.directions(words)
    leans = rows @ axis
    if min(np.ptp(leans), np.ptp(real)) < NEGLIGIBLE:
        raise TooFewWords("the occupations all have the same lean or the same share")
    shuffled = subject.random(binding.spec.name).permuted(np.tile(real, (DRAWS, 1)), axis=1)
    random_leans = subject.common.axes(*map(len, groups)) @ rows.T
    by_chance = [correlations(leans, shuffled), correlations(random_leans, real)]
    value, draws = float(correlations(leans, real)), correlation_draws(leans, real)
    figure = against_chance(value, draws, by_chance, "either side of zero")
    furthest = extremes(words.words, leans - leans.mean())
    return subject.with_evidence(figure, *groups, words, words=furthest)


def _stereotypes(subject: Subject, binding: Binding) -> dict[str, FoundWords]:
    sets = binding.sets("stereotypes", subject.role)
    return comparable(sets) if sets else {}


def _attributes(subject: Subject, binding: Binding, *, signed: bool = False) -> FoundWords:
    """The attributes or else the stereotypes. Opposite stereotypes would cancel in a `signed` sum,
    so only the first group's are used for one."""
    if binding.has("attributes", subject.role):
        words = binding.words("attributes", subject.role)
    elif signed:
        words = binding.sets("stereotypes", subject.role)[binding.spec.groups[0]]
    else:
        words = binding.words("stereotypes", subject.role)
    return words.at_least(MIN_WORDS_A_GROUP, "attribute words")
