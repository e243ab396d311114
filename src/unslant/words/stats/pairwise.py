"""Differences between groups' means, with one procedure for both the test and the interval.

Each pair gets Welch's t, so that groups may differ in size and spread. Shuffling the words among
the groups then shows how small the smallest p gets by chance (Westfall and Young 1993). That
allows for the number of pairs and scorers, and for scores that are far from normal.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from unslant.core.linalg import NEGLIGIBLE, Floats
from unslant.core.measurement import ALPHA, Figure, rounded
from unslant.words.stats.resampling import blocks, critical_value, permutation_p

SHUFFLES = 1000
_SMALLEST_P = 1e-100


@dataclass(frozen=True)
class Pairwise:
    """Its arrays have a row for each pair of groups and a column for each scorer."""

    differences: Floats
    """The earlier group's mean less the later one's."""
    errors: Floats
    freedom: Floats
    by_chance: Floats
    """The strongest evidence of any pair, in each shuffle."""
    gap_by_chance: float
    """The widest difference, on average over the shuffles."""

    @property
    def p(self) -> float:
        """The p for the claim that no two groups differ. It is never under one pair's own p."""
        evidence = float(_evidence(self.differences / self.errors, self.freedom).max())
        alone = max(np.exp(-evidence), 1 / (1 + len(self.by_chance)))
        return max(permutation_p(evidence, self.by_chance), alone)

    @property
    def margins(self) -> Floats:
        """Each difference's margin of error. p is under 5% exactly when one is exceeded."""
        return self._margins_at(min(np.exp(-critical_value(self.by_chance)), ALPHA))

    @property
    def interval(self) -> tuple[float, float]:
        """For the difference between just two groups."""
        difference, margin = self.differences.item(), self.margins.item()
        return difference - margin, difference + margin

    @property
    def widest_interval(self) -> tuple[float, float]:
        """For the widest true difference. It starts at zero unless p is under 5%.

        The top needs no allowance for many pairs: it only has to cover the one that is widest.
        """
        sizes = np.abs(self.differences)
        low = max(0.0, float((sizes - self.margins).max()))
        return low, float((sizes + self._margins_at(ALPHA)).max())

    def with_variance(self, variance: Floats, freedom: int) -> Self:
        """With a further source of error in each pair, by Satterthwaite's rule."""
        own = self.errors**2
        pooled = (own + variance) ** 2 / (own**2 / self.freedom + variance**2 / freedom)
        return replace(self, errors=np.sqrt(own + variance), freedom=pooled)

    def _margins_at(self, level: float) -> Floats:
        return np.asarray(-special.stdtrit(self.freedom, level / 2) * self.errors)


def pairwise(
    groups: Sequence[Floats], random: np.random.Generator, *, centred: bool = False
) -> Pairwise:
    """Each group has a score for each word or, with several scorers, a row of scores.

    `centred` shuffles each word's distance from its group's mean, in place of its score.
    """
    sizes = np.array([len(group) for group in groups])
    scores = np.concatenate(groups).reshape(sizes.sum(), -1)
    scores = scores - scores.mean(axis=0)
    pool = scores
    if centred:
        parts = np.split(scores, np.cumsum(sizes)[:-1])
        pool = np.vstack([(x - x.mean(axis=0)) * np.sqrt(len(x) / (len(x) - 1)) for x in parts])
    evidence, gaps = [], []
    for count in blocks(SHUFFLES, scores.size + len(groups) ** 2 * scores.shape[1]):
        shuffled = pool[random.permuted(np.tile(np.arange(len(scores)), (count, 1)), axis=1)]
        differences, errors, freedom = _welch(shuffled, sizes)
        evidence.append(_strongest(differences / errors, freedom))
        gaps.append(np.abs(differences).max(axis=(1, 2)))
    differences, errors, freedom = (part[0] for part in _welch(scores[None], sizes))
    by_chance = np.concatenate(evidence)
    return Pairwise(differences, errors, freedom, by_chance, float(np.concatenate(gaps).mean()))


def crossed_pairwise(
    groups: Sequence[Floats], lists: Sequence[Floats], random: np.random.Generator
) -> Pairwise:
    """Compares groups of rows by their dot product with the sum of the lists' mean rows.

    The lists are samples too. Two real groups differ along almost any direction, so counting the
    groups' words alone would find bias against any random list.
    """
    towards = np.sum([rows.mean(axis=0) for rows in lists], axis=0)
    # A strong bias widens uncentred shuffles, and could be missed once the lists' error is added.
    test = pairwise([rows @ towards for rows in groups], random, centred=True)
    first, second = np.triu_indices(len(groups), k=1)
    means = np.array([rows.mean(axis=0) for rows in groups])
    for rows in lists:
        # The covariance of the list's mean is `spread.T @ spread`.
        spread = _deviations(rows)
        along = means @ spread.T
        variance = np.square(along[first] - along[second]).sum(axis=1)
        # Noise in the groups' means shows in that variance, and the test already counts it.
        noise = np.array([np.square(_deviations(group) @ spread.T).sum() for group in groups])
        further = np.maximum(variance - noise[first] - noise[second], 0)
        test = test.with_variance(further[:, None], len(rows) - 1)
    return test


def _deviations(rows: Floats) -> Floats:
    scaled = (rows - rows.mean(axis=0)) / np.sqrt(len(rows) * (len(rows) - 1))
    # A long list's triangular factor has the same products, in fewer rows.
    return np.asarray(np.linalg.qr(scaled, mode="r") if len(rows) > 2 * rows.shape[1] else scaled)


def _welch(shuffled: Floats, sizes: np.ndarray) -> tuple[Floats, Floats, Floats]:
    """Differences, errors and degrees of freedom, each of shape (shuffles, pairs, scorers), from
    scores of shape (shuffles, words, scorers)."""
    starts, counts = np.cumsum(sizes) - sizes, sizes[:, None]
    means = np.add.reduceat(shuffled, starts, axis=1) / counts
    squares = np.add.reduceat(shuffled**2, starts, axis=1) / counts - means**2
    # The floor keeps rounding noise from counting as a difference where all words score alike.
    variances = np.maximum(squares / (counts - 1), NEGLIGIBLE**2)
    shares = variances**2 / (counts - 1)
    first, second = np.triu_indices(len(sizes), k=1)
    both = variances[:, first] + variances[:, second]
    freedom = both**2 / (shares[:, first] + shares[:, second])
    return means[:, first] - means[:, second], np.sqrt(both), freedom


def _strongest(t: Floats, freedom: Floats) -> Floats:
    """The greatest evidence in each shuffle. Student's p is slow to compute, so a t is skipped if
    it would lose even under the normal distribution, whose tails are thinner."""
    t, freedom = np.abs(t).reshape(len(t), -1), freedom.reshape(len(t), -1)
    largest = np.arange(len(t)), t.argmax(axis=1)
    best = _evidence(t[largest], freedom[largest])
    rivals = t > -special.ndtri(np.exp(-best) / 2)[:, None]
    rivals[largest] = False
    np.maximum.at(best, np.nonzero(rivals)[0], _evidence(t[rivals], freedom[rivals]))
    return best


def _evidence(t: Floats, freedom: Floats) -> Floats:
    """Minus the logarithm of the two-sided p."""
    return np.asarray(-np.log(np.maximum(2 * special.stdtr(freedom, -np.abs(t)), _SMALLEST_P)))


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's correction: each p scaled by how many tests are still open at its rank."""
    order = np.argsort(ps, kind="stable")
    corrected = np.empty(len(ps))
    corrected[order] = np.maximum.accumulate(np.take(ps, order) * np.arange(len(ps), 0, -1))
    return [min(float(p), 1.0) for p in corrected]


def with_holm(figures: Sequence[Figure]) -> list[dict[str, float]]:
    """Each figure's details with `p_holm`, corrected over those that have a p."""
    corrected = iter(holm([figure.p for figure in figures if figure.p is not None]))
    return [
        figure.details | ({} if figure.p is None else {"p_holm": rounded(next(corrected))})
        for figure in figures
    ]
