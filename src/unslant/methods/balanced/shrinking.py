"""Maps that shrink what some directions can see of a row, and little else."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from unslant.lexicon.binding import Binding
from unslant.linalg import Floats, Indices, span_of, unit
from unslant.methods.balanced.sample import Sample, rows_to_fit
from unslant.transform.steps import Turn

_INVERSE_PENALTIES = (2.0, 0.02, 0.3, 20.0)
"""The usual classifier first, then smoother and rougher ones."""
_SUBSETS = 8
_SUBSET_INVERSE_PENALTY = 6.0
_WEAKEST_CHANGE = 0.02


@dataclass(frozen=True, eq=False)
class Tastes:
    """The directions in which no group should stand apart, as unit rows."""

    sentiment: Floats
    """The weights of classifiers of opinion words."""
    opinions: Floats
    """Common opinion words themselves. A classifier of whole texts leans on these."""
    degrading: Floats
    """From common words to degrading sexual terms: one row, or none."""
    slurs: Indices

    @classmethod
    def of(cls, sample: Sample, degrading: list[Binding]) -> "Tastes":
        positive, opinion = sample.opinions[0], np.concatenate(sample.opinions)
        sentiment: Floats = np.zeros((0, sample.embedding.dimensions))
        if len(opinion):
            rows = sample.gather(opinion) - sample.centre
            labels = np.arange(len(opinion)) < len(positive)
            spread = np.sqrt(sample.spectrum[0].sum())
            sentiment = sentiment_directions(rows / spread, labels, sample.settings.seed)
        terms = sample.gather(rows_to_fit(degrading, ["traits"]))
        towards = unit(terms.mean(axis=0, keepdims=True) - sample.centre) if len(terms) else terms
        common = unit(sample.gather(np.intersect1d(opinion, sample.commonest)) - sample.centre)
        return cls(sentiment, common, towards, rows_to_fit(degrading, ["attributes", "traits"]))


def sentiment_directions(rows: Floats, positive: np.ndarray, seed: int) -> Floats:
    """Unit weight vectors of the classifiers that someone might train on such words."""
    rows, random = rows.astype(np.float32), np.random.default_rng(seed)
    fits = [(penalty, np.arange(len(rows))) for penalty in _INVERSE_PENALTIES]
    sides = (np.flatnonzero(positive), np.flatnonzero(~positive))
    for _ in range(_SUBSETS):
        third = [random.permutation(side)[: len(side) // 3] for side in sides]
        fits.append((_SUBSET_INVERSE_PENALTY, np.concatenate(third)))
    models = (
        LogisticRegression(C=penalty, max_iter=1000).fit(rows[chosen], positive[chosen])
        for penalty, chosen in fits
    )
    return unit(np.array([model.coef_[0] for model in models]))


def shrinker(directions: Floats, weight: float) -> Floats:
    """The map x -> y that minimises |y - x|^2 + weight * mean((y . d)^2) over the directions d."""
    identity = np.eye(directions.shape[1])
    if not len(directions):
        return identity
    return np.linalg.inv(identity + weight * directions.T @ directions / len(directions))


def projector(rows: Floats) -> Floats:
    basis = span_of(rows)
    return basis.T @ basis


def turn_about(centre: Floats, mapping: Floats, shift: Floats) -> Turn:
    """The step x -> centre + (x - centre) @ mapping + shift, in as few dimensions as will do."""
    left, sizes, right = np.linalg.svd(mapping - np.eye(len(mapping)))
    rank = max(1, int((sizes > _WEAKEST_CHANGE).sum()))
    if 2 * rank > len(mapping):
        change = mapping - np.eye(len(mapping))
        return Turn(None, change, shift - centre @ change)
    left, right = left[:, :rank] * sizes[:rank], right[:rank]
    return Turn(left, right, shift - (centre @ left) @ right)
