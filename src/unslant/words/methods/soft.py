"""Soft debiasing (Bolukbasi et al. 2016): one linear map that trades bias against distortion.

With X = T'T, it minimises mean (w'Xv - w'v)^2 over pairs of words, plus lambda times mean (n'Xb)^2
over neutral words and bias axes. The paper has sums. Its first term then grows with the square of
the vocabulary, and its lambda of 0.2 changes next to nothing; with means, lambda has one meaning
for every file. Both terms depend on the rows only through d x d moments.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import LinearOperator, cg

from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats
from unslant.lexicon.binding import Binding
from unslant.lexicon.core import core_rows
from unslant.vectors.transform.steps import UnitAffine
from unslant.words.methods.fitting import Fitted, Settings
from unslant.words.methods.specific import neutral_rows
from unslant.words.methods.subspace import defining_tuples, subspace_of

# Keeps the moments invertible where the rows span fewer dimensions than they have.
_RIDGE = 1e-9


def fit_soft(
    embedding: Embedding,
    binding: Binding,
    settings: Settings,
    components: int | None,
    lambda_: float,
) -> Fitted:
    basis = subspace_of(defining_tuples(embedding, binding), components)
    neutral = neutral_rows(binding, settings)
    if not len(neutral):
        raise TooFewWords(f"no word of the vocabulary is neutral for {binding.spec.name}")
    every = _moment(embedding.directions(core_rows(binding.vocabulary, settings.seed)))
    of_neutral = _moment(embedding.directions(neutral))
    change = soft_map(every, of_neutral, basis, lambda_) - np.eye(embedding.dimensions)
    return Fitted((UnitAffine(None, change),))


def _moment(rows: Floats) -> Floats:
    return rows.T @ rows / len(rows)


def soft_map(every: Floats, neutral: Floats, basis: Floats, lambda_: float) -> Floats:
    """The symmetric T, given the second moments of all rows and of the neutral ones."""
    dimensions = len(every)
    # In these coordinates the first moment is the identity and the second is diagonal.
    spread, axes = eigh(neutral, every + _RIDGE * np.eye(dimensions))
    bias = (basis @ axes).T
    unchanged = np.linalg.inv(axes.T @ axes)
    weight = lambda_ / (2 * len(basis))

    def pull(flat: Floats) -> Floats:
        half = (spread[:, None] * (flat.reshape(every.shape) @ bias)) @ bias.T
        return np.asarray(weight * (half + half.T).ravel())

    # A zero gradient is a linear system in d x d unknowns, which is never written out.
    system = LinearOperator((dimensions**2,) * 2, lambda flat: flat + pull(flat), dtype=float)
    change, _ = cg(system, -pull(unchanged), rtol=1e-12, maxiter=2000)
    values, vectors = eigh(np.eye(dimensions) + axes @ change.reshape(every.shape) @ axes.T)
    return np.asarray((vectors * np.sqrt(values.clip(0))) @ vectors.T)
