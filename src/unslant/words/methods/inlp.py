"""Iterative nullspace projection (Ravfogel et al. 2020).

A linear SVM learns which group the most leaning neutral words lean to, every row is projected onto
its nullspace, and that is repeated. The output is orthogonal to every one of those classifiers.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.linalg import Floats, Indices, project, span_of
from unslant.lexicon.binding import Binding
from unslant.vectors.transform.steps import Affine
from unslant.words.methods.fitting import Fitted, Settings, each_kind
from unslant.words.methods.specific import neutral_rows
from unslant.words.methods.subspace import defining_tuples, most_leaning, removable

ROUNDS = 35
_LABELLED_WORDS = 5000
_HELD_OUT_SHARE = 0.3
_NEAR_CHANCE = 0.02


def fit_inlp(
    embedding: Embedding, bindings: Sequence[Binding], settings: Settings, components: int | None
) -> Fitted:
    """The kinds of bias share the dimensions that may be removed."""
    budget = max(1, removable(embedding) // max(1, len(bindings)))
    fit = partial(_project, components=components, budget=budget)
    return each_kind(fit, embedding, bindings, settings)


def _project(
    embedding: Embedding, binding: Binding, settings: Settings, components: int | None, budget: int
) -> Fitted:
    tuples = defining_tuples(embedding, binding)
    neutral = embedding.directions(neutral_rows(binding, settings))
    rows, labels = most_leaning(neutral, tuples, components, _LABELLED_WORDS // tuples.shape[1])
    basis, accuracy = _classifier_span(rows, labels, budget, settings.seed)
    chance = 1 / tuples.shape[1]
    warning = (
        f"inlp stopped at its limit, with {len(basis)} dimensions removed. A linear classifier "
        f"still tells the lean of {binding.spec.name} {accuracy:.0%} of the time, "
        f"against {chance:.0%} by chance."
    )
    warnings = (warning,) if accuracy > chance + _NEAR_CHANCE else ()
    return Fitted((Affine(basis.T, -basis),), warnings=warnings)


def _classifier_span(rows: Floats, labels: Indices, budget: int, seed: int) -> tuple[Floats, float]:
    """Orthonormal rows that span the classifiers, and the held-out accuracy of one more.

    It stops when that is near chance, after `ROUNDS`, or when `budget` dimensions are gone.
    """
    train, held_out, known, unknown = train_test_split(
        rows, labels, test_size=_HELD_OUT_SHARE, stratify=labels, random_state=seed
    )
    basis: Floats = np.empty((0, rows.shape[1]))
    groups = len(np.unique(labels))
    with progress.step("Projecting out classifiers") as report:
        for done in range(ROUNDS + 1):
            svm = LinearSVC(dual=False).fit(train - project(train, basis), known)
            accuracy = float(svm.score(held_out - project(held_out, basis), unknown))
            if accuracy <= 1 / groups + _NEAR_CHANCE or done == ROUNDS or len(basis) >= budget:
                break
            added = span_of(svm.coef_ - project(svm.coef_, basis))
            basis = np.vstack([basis, added[: budget - len(basis)]])
            report(done / ROUNDS)
    return basis, accuracy
