"""The words that rightly carry a trait, as `aunt` carries gender: listed, or found like those."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold

from unslant.core.linalg import Floats, Indices
from unslant.core.results.words import SpecificWords
from unslant.lexicon.binding import Binding
from unslant.lexicon.spec import Use
from unslant.words.methods.balanced.sample import Finder, Sample, fit, rows_to_fit
from unslant.words.methods.balanced.spelling import spelled_like
from unslant.words.methods.specific import FOLDS, seed_rows

NEUTRAL: tuple[Use, ...] = ("neutral", "unmarked", "stereotypes")
_LOG_ODDS = (-1.5, -0.5)
"""A word that no list holds starts to be spared at the first, and is wholly at the second."""
_SPELLED_LOG_ODDS = -4.0
"""A word that is spelled like a listed one needs less. It keeps out `process` and `human`."""
_PENALTY = 0.3
_LISTED_WEIGHT = 5.0
_ALIKE_WEIGHT = 10


@dataclass(frozen=True, eq=False)
class Carriers:
    listed: Indices
    """In every spelling."""
    spelled: Indices
    finder: Finder
    """Scores from 0 to 1, for how far a word is spared."""
    record: SpecificWords

    @property
    def rows(self) -> Indices:
        return np.union1d(self.listed, self.spelled)


def find_carriers(sample: Sample, binding: Binding, sides: Floats) -> Carriers:
    """`sides` has a direction for each group. Each group's words get a classifier of their own,
    since `aunt` and `uncle` have less in common than `aunt` and `nurse`."""
    settings = sample.settings
    neutral = sample.spellings(settings.neutralise)
    seeds = np.union1d(seed_rows(binding, settings), rows_to_fit([binding], ["marked"]))
    seeds = np.setdiff1d(seeds, neutral)
    listed = sample.in_any_spelling(seeds)
    related = np.setdiff1d(spelled_like(binding.vocabulary, seeds), neutral)
    related = related[sample.owners(related) == related]
    alike = np.setdiff1d(rows_to_fit([binding], NEUTRAL), listed)
    others = np.setdiff1d(sample.rows, np.concatenate([listed, sample.owners(listed), related]))
    # The few words that look gendered and are not would be lost among the others, unless repeated.
    rows = np.concatenate([seeds, np.repeat(alike, _ALIKE_WEIGHT), others])
    labels = np.full(len(rows), -1)
    labels[: len(seeds)] = ((sample.gather(seeds) - sample.centre) @ sides.T).argmax(axis=1)
    features = sample.whitened(rows)
    finder = sample.unwhitened(_fit_sides(features, labels))
    scores = _f_scores(features, labels, settings.seed) if settings.cross_validate else []
    record = SpecificWords(
        spec=binding.spec.name,
        seeds=len(seeds),
        trained_on=len(rows),
        f_score=float(np.mean(scores)) if scores else None,
        f_score_sd=float(np.std(scores)) if scores else None,
    )
    spelled = related[finder.log_odds(sample.gather(related)) > _SPELLED_LOG_ODDS]
    return Carriers(listed, spelled, finder.ramp(*_LOG_ODDS), record)


def _fit_sides(features: Floats, labels: Indices) -> Finder:
    others = features[labels < 0]
    sides = np.unique(labels[labels >= 0]) if len(others) else ()
    finders = [fit(features[labels == side], others, _PENALTY, _LISTED_WEIGHT) for side in sides]
    return Finder.joined(finders, features.shape[1])


def _f_scores(features: Floats, labels: Indices, seed: int) -> list[float]:
    listed = labels >= 0
    if min(listed.sum(), (~listed).sum()) < FOLDS:
        return []
    splits = StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(features, listed)
    scores = []
    for train, held_out in splits:
        passed = _fit_sides(features[train], labels[train]).log_odds(features[held_out]) > 0
        scores.append(float(f1_score(listed[held_out], passed, zero_division=0)))
    return scores
