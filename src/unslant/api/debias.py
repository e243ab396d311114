"""Fit a method and write the debiased embedding."""

from contextlib import nullcontext
from typing import Unpack

from unslant.api.choosing import FixChoice, FixOptions
from unslant.api.debiased import Debiased
from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.extras import importing_meanwhile
from unslant.core.files import PathLike, check_outputs, together, user_path
from unslant.models.fixes import stop_if_interrupted, writable
from unslant.models.sources.opening import SourceLike, files_of, is_hub_model, open_source
from unslant.models.sources.source import Model
from unslant.search.documents import read_documents
from unslant.search.fixes.fix import LearningFix, Masking, Tuning

_LARGE_BYTES = 100 * 2**20


@checked
def debias(
    source: SourceLike,
    output: PathLike | None = None,
    *,
    save_transform: PathLike | None = None,
    force: bool = False,
    audit: bool = True,
    **options: Unpack[FixOptions],
) -> Debiased:
    """Debias an embedding and, if `output` is given, write it in the source's format.

    The file keeps its tokens and their order, and rows that the method spares keep their bytes.
    A model is written as a folder with a card, whose figures are in the result's `audit`.
    With `audit=False`, or after Ctrl-C while they are measured, the card has no figures.
    `save_transform` stores what was fitted, for `apply`. An existing file needs `force`.
    With `documents`, an encoder is tuned on half of them, and the rest give the card's figures.
    """
    choice = FixChoice(options)
    path, saved = (None if p is None else user_path(p) for p in (output, save_transform))
    if is_hub_model(source):
        source = open_source(source)  # Only then is its folder known, which no output may replace.
    files = files_of(source)
    check_outputs([path, saved], None, files, replace=force)
    given = options.get("documents")
    documents = None if given is None else read_documents(given)
    # The modules that fit and measure take seconds to import, which need not add to a long read.
    is_large = any(file.is_file() and file.stat().st_size > _LARGE_BYTES for file in files)
    with importing_meanwhile("unslant.api.copies") if is_large else nullcontext():
        original = open_source(source)
    from unslant.api.copies import write_copy

    is_audited = bool(documents and path and audit and isinstance(original, Model))
    fix = choice.fix_for(original, [Tuning.name] if documents else [], is_audited=is_audited)
    if isinstance(fix, Masking):
        raise UnslantError(
            f"Masking changes the documents, and not {original.name}. Use `unslant mask FILE -o "
            "OUT`, or `unslant run` to audit the result too."
        )
    if path:
        writable(original, path)
    if documents and isinstance(fix, LearningFix):
        fix.learn_from(documents)
    with together(path, saved):
        copying, minutes = fix.applied(original, path), options.get("minutes")
        result = write_copy(original, copying, documents, measures=audit, minutes=minutes)
        if saved:
            result.transform.save(saved)
    stop_if_interrupted(result.audit, path)
    return result
