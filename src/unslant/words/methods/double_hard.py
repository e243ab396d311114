"""Double-hard debiasing (Wang et al. 2020).

Word frequency distorts the bias direction. So the rows are centred and lose one principal component
before hard debiasing: the one, of the first twenty, after which the most leaning words cluster
least by their lean.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import confusion_matrix

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.linalg import Floats, Indices, project, unit
from unslant.lexicon.binding import Binding
from unslant.lexicon.core import core_rows
from unslant.vectors.transform.steps import UnitAffine
from unslant.words.methods.hard import neutralise_and_equalise
from unslant.words.methods.passes import each_kind, output_of
from unslant.words.methods.settings import Fitted, Settings
from unslant.words.methods.specific import neutral_rows
from unslant.words.methods.subspace import defining_tuples, most_leaning, subspace_of

CANDIDATES = 20
_WORDS_A_GROUP = 500


def fit_double_hard(
    embedding: Embedding, bindings: Sequence[Binding], settings: Settings
) -> Fitted:
    return each_kind(_twice, embedding, bindings, settings)


def _twice(embedding: Embedding, binding: Binding, settings: Settings) -> Fitted:
    tuples = defining_tuples(embedding, binding)
    neutral = embedding.directions(neutral_rows(binding, settings))
    chosen, labels = most_leaning(neutral, tuples, subspace_of(tuples, settings), _WORDS_A_GROUP)
    leaning = neutral[chosen]
    mean, candidates = _principal(
        embedding.directions(core_rows(binding.vocabulary, settings.seed))
    )

    accuracies: list[float] = []
    with progress.step("Choosing the component to remove") as report:
        for axis in candidates[:, None]:
            words, pairs = (unit(x - mean - project(x - mean, axis)) for x in (leaning, tuples))
            debiased = unit(words - project(words, subspace_of(pairs, settings)))
            accuracies.append(_cluster_accuracy(debiased, labels, settings.seed))
            report(len(accuracies) / len(candidates))
    axis = candidates[None, int(np.argmin(accuracies))]
    purified = Fitted((UnitAffine(axis.T, -axis, project(mean, axis) - mean),))
    return purified.then(
        neutralise_and_equalise(output_of(embedding, purified, settings), binding, settings)
    )


def _principal(rows: Floats) -> tuple[Floats, Floats]:
    mean = rows.mean(axis=0)
    _, axes = np.linalg.eigh(rows.T @ rows / len(rows) - np.outer(mean, mean))
    return mean, axes.T[::-1][:CANDIDATES]


def _cluster_accuracy(rows: Floats, labels: Indices, seed: int) -> float:
    """The share of rows that k-means puts with their group, under the best naming of clusters."""
    clusters = KMeans(int(labels.max()) + 1, n_init=3, random_state=seed).fit_predict(rows)
    counts = confusion_matrix(labels, clusters)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(labels))
