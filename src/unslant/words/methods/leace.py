"""LEACE (Belrose et al. 2023): the smallest affine change that hides a concept from linear models.

The concept is each word's lean (its direction's part in the bias subspace) and the group of each
defining word. On the rows fitted on, the output has zero covariance with both. The lean alone is
not enough: erasing it only swings `she - he`, and the stereotypes with it, to a new direction.
One map moves every row, with no gate and no rescaling, since either would void the guarantee.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats, Indices, span_of, unit
from unslant.lexicon.binding import Binding
from unslant.vectors.transform.steps import Affine
from unslant.words.methods.fitting import Fitted, Settings, supported
from unslant.words.methods.specific import neutral_rows
from unslant.words.methods.subspace import defining_tuples, present_groups, subspace_of

# Float32 rows are exact to about 1e-7, so variance this far below the greatest is rounding.
_SMALLEST_VARIANCE = 1e-11


def fit_leace(
    embedding: Embedding, bindings: Sequence[Binding], settings: Settings, components: int | None
) -> Fitted:
    """All kinds are erased together, so that the guarantee holds for each at the end."""
    bases, skipped = supported(
        lambda binding: subspace_of(defining_tuples(embedding, binding), components), bindings
    )
    if not bases:
        return Fitted((), skipped=skipped)
    groups = [_group_rows(binding) for binding, _ in bases]
    neutral = reduce(np.intersect1d, (neutral_rows(binding, settings) for binding, _ in bases))
    chosen = reduce(np.union1d, (group for kind in groups for group in kind), neutral)
    rows = embedding.rows(chosen)
    leans = unit(rows) @ np.vstack([basis for _, basis in bases]).T
    contrasts = [
        _mean_of(group, chosen) - _mean_of(first, chosen)
        for first, *rest in groups
        for group in rest
    ]
    concept = np.column_stack([leans, *contrasts])
    if len(neutral) <= concept.shape[1] + 1:
        raise TooFewWords(
            f"the vocabulary has {len(neutral)} neutral words and {concept.shape[1] + 2} are needed"
        )
    return Fitted((eraser(rows, concept),), skipped=skipped)


def _group_rows(binding: Binding) -> list[Indices]:
    pairs = binding.tuples("pairs", "fit")
    return list(pairs.rows.T) if len(pairs) else [words.rows for words in present_groups(binding)]


def _mean_of(group: Indices, rows: Indices) -> Floats:
    """The weights over `rows` that average one group."""
    members = np.isin(rows, group)
    return np.asarray(members / members.sum())


def eraser(rows: Floats, concept: Floats) -> Affine:
    """The LEACE map for rows and a concept, which has a column for each label or quantity."""
    mean = rows.mean(axis=0, dtype=np.float64)
    centred = rows - mean
    labels = unit((concept - concept.mean(axis=0)).T) * np.sqrt(len(rows))
    variances, axes = np.linalg.eigh(centred.T @ centred / len(rows))
    real = variances > _SMALLEST_VARIANCE * variances[-1]
    axes, deviations = axes[:, real], np.sqrt(variances[real])
    whitened = (labels @ centred / len(rows)) @ axes / deviations
    leaking = span_of(whitened)
    left, right = (axes / deviations) @ leaking.T, -leaking @ (axes * deviations).T
    return Affine(left, right, -(mean @ left) @ right)
