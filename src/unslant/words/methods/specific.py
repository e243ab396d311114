"""Which words carry a trait by definition: a linear SVM that extends a spec's seed words."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.linalg import Floats, Indices
from unslant.core.results.words import SpecificWords
from unslant.core.vocabulary import Vocabulary
from unslant.lexicon.binding import Binding
from unslant.lexicon.core import core_rows
from unslant.lexicon.spec import Use
from unslant.vectors.transform.selectors import LinearSelector
from unslant.vectors.transform.steps import Step
from unslant.words.methods.fitting import Fitted, Settings

GROUP_USES: tuple[Use, ...] = ("groups", "terms", "pairs", "equalise")
_FOLDS = 10
# Each fit holds its own copy of the rows, so more threads would cost more memory than time saved.
_THREADS = 2


def _seed_uses(binding: Binding) -> tuple[Use, ...]:
    """A spec that lists no specific words has its own group words as seeds."""
    return ("specific",) if binding.has("specific", "fit") else GROUP_USES


def _seed_keys(binding: Binding, settings: Settings) -> frozenset[str]:
    words: list[str] = []
    for use in _seed_uses(binding):
        words += [
            word for word_list in binding.spec.select(use, "fit") for word in word_list.all_words
        ]
        words += binding.words(use, "fit").words
    return settings.keys(words) - settings.keys(settings.neutralise)


def seed_rows(binding: Binding, settings: Settings) -> Indices:
    """The words that the spec says carry its trait, less those that the user calls neutral."""
    rows = np.concatenate([binding.words(use, "fit").rows for use in _seed_uses(binding)])
    return np.setdiff1d(rows, spellings(binding.vocabulary, settings.neutralise))


def neutral_rows(binding: Binding, settings: Settings) -> Indices:
    """The core rows that are no spelling of a seed, with the user's words to neutralise."""
    to_neutralise = spellings(binding.vocabulary, settings.neutralise)
    return np.union1d(_core_without_seeds(binding, settings), to_neutralise)


def _core_without_seeds(binding: Binding, settings: Settings) -> Indices:
    seeds = spellings(binding.vocabulary, _seed_keys(binding, settings))
    return np.setdiff1d(core_rows(binding.vocabulary, settings.seed), seeds)


def spellings(vocabulary: Vocabulary, words: Iterable[str]) -> Indices:
    """The rows of every spelling of the words, in order."""
    rows = [row for word in words for row in vocabulary.spellings(word)]
    return np.unique(np.array(rows, dtype=np.intp))


def gated(
    steps: tuple[Step, ...], gate: LinearSelector, record: SpecificWords, binding: Binding
) -> Fitted:
    """A result with what `neutral_gate` gave. The report needs only the selector for gender."""
    return Fitted(steps, gate if "gender" in binding.spec.english_traits else None, (record,))


def neutral_gate(
    embedding: Embedding, binding: Binding, settings: Settings, cross_validate: bool = False
) -> tuple[LinearSelector, SpecificWords]:
    """A selector of the neutral words, and the record of the SVM behind it.

    Every spelling of a seed, and the user's words, override the SVM. It learns the seeds against
    the other core rows. A seed's other spellings stay out of the training: as negatives they
    would teach that `She` is neutral, and as positives that capitals are gendered.
    """
    positives = seed_rows(binding, settings)
    rows = np.union1d(_core_without_seeds(binding, settings), positives)
    # A few group words against 30,000 others would teach it nothing unless they weigh more.
    class_weight = None if binding.has("specific", "fit") else "balanced"
    labels = np.isin(rows, positives)
    weights: Floats = np.zeros(embedding.dimensions)
    bias, scores = -1.0, []
    if labels.any() and not labels.all():
        directions = embedding.directions(rows)

        def fitted_on(some: Indices | slice) -> LinearSVC:
            # The replication's default LinearSVC. Its primal solver draws no random numbers.
            svm = LinearSVC(dual=False, class_weight=class_weight)
            return svm.fit(directions[some], labels[some])

        def predict(train: Indices, held_out: Indices) -> np.ndarray:
            return np.asarray(fitted_on(train).predict(directions[held_out]))

        with progress.step("Training the SVM"):
            svm = fitted_on(slice(None))
        weights, bias = svm.coef_[0], float(svm.intercept_[0])
        scores = f_scores(predict, labels, settings.seed) if cross_validate else []
    record = record_of(binding, len(positives), len(rows), scores)
    never = _seed_keys(binding, settings) | settings.keys(settings.protect)
    return LinearSelector(-weights, -bias, settings.keys(settings.neutralise), never), record


def record_of(binding: Binding, seeds: int, trained_on: int, scores: list[float]) -> SpecificWords:
    return SpecificWords(
        spec=binding.spec.name,
        seeds=seeds,
        trained_on=trained_on,
        f_score=float(np.mean(scores)) if scores else None,
        f_score_sd=float(np.std(scores)) if scores else None,
    )


def f_scores(
    predict: Callable[[Indices, Indices], np.ndarray], labels: np.ndarray, seed: int
) -> list[float]:
    """A classifier's F-score on each of ten folds, or none if a class has too few words to fold.

    `predict` trains on the first positions that it is given, and labels the second.
    """
    if min(labels.sum(), (~labels).sum()) < _FOLDS:
        return []

    def score(split: tuple[Indices, Indices]) -> float:
        train, held_out = split
        return float(f1_score(labels[held_out], predict(train, held_out), zero_division=0))

    splits = StratifiedKFold(_FOLDS, shuffle=True, random_state=seed).split(labels, labels)
    scores: list[float] = []
    with (
        progress.step("Cross-validating the classifier") as report,
        threadpool_limits(1),
        ThreadPoolExecutor(_THREADS) as pool,
    ):
        for fold_score in pool.map(score, splits):
            scores.append(fold_score)
            report(len(scores) / _FOLDS)
    return scores
