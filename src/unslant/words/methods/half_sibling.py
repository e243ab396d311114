"""Half-sibling regression (Yang and Feng 2020).

Each neutral word loses the part of it that a ridge regression on the defining words predicts.
"""

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.lexicon.binding import Binding
from unslant.vectors.transform.steps import UnitAffine
from unslant.words.methods.fitting import Fitted, Settings
from unslant.words.methods.specific import gated, neutral_gate, seed_rows
from unslant.words.methods.subspace import defining_tuples

RIDGE = 1.5
"""For unit rows. The paper's 60 is the same penalty on rows about 6.3 long."""
# Past the length of the paper's list the ridge grows too, or the list would explain everything.
_PAPERS_WORDS = 223


def fit_half_sibling(
    embedding: Embedding, binding: Binding, settings: Settings, cross_validate: bool = False
) -> Fitted:
    defining_tuples(embedding, binding)  # Seeds of one group alone would define no contrast.
    defining = embedding.directions(seed_rows(binding, settings))
    if not len(defining):
        raise TooFewWords(f"the vocabulary has none of the words specific to {binding.spec.name}")
    ridge = RIDGE * max(1, len(defining) / _PAPERS_WORDS)
    _, singular, axes = np.linalg.svd(defining, full_matrices=False)
    predicted = (axes.T * singular**2 / (singular**2 + ridge)) @ axes
    gate, record = neutral_gate(embedding, binding, settings, cross_validate)
    return gated((UnitAffine(None, -predicted, gate=gate),), gate, record, binding)
