"""Fit a method and write the debiased embedding."""

from pathlib import Path
from typing import Unpack

from unslant.errors import UnslantError
from unslant.files import PathLike, check_output
from unslant.formats.model import Model
from unslant.pipeline.audit import Scope, ScopeOptions
from unslant.pipeline.debiased import Debiased, deliver
from unslant.pipeline.models import fit_any
from unslant.pipeline.plan import Options, Plan
from unslant.pipeline.sources import SourceLike, files_of, is_hub_model, load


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
    A model is written as a folder with a card, whose figures are in the result's `audit`.
    `save_transform` stores what was fitted, for `apply`. An existing file needs `force`.
    """
    plan = Plan(options)
    path, saved = (None if p is None else Path(p).expanduser() for p in (output, save_transform))
    if is_hub_model(source):
        source = load(source)  # Only then is it known as a folder, which an output may be too.
    for target in filter(None, (path, saved)):
        check_output(target, inputs=files_of(source), replace=force)
    if path and saved and path.resolve() == saved.resolve():
        raise UnslantError(f"{path} cannot hold both the vectors and the transform. Rename one.")
    embedding = load(source)
    transform, fitted = fit_any(plan, embedding)
    measured: ScopeOptions = {
        "bias": options.get("bias", ()),
        "specs": options.get("specs", ()),
        "language": plan.settings.language,
        "seed": plan.settings.seed,
    }
    scope = Scope(measured) if isinstance(embedding, Model) else None
    result = deliver(embedding, transform, path, fitted, scope, plan.fitted_words)
    if saved:
        transform.save(saved)
    return result
