"""Debias with a transform that was fitted before."""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from unslant.api.copies import write_copy
from unslant.api.debiased import Debiased
from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, check_output, together, user_path
from unslant.models.fixes import Fit, check_unit, stop_if_interrupted, writable
from unslant.models.sources.interop import as_bare_rows
from unslant.models.sources.opening import (
    SourceLike,
    files_of,
    is_hub_model,
    open_source,
    open_words,
)
from unslant.models.sources.source import Model, Source
from unslant.models.stored_texts import check_against_model
from unslant.vectors.stores import remote
from unslant.vectors.stores.part import Columns
from unslant.vectors.stores.rewrite import Corpus, apply_to_corpus, open_corpus
from unslant.vectors.transform.steps import ONLY_FOR_ITS_MODEL, Rescale
from unslant.vectors.transform.transform import Transform
from unslant.words.fix import word_copy


@checked
def apply(
    transform: Transform | PathLike,
    source: SourceLike,
    output: PathLike | None = None,
    *,
    column: str | None = None,
    word_column: str | None = None,
    text_column: str | None = None,
    model: SourceLike | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> Debiased:
    """Apply a transform, or a saved one, to vectors of the space that it was fitted on.

    Another space is refused. For vectors with neither tokens nor texts only the width can be
    checked, and the result's `treatment.warnings` says so.

    A Parquet file, a folder of them or a `.npy` file with no vocabulary is streamed to `output`,
    on the Dask cluster at `scheduler` if one is given. These may be addresses such as `s3://...`.
    In Parquet, `column` holds the vectors and `word_column` their words, if they are words.
    A sample of `text_column` is encoded by `model`, by default the transform's own, and compared.
    """
    inputs = []
    if not isinstance(transform, Transform):
        saved = remote.located(transform)
        inputs += [] if remote.is_remote(saved) else [saved]
        transform = _loaded(saved)
    path = None if output is None else remote.located(output)
    data = remote.located(source) if isinstance(source, str | os.PathLike) else None
    columns = Columns(column, word_column, text_column)
    with remote.reaching(data, path):
        if data and not transform.weights and (space := transform.space) and _exists(data):
            corpus = open_corpus(data, space.dimensions, columns)
            if corpus and path is None:
                raise UnslantError(f"{source} is streamed from file to file. Give an output.")
            if corpus and path:
                _check_output(path, corpus, inputs + files_of(model), force)
                is_asked = bool(text_column) or model is not None
                check = partial(check_against_model, corpus, transform, model, inputs, is_asked)
                written = apply_to_corpus(transform, space, corpus, path, scheduler, check)
                return Debiased(*written, transform)
    if any(place and remote.is_remote(place) for place in (data, path)):
        raise UnslantError(
            f"{source} is not Parquet with a column of lists, or a .npy file with no vocabulary, "
            "and only those are read from or written to an address. Check it, or use local paths."
        )
    inputs += files_of(source)
    if columns != Columns() or scheduler is not None or model is not None:
        name = source if isinstance(source, str | os.PathLike) else "The source"
        raise UnslantError(
            f"{name} is not a Parquet file or folder on this machine. Check the path, or leave "
            "out --model, the columns' names and, unless it is a bare .npy file, --scheduler."
        )
    if path:
        check_output(path, inputs=inputs, replace=force)
    return apply_to_embedding(transform, source, path)


def _loaded(path: Path) -> Transform:
    if not remote.is_remote(path):
        return Transform.load(path)
    with remote.reaching(path), TemporaryDirectory() as folder:
        (copy := Path(folder, path.name)).write_bytes(path.read_bytes())
        return Transform.load(copy)


def _exists(path: Path) -> bool:
    if remote.is_remote(path):
        path.stat()  # `exists` would hide why a store cannot be reached.
        return True
    return os.path.exists(path)  # noqa: PTH110 (Path's raises on a name too long)


def _check_output(path: Path, corpus: Corpus, inputs: list[Path], force: bool) -> None:
    if remote.is_remote(path):
        remote.check_output(path, corpus.path, replace=force)
        return
    read = [corpus.path, *(part.path for part in corpus.parts)]
    check_output(path, inputs=inputs + ([] if remote.is_remote(read[0]) else read), replace=force)


def apply_to_embedding(
    transform: Transform, source: SourceLike, path: Path | None = None, *, may_be_few: bool = False
) -> Debiased:
    bare = as_bare_rows(source)
    warnings: tuple[str, ...] = ()
    original: Source
    if transform.weights:
        original = _model_to_tune(source, is_bare=bare is not None)
    elif bare:
        original = open_source(bare)
        warnings = (transform.check_bare(bare.name, bare.dimensions),)
    else:
        original = open_words(source)
        warnings = transform.check(original.words(transform.fitted_words), may_be_few=may_be_few)
    check_unit(original, any(isinstance(step, Rescale) for step in transform.steps))
    if path:
        writable(original, path)
    with together(path):
        result = write_copy(original, word_copy(original, Fit(transform, warnings), path))
    stop_if_interrupted(result.audit, path)
    return result


def _model_to_tune(source: SourceLike, *, is_bare: bool) -> Source:
    """Stored vectors are refused without being read."""
    is_stored = isinstance(source, str | os.PathLike) and (
        not (is_hub_model(source) or any(user_path(source).glob("*.json")))
    )
    if is_stored or is_bare or not isinstance(model := open_source(source), Model):
        raise UnslantError(ONLY_FOR_ITS_MODEL)
    return model
