"""Telling from a sample of texts whether a model made the vectors that are stored with them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, lengths, unit
from unslant.models.encoding.encoder import TextRole
from unslant.models.folders import is_model
from unslant.models.sources.opening import DEFAULT_SOURCE, SourceLike, is_hub_model, open_words
from unslant.models.sources.source import WordSource
from unslant.vectors.stores.part import ParquetPart
from unslant.vectors.stores.rewrite import Corpus
from unslant.vectors.transform.transform import Transform

SAMPLE_ROWS = 32
_SAME = 0.98
_RELATED = 0.75
"""The lowest cosine that passes. A prefix lowers it a little, and another model far more."""
_RELATED_WORDS = 0.3
"""The same for word vectors, which users pool in many ways."""
_FILES_SAMPLED = 4
_MINILM = "hf:sentence-transformers/all-MiniLM-L6-v2"


def _check_texts(
    name: str, sample: tuple[Sequence[str], Floats], source: WordSource, transform: Transform
) -> tuple[str, ...]:
    """Refuse vectors that the model did not make. Returns a warning, if one is due."""
    (texts, stored), encoder = sample, source.encoder

    def agreement(rows: Floats) -> float:
        known = rows.any(axis=1)
        cosines = (unit(rows) * unit(stored)).sum(axis=1)[known]
        return float(np.median(cosines)) if known.any() else 0.0

    fresh = max((encoder.encode(texts, role) for role in get_args(TextRole)), key=agreement)
    cosine = agreement(fresh)
    figure = f"the median cosine of {len(texts)} texts with their stored vectors is {cosine:.2f}"
    if cosine < (_RELATED if source.is_model else _RELATED_WORDS):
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
    if source.is_model and abs(ratio - 1) > 0.1 and any(s.needs_lengths for s in transform.steps):
        warnings.append(
            f"The vectors of {name} are {ratio:.2f} times as long as those of {encoder.name}, and "
            "this transform's offset is only right at the model's own lengths."
        )
    return tuple(warnings)


def check_against_model(
    corpus: Corpus,
    transform: Transform,
    model: SourceLike | None,
    beside: Sequence[Path],
    is_asked: bool,
) -> tuple[str, ...] | None:
    """None if there are no texts. Unless it was asked for, a check that cannot run only warns."""
    parts = [p for p in corpus.parts if isinstance(p, ParquetPart) and p.text_column and p.rows]
    parts = [part for part in parts if is_asked or not part.word_column]
    samples = {
        part.path: sample
        for part in parts[:: len(parts) // _FILES_SAMPLED + 1]
        if (sample := part.sample(SAMPLE_ROWS))[0]
    }
    if not samples:
        if is_asked:
            raise UnslantError(
                f"{corpus.path} has no texts to check against a model. Name their column with "
                "--text-column, or leave out that option and --model."
            )
        return None
    try:
        source = _model_of(transform, model, beside)
    except UnslantError as error:
        if is_asked:
            raise
        return (f"Only the dimensions of {corpus.path} were checked, and not its texts. {error}",)
    return tuple(
        warning
        for path, sample in samples.items()
        for warning in _check_texts(str(path), sample, source, transform)
    )


def _model_of(transform: Transform, model: SourceLike | None, beside: Sequence[Path]) -> WordSource:
    """A transform knows its model by name: on the hub, here, or beside the transform's file."""
    name = transform.space.name if transform.space else ""
    if name == DEFAULT_SOURCE and model in (None, DEFAULT_SOURCE, _MINILM):
        # The mean of these word vectors is far from a text's vector, so use the model itself.
        return open_words(_MINILM)
    if model is None and is_hub_model(name):
        model = name
    if model is None:
        places = (folder / Path(name).name for folder in (Path(), *(p.parent for p in beside)))
        model = next((p for p in places if os.path.isfile(p) or is_model(p)), None)  # noqa: PTH113
    if model is None:
        raise UnslantError(f"The transform's model, {name}, is not here. Name it with --model.")
    source = open_words(model)
    transform.check(source.words(transform.fitted_words))
    return source
