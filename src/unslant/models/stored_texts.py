"""Telling from a sample of texts whether a model made the vectors that are stored with them."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, lengths, unit
from unslant.models.encoding.encoder import TextEncoder, TextRole
from unslant.vectors.transform.transform import Transform

SAMPLE_ROWS = 32
_SAME = 0.98
_RELATED = {True: 0.75, False: 0.3}
"""The lowest cosine that passes, for a model of texts and for word vectors, whose users pool them
in many ways. A prefix or a cut text lowers it a little, and another model far more."""


def check_texts(
    name: str,
    sample: tuple[Sequence[str], Floats],
    encoder: TextEncoder,
    transform: Transform,
    *,
    reads_texts: bool,
) -> tuple[str, ...]:
    """Refuse vectors that the model did not make. Returns a warning, if one is due."""
    texts, stored = sample

    def agreement(rows: Floats) -> float:
        known = rows.any(axis=1)
        cosines = (unit(rows) * unit(stored)).sum(axis=1)[known]
        return float(np.median(cosines)) if known.any() else 0.0

    fresh = max((encoder.encode(texts, role) for role in get_args(TextRole)), key=agreement)
    cosine = agreement(fresh)
    figure = f"the median cosine of {len(texts)} texts with their stored vectors is {cosine:.2f}"
    if cosine < _RELATED[reads_texts]:
        raise UnslantError(
            f"{name} was not made by {encoder.name}, the transform's model: {figure}. Fit a "
            "transform on the model that made the vectors. If they were made from other texts, "
            "name that column with --text-column, or pass --text-column '' for no check."
        )
    if (
        not transform.needs_tokens
        and 1 - agreement(transform.apply(None, fresh)) < (1 - cosine) / 4
    ):
        raise UnslantError(
            f"{name} is already debiased: its vectors are those that this transform gives its "
            "texts, and a second pass would harm them. Use it as it is."
        )
    warnings = []
    if cosine < _SAME:
        warnings.append(
            f"{name} is close to {encoder.name} but not the same: {figure}. The texts may have "
            "had a prefix, or the model may be another version."
        )
    ratio = float(np.median(lengths(stored)) / np.median(lengths(fresh)))
    if reads_texts and abs(ratio - 1) > 0.1 and any(s.needs_lengths for s in transform.steps):
        warnings.append(
            f"The vectors of {name} are {ratio:.2f} times as long as those of {encoder.name}, and "
            "this transform's offset is only right at the model's own lengths."
        )
    return tuple(warnings)
