"""Double-hard debiasing (Wang et al. 2020).

Word frequency distorts the bias direction. So the rows are centred and lose one principal component
before hard debiasing: the one, of the first twenty, after which the most leaning words cluster
least by their lean.
"""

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
from unslant.words.methods.fitting import Fitted, Settings, output_of
from unslant.words.methods.hard import fit_hard
from unslant.words.methods.specific import neutral_rows
from unslant.words.methods.subspace import defining_tuples, most_leaning, subspace_of

_CANDIDATES = 20
_WORDS_A_GROUP = 500


def fit_double_hard(
    embedding: Embedding,
    binding: Binding,
    settings: Settings,
    components: int | None = None,
    cross_validate: bool = False,
) -> Fitted:
    tuples = defining_tuples(embedding, binding)
    neutral = embedding.directions(neutral_rows(binding, settings))
    leaning, labels = most_leaning(neutral, tuples, components, _WORDS_A_GROUP)
    core = embedding.directions(core_rows(binding.vocabulary, settings.seed))
    mean, candidates = _principal(core)

    accuracies: list[float] = []
    with progress.step("Choosing the component to remove") as report:
        for axis in candidates[:, None]:
            words, pairs = (unit(x - mean - project(x - mean, axis)) for x in (leaning, tuples))
            debiased = unit(words - project(words, subspace_of(pairs, components)))
            accuracies.append(_cluster_accuracy(debiased, labels, settings.seed))
            report(len(accuracies) / len(candidates))
    axis = candidates[None, int(np.argmin(accuracies))]
    purified = Fitted((UnitAffine(axis.T, -axis, project(mean, axis) - mean),))
    current = output_of(embedding, purified, settings)
    return purified.then(fit_hard(current, binding, settings, components, cross_validate))


def _principal(rows: Floats) -> tuple[Floats, Floats]:
    mean = rows.mean(axis=0)
    _, axes = np.linalg.eigh(rows.T @ rows / len(rows) - np.outer(mean, mean))
    return mean, axes.T[::-1][:_CANDIDATES]


def _cluster_accuracy(rows: Floats, labels: Indices, seed: int) -> float:
    """The share of rows that k-means puts with their group, under the best naming of clusters."""
    clusters = KMeans(int(labels.max()) + 1, n_init=3, random_state=seed).fit_predict(rows)
    counts = confusion_matrix(labels, clusters)
    return float(counts[linear_sum_assignment(counts, maximize=True)].sum() / len(labels))
