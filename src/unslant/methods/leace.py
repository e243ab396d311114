"""LEACE (Belrose et al. 2023): the smallest affine change that hides a concept from linear models.

The concept is each neutral word's lean: its direction's part in the bias subspace. On the rows
fitted on, the output has zero covariance with it. One map moves every row, with no gate and no
rescaling, since either would void that guarantee.
"""

from collections.abc import Sequence

import numpy as np

from unslant.embedding import Embedding
from unslant.errors import TooFewWords
from unslant.lexicon.binding import Binding
from unslant.linalg import NEGLIGIBLE, Floats, span_of, unit
from unslant.methods.passes import supported
from unslant.methods.settings import Fitted, Settings
from unslant.methods.specific import neutral_rows
from unslant.methods.subspace import defining_tuples, subspace_of
from unslant.transform.steps import Affine

# Float32 rows are exact to about 1e-7, so variance this far below the greatest is rounding.
_SMALLEST_VARIANCE = 1e-11


def fit_leace(embedding: Embedding, bindings: Sequence[Binding], settings: Settings) -> Fitted:
    """All kinds are erased together, so that the guarantee holds for each at the end."""
    bases, skipped = supported(
        lambda binding: subspace_of(defining_tuples(embedding, binding), settings), bindings
    )
    if not bases:
        return Fitted((), skipped=skipped)
    neutral = set.intersection(*(set(neutral_rows(b, settings).tolist()) for b, _ in bases))
    basis = np.vstack([basis for _, basis in bases])
    if len(neutral) <= len(basis) + 1:
        raise TooFewWords(
            f"the vocabulary has {len(neutral)} neutral words and {len(basis) + 2} are needed"
        )
    rows = embedding.rows(sorted(neutral))
    return Fitted((eraser(rows, unit(rows) @ basis.T),), skipped=skipped)


def eraser(rows: Floats, concept: Floats) -> Affine:
    """The LEACE map for rows and a concept, which has a column for each label or quantity."""
    mean = rows.mean(axis=0, dtype=np.float64)
    centred, labels = rows - mean, concept - concept.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(rows))
    real = variances > _SMALLEST_VARIANCE * variances[-1]
    axes, deviations = axes[:, real], np.sqrt(variances[real])
    whitened = (labels.T @ centred / len(rows)) @ axes / deviations
    leaking = span_of(whitened, NEGLIGIBLE * float(labels.std()))
    left, right = (axes / deviations) @ leaking.T, -leaking @ (axes * deviations).T
    return Affine(left, right, -(mean @ left) @ right)
