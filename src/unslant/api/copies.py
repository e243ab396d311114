"""A source and a transform, put together and written."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from unslant.api.audit import Scope, open_copy
from unslant.api.cards import scope_of
from unslant.api.debiased import Debiased
from unslant.core.embedding import Embedding
from unslant.core.files import together
from unslant.core.results.audit import Treatment
from unslant.core.results.measurement import Measurement
from unslant.lexicon.offensive import masked
from unslant.models.sources.encoded_words import no_words
from unslant.models.sources.masked import MaskedSource
from unslant.models.sources.opening import SourceLike
from unslant.models.sources.source import Source
from unslant.search.documents import Texts
from unslant.vectors.transform.transform import Transform
from unslant.words.measures.compute import quick_damage
from unslant.words.methods.settings import Fitted
from unslant.words.plan import Options, Plan
from unslant.words.unseen import unseen_warnings

if TYPE_CHECKING:
    from unslant.words.retrofitting.before_debiasing import Retrofit


def write_copy(
    source: Source,
    transform: Transform,
    fitted: Fitted,
    output: Path | None,
    scope: Scope | None = None,
    documents: Texts | None = None,
    retrofit: "Retrofit | None" = None,
) -> Debiased:
    """The one path from a transform to a copy. "After" is always measured on what was written.

    With a `scope`, the copy gets a whole audit. Without, it is audited only if it has a card.
    If `source` came from a `retrofit`, the audit starts from the vectors before that.
    """
    changed = (
        MaskedSource(source, documents)
        if documents and fitted.masks
        else source.changed_by(transform)
    )
    treatment = Treatment(
        method=transform.method,
        settings={name: value for name, value in transform.settings.items() if name != "learned"},
        output=output.name if output else None,
        rows=len(_words_of(changed)),
        rows_changed=None,
        specific_words=fitted.specific_words,
        warnings=fitted.warnings + changed.warnings,
        retrofitting=retrofit.summary if retrofit else None,
    )
    audit, original = None, retrofit.original if retrofit else source
    with together(output), changed.staged(output) if output else nullcontext(changed) as copy:
        if output:
            warnings = (*treatment.warnings, *_about_unseen_words(source, copy, transform))
            written = {"rows_changed": copy.rows_changed, "warnings": warnings}
            treatment = treatment.model_copy(update=written)
        if scope or (output and copy.has_card):
            measured = scope or Scope(scope_of(transform, documents))
            audit = measured.audit(original, copy, treatment, transform.fitted_words)
            if retrofit:
                audit = retrofit.judged(audit, measured, copy)
            if output:
                copy.annotate(audit)
            if scope:
                audit = scope.with_exhibits(audit, original, copy, fitted.gate)
        del copy  # It may map the written file, which Windows would then refuse to move.
    if fitted.checkpoint:
        fitted.checkpoint.unlink(missing_ok=True)
    damage = partial(_damage, source, changed, transform)
    return Debiased(_words_of(changed), treatment, transform, audit, damage)


def _words_of(source: Source) -> Embedding:
    return source.words() if source.has_words else no_words(source)


def _damage(source: Source, changed: Source, transform: Transform) -> tuple[Measurement, ...]:
    """On the rows as they are computed, since reading a large copy back would double the time."""
    if not changed.has_words:
        return ()
    scope = Scope(scope_of(transform))
    subjects = (scope.subject(source), scope.subject(changed))
    return tuple(map(masked, quick_damage(subjects, scope.specs)))


def _about_unseen_words(source: Source, copy: Source, transform: Transform) -> Iterator[str]:
    if transform.steps and "words" in source.offers and source.words().spells_unseen_words:
        scope, removed = Scope(scope_of(transform)), transform.listed("bias")
        specs = [spec for spec in scope.specs if spec.name in removed]
        yield from unseen_warnings(source.words(), copy.words(), specs, scope.seed)


def debiased_or(after: SourceLike | None, original: Source, options: Options) -> Source:
    """The copy that the user gave or, with none, one made in memory with these options."""
    if after is not None:
        return open_copy(after, original)
    return original.changed_by(Plan(options).fit(original)[0])
