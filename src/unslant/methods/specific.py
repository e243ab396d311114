"""Which words carry a trait by definition: a linear SVM that extends a spec's seed words."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from unslant import progress
from unslant.embedding import Embedding
from unslant.lexicon.binding import Binding
from unslant.lexicon.core import core_rows
from unslant.linalg import Floats, Indices
from unslant.methods.settings import Settings
from unslant.results.audit import SpecificWords
from unslant.transform.steps import Gate
from unslant.vocabulary import fold

FOLDS = 10
# Each fit holds its own copy of the rows, so more threads would cost more memory than time saved.
_THREADS = 2


def neutral_gate(
    embedding: Embedding, binding: Binding, settings: Settings
) -> tuple[Gate, SpecificWords]:
    """A gate that passes neutral words, and the record of the SVM behind it.

    Every spelling of a seed, and the user's words, override the SVM. It learns the seeds against
    the other core rows. A seed's other spellings stay out of the training: as negatives they
    would teach that `She` is neutral, and as positives that capitals are gendered.
    """
    vocabulary = binding.vocabulary

    def keys(words: Iterable[str]) -> frozenset[str]:
        return frozenset(fold(word, vocabulary.language) for word in words)

    seeds = binding.words("specific", "fit")
    listed = [word for found in binding.spec.select("specific", "fit") for word in found.all_words]
    always = keys(settings.neutralise)
    seed_keys = keys([*listed, *seeds.words]) - always
    positives = seeds.rows[[not keys([word]) <= always for word in seeds.words]]
    spellings = [row for key in seed_keys for row in vocabulary.spellings(key)]
    rows = np.union1d(np.setdiff1d(core_rows(vocabulary, settings.seed), spellings), positives)
    labels = np.isin(rows, positives)
    weights: Floats = np.zeros(embedding.dimensions)
    bias, f_scores = -1.0, []
    if labels.any() and not labels.all():
        directions = embedding.directions(rows)
        weights, bias = fit_svm(directions, labels)
        if settings.cross_validate:
            f_scores = cross_validate(directions, labels, settings.seed)
    record = SpecificWords(
        spec=binding.spec.name,
        seeds=len(positives),
        trained_on=len(rows),
        f_score=float(np.mean(f_scores)) if f_scores else None,
        f_score_sd=float(np.std(f_scores)) if f_scores else None,
    )
    return Gate(-weights, -bias, always, seed_keys | keys(settings.protect)), record


def fit_svm(directions: Floats, labels: np.ndarray) -> tuple[Floats, float]:
    with progress.step("Training the SVM"):
        svm = _svm().fit(directions, labels)
    return svm.coef_[0], float(svm.intercept_[0])


def cross_validate(directions: Floats, labels: np.ndarray, seed: int) -> list[float]:
    """The SVM's F-score on each of ten folds, or none if a class has too few words to fold."""
    if min(labels.sum(), (~labels).sum()) < FOLDS:
        return []

    def score(split: tuple[Indices, Indices]) -> float:
        train, held_out = split
        predicted = _svm().fit(directions[train], labels[train]).predict(directions[held_out])
        return float(f1_score(labels[held_out], predicted, zero_division=0))

    splits = StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(directions, labels)
    scores: list[float] = []
    with (
        progress.step("Cross-validating the SVM") as report,
        threadpool_limits(1),
        ThreadPoolExecutor(_THREADS) as pool,
    ):
        for fold_score in pool.map(score, splits):
            scores.append(fold_score)
            report(len(scores) / FOLDS)
    return scores


def _svm() -> LinearSVC:
    """The replication's default LinearSVC. Its primal solver draws no random numbers."""
    return LinearSVC(dual=False)
