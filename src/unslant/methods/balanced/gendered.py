"""Words for women and men keep their gender, and lose their likeness to degrading sexual terms."""

import numpy as np

from unslant.embedding import Embedding
from unslant.lexicon.binding import Binding
from unslant.linalg import Floats, Indices, project, unit
from unslant.methods.balanced.shrinking import shrinker, turn_about
from unslant.methods.settings import Settings
from unslant.methods.specific import seed_rows
from unslant.methods.subspace import defining_tuples, subspace_of
from unslant.transform.gate import Gate
from unslant.transform.selected import Selected

_MARGIN = 0.3
"""Words that the SVM only just calls neutral, such as `debutante`, are treated too."""
_WEIGHT = 50.0


def fit_gendered(
    embedding: Embedding,
    gender: Binding,
    neutral: Gate,
    towards_slurs: Floats,
    slurs: Indices,
    common: Floats,
    settings: Settings,
) -> Selected:
    """`neutral` is the gate of the words that were neutralised; this step takes the others.

    The change is at right angles to the gender subspace, so equalised pairs stay equalised.
    """
    basis = subspace_of(defining_tuples(embedding, gender), settings)
    direction = unit(towards_slurs - project(towards_slurs, basis))
    centre = np.mean(embedding.directions(seed_rows(gender, settings)), axis=0)
    turn = turn_about(centre, shrinker(direction, _WEIGHT), project(common - centre, direction))
    never = neutral.always | settings.keys(map(gender.vocabulary.word, slurs.tolist()))
    return Selected(Gate(-neutral.weights, _MARGIN - neutral.bias, neutral.never, never), turn)
