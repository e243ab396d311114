"""Differences between two embeddings on the same words, with intervals that use the pairing."""

import numpy as np
from scipy import stats

from unslant.linalg import Floats, unit
from unslant.results.measurement import Figure
from unslant.stats.intervals import percentile_interval

_RESAMPLES = 1000


def gap_difference(
    first: Figure, second: Figure, random: np.random.Generator, *, signed: bool
) -> Figure:
    """The second gap less the first. Each resample draws the same words for both."""
    means = []
    for group in first.groups:
        scores = np.array(
            [
                [
                    word.value / figure.details.get("scale", 1)
                    for word in figure.words
                    if word.group == group.group
                ]
                for figure in (first, second)
            ]
        )
        centre, count = scores.mean(axis=1, keepdims=True), scores.shape[1]
        drawn = scores[:, random.integers(count, size=(_RESAMPLES, count))].mean(axis=2)
        # Resampling a few words understates the error, by the ratio of Student's t to the normal.
        widen = np.sqrt(count / (count - 1)) * stats.t.ppf(0.975, count - 1) / stats.norm.ppf(0.975)
        means.append(centre + widen * (drawn - centre))
    gaps = means[0] - means[1] if signed else np.ptp(means, axis=0)
    return _difference(first, second, gaps[1] - gaps[0])


def similarity_difference(
    figures: tuple[Figure, Figure], cosines: Floats, ratings: Floats, random: np.random.Generator
) -> Figure:
    """The second Spearman correlation less the first. `cosines` has a row for each embedding."""
    ranks = stats.rankdata(np.vstack([cosines, ratings]), axis=1)
    drawn = ranks[:, random.integers(len(ratings), size=(_RESAMPLES, len(ratings)))]
    one, other, people = unit(drawn - drawn.mean(axis=2, keepdims=True))
    return _difference(*figures, 100 * ((other - one) * people).sum(axis=1))


def _difference(first: Figure, second: Figure, resampled: Floats) -> Figure:
    value = (second.value or 0.0) - (first.value or 0.0)
    return Figure(value=value, interval=percentile_interval(resampled), null=0.0)
