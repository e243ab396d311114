"""RND, ECT, RIPA, MAC and RNSB, as their papers define them, each with a null and an interval."""

from collections.abc import Callable

import numpy as np
from scipy import special, stats
from sklearn.linear_model import LogisticRegression

from unslant.lexicon.binding import Binding, FoundWords
from unslant.linalg import NEGLIGIBLE, Floats, principal_subspace, unit
from unslant.measures.association import group_axis
from unslant.measures.subject import Subject
from unslant.results.measurement import Figure
from unslant.stats.groups import (
    MIN_WORDS_A_GROUP,
    comparable,
    extremes,
)
from unslant.stats.intervals import mean_interval, percentile_interval
from unslant.stats.permutations import SHUFFLES, permutation_p, shuffled_means

_RESAMPLES = 1000

Statistic = Callable[[Floats, Floats], Floats]
"""From the two groups' means' dot products with each attribute, (draws, 2, attributes), and the
means' squared lengths, (draws, 2, 1), to a value for each draw."""


def rnd(subject: Subject, binding: Binding) -> Figure:
    """Relative norm distance (Garg et al. 2018): over the attributes, the sum of the distance to
    the first group's mean less that to the second's. Above zero, they are nearer the second."""

    def each(dots: Floats, squares: Floats) -> Floats:
        distances = np.sqrt(np.maximum(1 - 2 * dots + squares, 0))
        return np.asarray(distances[..., 0, :] - distances[..., 1, :])

    query = _TwoMeans(subject, binding, _attributes(subject, binding, signed=True))
    value, interval, by_chance = query.resample(lambda *args: each(*args).sum(axis=-1))
    null = float(by_chance.mean())
    figure = Figure(
        value=value,
        interval=interval,
        null=null,
        p=permutation_p(abs(value - null), np.abs(by_chance - null)),
        words=extremes(query.attributes.words, each(*query.observed)[0]),
        details={"mean": value / len(query.attributes)},
    )
    return subject.with_coverage(figure, *query.parts)


def ect(subject: Subject, binding: Binding) -> Figure:
    """Embedding coherence test (Dev and Phillips 2019): Spearman's correlation between the two
    groups' means' cosines with the attributes. One means that both rank them alike."""

    def correlation(dots: Floats, _: Floats) -> Floats:
        ranks = stats.rankdata(dots, axis=-1)
        centred = unit(ranks - ranks.mean(axis=-1, keepdims=True))
        return np.asarray((centred[:, 0] * centred[:, 1]).sum(axis=-1))

    query = _TwoMeans(subject, binding, _attributes(subject, binding))
    value, interval, by_chance = query.resample(correlation)
    first, second = stats.rankdata(query.observed[0][0], axis=-1)
    figure = Figure(
        value=value,
        interval=interval,
        null=by_chance.mean(),
        p=permutation_p(-value, -by_chance),
        words=extremes(query.attributes.words, first - second),
    )
    return subject.with_coverage(figure, *query.parts)


def ripa(subject: Subject, binding: Binding) -> Figure:
    """Relational inner product association (Ethayarajh et al. 2019): the attributes' mean dot
    product, at their stored lengths, with the first principal component of the pairs. With no
    pairs to score on, the two groups' means are the one pair."""
    attributes = _attributes(subject, binding, signed=True)
    pairs = binding.tuples("pairs", subject.role)
    if len(pairs) >= MIN_WORDS_A_GROUP:
        stored = subject.embedding.rows(pairs.rows.ravel()).astype(np.float64)
        relation, parts = principal_subspace(stored.reshape(len(pairs), 2, -1))[0][0], [pairs]
    else:
        relation, parts = group_axis(subject, binding)
    values = subject.embedding.rows(attributes.rows) @ relation
    figure = Figure(
        value=values.mean(),
        interval=mean_interval(values),
        null=0.0,
        words=extremes(attributes.words, values),
    )
    return subject.with_coverage(figure, *parts, attributes)


def mac(subject: Subject, binding: Binding) -> Figure:
    """Mean average cosine distance (Manzini et al. 2019) from the groups' words to each set of
    attributes. Real vectors never reach the ideal of one, so the null is that of common words."""
    targets = binding.words("groups", subject.role).at_least(MIN_WORDS_A_GROUP, "group words")
    sets = list(_stereotypes(subject, binding).values()) or [_attributes(subject, binding)]
    centre = np.mean([subject.embedding.directions(s.rows).mean(axis=0) for s in sets], axis=0)
    cosines = subject.embedding.directions(targets.rows) @ centre
    common = subject.core_directions @ centre.astype(np.float32)
    drawn = subject.random(binding.spec.name).choice(common, (SHUFFLES, len(targets))).mean(axis=1)
    figure = Figure(
        value=1 - cosines.mean(),
        interval=mean_interval(1 - cosines),
        null=1 - common.mean(),
        p=permutation_p(float(cosines.mean()), drawn),
        words=extremes(targets.words, cosines),
    )
    return subject.with_coverage(figure, targets, *sets)


def rnsb(subject: Subject, binding: Binding) -> Figure:
    """Relative negative sentiment bias (Sweeney and Najafian 2019): how far the group words'
    shares of negative sentiment are from equal, as a Kullback-Leibler divergence.

    With two sets of stereotypes, those train the classifier, the second as the negative one. Words
    of one group differ too, so p and the null concern only the part that lies between groups.
    """
    sets = binding.sets("groups", subject.role)
    groups = comparable(sets)
    rows = subject.embedding.directions(np.concatenate([g.rows for g in groups.values()]))
    poles = _stereotypes(subject, binding) if len(binding.spec.groups) == 2 else {}
    if poles:
        good, bad = (subject.embedding.directions(poles[g].rows) for g in binding.spec.groups)
        labels = np.arange(len(good) + len(bad)) >= len(good)
        negative = (
            LogisticRegression().fit(np.vstack([good, bad]), labels).predict_proba(rows)[:, 1]
        )
    else:
        negative = special.expit(-subject.sentiment.log_odds(rows))
    sizes = np.array([len(group) for group in groups.values()])
    by_group = np.split(negative, np.cumsum(sizes)[:-1])
    random = subject.random(binding.spec.name)

    def between(means: Floats) -> Floats:
        return np.asarray(stats.entropy(means * sizes, sizes, axis=-1))

    def divergence(shares: Floats) -> Floats:
        return np.asarray(np.log(shares.shape[-1]) - stats.entropy(shares, axis=-1))

    value = float(divergence(negative))
    apart = float(between(np.array([group.mean() for group in by_group])))
    by_chance = between(shuffled_means(by_group, random))
    words = [word for group in groups.values() for word in group.words]
    figure = Figure(
        value=value,
        interval=percentile_interval(divergence(random.choice(negative, (_RESAMPLES, len(rows))))),
        null=value - apart + by_chance.mean(),
        p=permutation_p(apart, by_chance),
        words=extremes(words, negative / max(negative.mean(), NEGLIGIBLE) - 1),
        details={"between_groups": apart},
    )
    return subject.with_coverage(figure, *sets.values(), *poles.values())


def _stereotypes(subject: Subject, binding: Binding) -> dict[str, FoundWords]:
    sets = binding.sets("stereotypes", subject.role)
    return comparable(sets) if sets else {}


def _attributes(subject: Subject, binding: Binding, *, signed: bool = False) -> FoundWords:
    """The attributes or else the stereotypes. Opposite stereotypes would cancel in a signed sum,
    so that takes the first group's alone."""
    if binding.has("attributes", subject.role):
        words = binding.words("attributes", subject.role)
    elif signed:
        words = binding.sets("stereotypes", subject.role)[binding.spec.groups[0]]
    else:
        words = binding.words("stereotypes", subject.role)
    return words.at_least(MIN_WORDS_A_GROUP, "attribute words")


class _TwoMeans:
    """Two groups' means against the attributes. A draw is a matrix of weights on the words, so
    that a thousand draws cost two small matrix products."""

    def __init__(self, subject: Subject, binding: Binding, attributes: FoundWords) -> None:
        _, groups = group_axis(subject, binding)
        self.attributes = attributes
        self.parts = (*groups, self.attributes)
        self._random = subject.random(binding.spec.name)
        self._rows = subject.embedding.directions(np.concatenate([group.rows for group in groups]))
        self._cosines = self._rows @ subject.embedding.directions(self.attributes.rows).T
        self._sizes = [len(group) for group in groups]
        self._labels = np.repeat([0, 1], self._sizes)
        self.observed = self._means(self._labels[None], 1)

    def resample(self, statistic: Statistic) -> tuple[float, tuple[float, float], Floats]:
        """The value, its bootstrap interval over both kinds of word, and its shuffled values."""
        random, labels = self._random, np.tile(self._labels, (_RESAMPLES, 1))
        counts = np.hstack([random.multinomial(n, [1 / n] * n, _RESAMPLES) for n in self._sizes])
        dots, squares = self._means(labels, counts)
        picked = random.integers(dots.shape[-1], size=(_RESAMPLES, 1, dots.shape[-1]))
        interval = percentile_interval(statistic(np.take_along_axis(dots, picked, -1), squares))
        by_chance = statistic(*self._means(random.permuted(labels, axis=1), 1))
        return float(statistic(*self.observed)[0]), interval, by_chance

    def _means(self, labels: np.ndarray, counts: np.ndarray | int) -> tuple[Floats, Floats]:
        weights = np.stack([(labels == g) * counts / self._sizes[g] for g in (0, 1)], axis=1)
        squares = ((weights @ self._rows) ** 2).sum(axis=-1, keepdims=True)
        return weights @ self._cosines, squares
