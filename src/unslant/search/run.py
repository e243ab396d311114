"""The whole job for a search: fix it on some documents, and audit both sides on the others."""

from collections.abc import Callable
from pathlib import Path
from typing import Unpack

import polars as pl

from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, check_outputs, user_path
from unslant.core.results.audit import Audit
from unslant.models.fixes import Copy, Fix, Request
from unslant.models.sources.encoders import EncoderSource
from unslant.models.sources.source import Source
from unslant.search import export
from unslant.search.audit import SearchTest, TextOptions
from unslant.search.fixes.fix import LearningFix, LinearMap, Masking

WordAudit = Callable[[Source, Copy], Audit]


def run(
    source: Source,
    fix: Fix,
    test: SearchTest,
    output: Path | None,
    saved: Path,
    word_audit: WordAudit | None = None,
) -> Audit:
    """The copy is written to `output`, if the source has files, and its transform to `saved`."""
    if isinstance(fix, LearningFix) and test.has_own_documents:
        fix.learn_from(test.collection.documents, spare=2 * test.top)
        test.without(fix.learned).design()  # This refuses too few documents before the long work.
    with fix.applied(source, output) as copy:
        audit = test.audit(source, copy.source, copy.treatment)
        if word_audit:
            audit = audit.with_words(word_audit(source, copy))
        if copy.model:
            copy.model.write_card(audit)
        copy.fit.transform.save(saved)
    return audit


def run_masking(source: Source, masking: Masking, test: SearchTest, output: Path) -> Audit:
    return test.audit(source, source, masking.write(test.collection.documents, output))


@checked
def export_texts(
    output: PathLike | None = None, *, for_map: bool = False, **options: Unpack[TextOptions]
) -> pl.DataFrame:
    """Every text that a search audit needs a vector for, as `id`, `role` and `text`.

    Embed them anywhere, and give `audit` the vectors as its source, with these as `texts`.
    With `for_map` they are for `run` instead, which fits a map on some and audits it on the rest.
    """
    path = None if output is None else user_path(output)
    if (test := SearchTest.of(options)) is None:
        raise UnslantError("There is nothing to export. Add --documents FILE.")
    recorder = export.Recorder()
    if for_map:
        fix = LinearMap(Request(options), options)
        fix.learn_from(test.collection.documents, spare=2 * test.top)
        fix.fit(EncoderSource(recorder))
        test = test.without(fix.learned)
    design = test.design()
    if path:
        export.check_table_name(path)
        check_outputs([path], None, [])
    table = export.texts_to_embed(design, test.prefixes, recorder.texts)
    if path:
        export.write_table(path, table)
    return table
