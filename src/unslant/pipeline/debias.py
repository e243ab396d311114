"""Fit a method and write the debiased embedding."""

from pathlib import Path
from typing import Unpack

from unslant.errors import UnslantError
from unslant.files import PathLike, check_output
from unslant.pipeline.debiased import Debiased, deliver
from unslant.pipeline.plan import Options, Plan
from unslant.pipeline.sources import SourceLike, files_of, load


def debias(
    source: SourceLike,
    output: PathLike | None = None,
    *,
    save_transform: PathLike | None = None,
    force: bool = False,
    **options: Unpack[Options],
) -> Debiased:
    """Debias an embedding and, if `output` is given, write it in the source's format.

    The file keeps its tokens and their order, and rows that the method spares keep their bytes.
    `save_transform` stores what was fitted, for `apply`. An existing file needs `force`.
    """
    plan = Plan(options)
    path, saved = (None if p is None else Path(p).expanduser() for p in (output, save_transform))
    for target in filter(None, (path, saved)):
        check_output(target, inputs=files_of(source), replace=force)
    if path and saved and path.resolve() == saved.resolve():
        raise UnslantError(f"{path} cannot hold both the vectors and the transform. Rename one.")
    embedding = load(source)
    transform, fitted = plan.fit(embedding)
    result = deliver(embedding, transform, path, fitted)
    if saved:
        transform.save(saved)
    return result
