"""Checking stored vectors against the model that a transform was fitted on."""

import os
from collections.abc import Sequence
from pathlib import Path

from unslant.core.errors import UnslantError
from unslant.models.folders import is_model
from unslant.models.sources.opening import DEFAULT_SOURCE, SourceLike, is_hub_model, open_source
from unslant.models.sources.source import Source
from unslant.models.stored_texts import SAMPLE_ROWS, check_texts
from unslant.vectors.stores.part import ParquetPart
from unslant.vectors.stores.rewrite import Corpus
from unslant.vectors.transform.transform import Transform

_FILES_SAMPLED = 4
_MINILM = "hf:sentence-transformers/all-MiniLM-L6-v2"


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
        for warning in check_texts(
            str(path), sample, source.encoder, transform, reads_texts="texts" in source.offers
        )
    )


def _model_of(transform: Transform, model: SourceLike | None, beside: Sequence[Path]) -> Source:
    """A transform knows its model by name: on the hub, here, or beside the transform's file."""
    name = transform.space.name if transform.space else ""
    if name == DEFAULT_SOURCE and model in (None, DEFAULT_SOURCE, _MINILM):
        # The mean of these word vectors is far from a text's vector, so use the model itself.
        return open_source(_MINILM)
    if model is None and is_hub_model(name):
        model = name
    if model is None:
        places = (folder / Path(name).name for folder in (Path(), *(p.parent for p in beside)))
        model = next((p for p in places if os.path.isfile(p) or is_model(p)), None)  # noqa: PTH113
    if model is None:
        raise UnslantError(f"The transform's model, {name}, is not here. Name it with --model.")
    source = open_source(model)
    transform.check(source.words(transform.fitted_words))
    return source
