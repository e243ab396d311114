"""Debias with a transform that was fitted before."""

import os
from pathlib import Path

from unslant.api.arguments import checked
from unslant.api.copies import Debiased, write_copy
from unslant.api.plan import check_unit
from unslant.errors import UnslantError
from unslant.files import PathLike, check_output, user_path
from unslant.methods.settings import Fitted
from unslant.sources.interop import as_bare_rows
from unslant.sources.opening import SourceLike, files_of, open_source
from unslant.stores.rewrite import apply_to_corpus, open_corpus
from unslant.transform.steps import Rescale
from unslant.transform.transform import Transform


@checked
def apply(
    transform: Transform | PathLike,
    source: SourceLike,
    output: PathLike | None = None,
    *,
    column: str | None = None,
    word_column: str | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> Debiased:
    """Apply a transform, or a saved one, to vectors of the space that it was fitted on.

    Another space is refused. For vectors without tokens only the width can be checked, and the
    result's `treatment.warnings` says so.

    A Parquet file, a folder of them or a `.npy` file with no vocabulary is streamed to `output`,
    on the Dask cluster at `scheduler` if one is given. In Parquet, `column` holds the vectors and
    `word_column` their words, if they are words.
    """
    inputs = []
    if not isinstance(transform, Transform):
        inputs.append(user_path(transform))
        transform = Transform.load(transform)
    path = None if output is None else user_path(output)
    if isinstance(source, str | os.PathLike) and (space := transform.space):
        given = os.path.expanduser(source)  # noqa: PTH111 (Path's can raise)
        exists = os.path.exists(given)  # noqa: PTH110
        if exists and (corpus := open_corpus(Path(given), space.dimensions, column, word_column)):
            if path is None:
                raise UnslantError(f"{source} is streamed from file to file. Give an output.")
            read = [corpus.path, *(part.path for part in corpus.parts)]
            check_output(path, inputs=inputs + read, replace=force)
            return Debiased(*apply_to_corpus(transform, space, corpus, path, scheduler), transform)
    inputs += files_of(source)
    if (column, word_column, scheduler) != (None, None, None):
        name = source if isinstance(source, str | os.PathLike) else "The source"
        raise UnslantError(
            f"{name} is not a Parquet file or folder on this machine. Check the path, or leave "
            "out --column, --word-column and, unless it is a bare .npy file, --scheduler."
        )
    if path:
        check_output(path, inputs=inputs, replace=force)
    return apply_to_embedding(transform, source, path)


def apply_to_embedding(
    transform: Transform, source: SourceLike, path: Path | None = None, *, may_be_few: bool = False
) -> Debiased:
    bare = as_bare_rows(source)
    original = open_source(bare or source)
    if bare:
        warnings: tuple[str, ...] = (transform.check_bare(bare.name, bare.dimensions),)
    else:
        warnings = transform.check(original.words(transform.fitted_words), may_be_few=may_be_few)
    check_unit(original, any(isinstance(step, Rescale) for step in transform.steps))
    if path:
        original.check_writable(path)
    return write_copy(original, transform, Fitted(transform.steps, warnings=warnings), path)
