"""Debias with a transform that was fitted before."""

from pathlib import Path

from unslant.embedding import Embedding
from unslant.files import PathLike, check_output
from unslant.methods.settings import Fitted
from unslant.pipeline.debiased import Debiased, deliver
from unslant.pipeline.interop import as_bare_rows
from unslant.pipeline.sources import SourceLike, files_of, load
from unslant.transform.transform import Transform


def apply(
    transform: Transform | PathLike,
    source: SourceLike,
    output: PathLike | None = None,
    *,
    force: bool = False,
) -> Debiased:
    """Apply a transform, or a saved one, to vectors of the space that it was fitted on.

    Another space is refused. For a bare matrix only the width can be checked, and the result's
    `treatment.warnings` says so.
    """
    inputs = files_of(source)
    if not isinstance(transform, Transform):
        inputs.append(Path(transform).expanduser())
        transform = Transform.load(transform)
    path = None if output is None else Path(output).expanduser()
    if path:
        check_output(path, inputs=inputs, replace=force)
    embedding: Embedding | None = as_bare_rows(source)
    warnings: tuple[str, ...] = ()
    if embedding is None:
        embedding = load(source)
        transform.check(embedding)
    else:
        warnings = (transform.check_bare(embedding.name, embedding.dimensions),)
    return deliver(embedding, transform, path, Fitted(transform.steps, warnings=warnings))
