"""The directions that show bias, and maps that shrink rows along them and change little else."""

from dataclasses import dataclass

import numpy as np

from unslant.core.classifiers import sentiment_directions
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, span_of, unit
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import data_lines
from unslant.vectors.transform.steps import UnitAffine
from unslant.words.methods.balanced.sample import Sample, rows_to_fit

WIDE = 200
"""With fewer dimensions than this, classifiers are sensitive to every direction."""
_WEAKEST_CHANGE = 0.02
_FREQUENT_WORDS = 6000
_ZIPF_OFFSET, _OPINION_OFFSET = 10, 100
"""A word's weight is one over its rank plus this. Reviews use opinion words more than others do."""
_RIDGE = 3.0
_FEELING_WEIGHT = 0.4
_SENSITIVITY_WEIGHT = 10.0


@dataclass(frozen=True, eq=False)
class BiasDirections:
    """The directions in which no group should stand apart."""

    sentiment: Floats
    """The weights of classifiers of opinion words, as unit rows."""
    sensitivity: Floats
    """A covariance: how much classifiers of texts, opinions and slurs rely on each direction."""
    degrading: Floats
    """From common words to degrading sexual terms: one row, or none."""
    slurs: Indices

    @classmethod
    def of(cls, sample: Sample, degrading: list[Binding]) -> "BiasDirections":
        positive, opinion = sample.opinions[0], np.concatenate(sample.opinions)
        sentiment: Floats = np.zeros((0, sample.dimensions))
        if len(opinion):
            rows = sample.gather(opinion) - sample.centre
            labels = np.arange(len(opinion)) < len(positive)
            spread = np.sqrt(sample.spectrum[0].sum())
            sentiment = sentiment_directions(rows / spread, labels, sample.settings.seed)
        terms = sample.gather(rows_to_fit(degrading, ["traits"]))
        towards = unit(terms.mean(axis=0, keepdims=True) - sample.centre) if len(terms) else terms
        slurs = rows_to_fit(degrading, ["attributes", "traits"])
        feelings = _FEELING_WEIGHT * (covariance(sentiment) + covariance(towards))
        return cls(sentiment, _text_sensitivity(sample) + feelings, towards, slurs)

    def least_sensitive(self, sample: Sample, count: int) -> Floats:
        """The unit rows that classifiers rely on least, avoiding the one that pads names."""
        taken = sample.low_variance_direction(self.sentiment[:1])[None]
        _, axes = np.linalg.eigh(
            self.sensitivity + covariance(sample.directions) + covariance(taken)
        )
        return np.asarray(axes.T[np.arange(count) % len(axes)])

    def insensitive_part(self, row: Floats) -> Floats:
        return np.linalg.solve(
            np.eye(len(row)) + _SENSITIVITY_WEIGHT * len(row) * self.sensitivity, row
        )


def _text_sensitivity(sample: Sample) -> Floats:
    """Estimate, with no labelled text, how much a classifier of texts relies on each direction.

    Its weights are a sum of words, mostly frequent ones and opinions, scaled down along the
    directions in which all texts vary much.
    """
    found = map(sample.vocabulary.find, data_lines("common-words.txt")[:_FREQUENT_WORDS])
    ranked = [(rank, row) for rank, row in enumerate(found) if row is not None]
    dimensions = sample.dimensions
    if len(ranked) < dimensions:
        return np.eye(dimensions) / dimensions
    ranks, rows = np.array(ranked).T
    frequencies = 1 / (ranks + _ZIPF_OFFSET)
    words = sample.gather(rows)
    words -= np.average(words, axis=0, weights=frequencies)
    in_texts = covariance(words, frequencies)
    opinion = np.isin(rows, np.concatenate(sample.opinions))
    summed = in_texts + covariance(words[opinion], 1 / (ranks[opinion] + _OPINION_OFFSET))
    evening = np.linalg.inv(in_texts * dimensions + _RIDGE * np.eye(dimensions))
    sensitivity = evening @ summed @ evening
    return np.asarray(sensitivity / max(np.trace(sensitivity), NEGLIGIBLE**2))


def covariance(rows: Floats, weights: Floats | float = 1.0) -> Floats:
    """The uncentred covariance, scaled to a trace of one. With no rows, it is zero."""
    scatter = (rows.T * np.asarray(weights, dtype=rows.dtype) @ rows).astype(np.float64)
    return np.asarray(scatter / max(np.trace(scatter), NEGLIGIBLE**2))


def shrinker(directions: Floats, weight: float) -> Floats:
    """The map x -> y that minimises |y - x|^2 + weight * mean((y . d)^2) over the directions d."""
    identity = np.eye(directions.shape[1])
    if not len(directions):
        return identity
    return np.linalg.inv(identity + weight * directions.T @ directions / len(directions))


def projector(rows: Floats) -> Floats:
    basis = span_of(rows)
    return basis.T @ basis


def padded(centre: Floats, direction: Floats, square: float) -> Floats:
    """A centre, moved along a unit direction until its length is the root of `square`.

    Shrunken rows are scaled back to their old lengths. Without padding, that would partly undo the
    shrinking, and magnify the sentiment of the centre itself.
    """
    along = float(centre @ direction)
    missing = square - float(centre @ centre)
    return centre + (np.sqrt(missing + along**2) - along) * direction if missing > 0 else centre


def map_about(centre: Floats, mapping: Floats, shift: Floats) -> UnitAffine:
    """The step x -> centre + (x - centre) @ mapping + shift, at a low rank if that is close."""
    change = mapping - np.eye(len(mapping))
    left, sizes, right = np.linalg.svd(change)
    rank = max(1, int((sizes > _WEAKEST_CHANGE).sum()))
    if 2 * rank > len(mapping):
        return UnitAffine(None, change, shift - centre @ change)
    left, right = left[:, :rank] * sizes[:rank], right[:rank]
    return UnitAffine(left, right, shift - (centre @ left) @ right)
