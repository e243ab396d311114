"""The whole job for a search: fix it on some documents, and audit both sides on the others."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Unpack

import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer

from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.files import PathLike, user_path
from unslant.core.results.audit import Audit
from unslant.inputs.editing import write_frame
from unslant.lexicon.model_words import tokenisable
from unslant.lexicon.signals import KINDS
from unslant.models.fixes import Copy, Fix, Request
from unslant.models.sources.encoders import EncoderSource
from unslant.models.sources.source import Source
from unslant.search import export
from unslant.search.audit import SearchTest
from unslant.search.design import DEFAULT_TOP
from unslant.search.documents import Texts, unseen_ids
from unslant.search.fixes import MASKED_FILE
from unslant.search.fixes.fix import LearningFix, LinearMap, Masking
from unslant.search.ids import masked_ids
from unslant.search.options import TextOptions
from unslant.search.people.masking import masked_document, masked_documents
from unslant.vectors.transform.transform import Transform

WordAudit = Callable[[Source, Copy], Audit]

# A card should cost far less than the tuning did. `run` makes the whole audit.
_DOCUMENTS = 120
_REWRITTEN = 30
_QUERIES = 12
_WORDS_A_QUERY = 3


def run(
    source: Source,
    fix: Fix,
    test: SearchTest,
    output: Path | None,
    saved: Path,
    word_audit: WordAudit | None = None,
    *,
    chooses: bool,
) -> Audit:
    """The copy is written to `output`, if the source has files, and its transform to `saved`.

    If it `chooses`, masking and the two together are judged too. Where the best one masks, the
    masked documents are written beside the transform.
    """
    if isinstance(fix, LearningFix) and test.has_own_documents:
        fix.learn_from(test.collection.documents, spare=2 * test.top)
    test.reserve_time(source, fix.learned if isinstance(fix, LearningFix) else ())
    with fix.applied(source, output) as copy:

        def measure() -> Audit:
            audit = test.audit(source, copy.source, copy.treatment, "all" if chooses else "masking")
            return audit.with_words(word_audit(source, copy)) if word_audit else audit

        audit = copy.audited(source, measure)
        copy.fit.transform.save(saved)
    if audit.search and Masking.name in audit.search.judged.fixes:
        _write_masked(test, saved.with_name(MASKED_FILE))
    return audit


def run_masking(source: Source, fix: Masking, test: SearchTest, folder: Path) -> Audit:
    _write_masked(test, folder / MASKED_FILE)
    return test.audit(source, source, fix.treatment())


def _write_masked(test: SearchTest, output: Path) -> None:
    documents = test.collection.documents
    texts = list(map(tokenisable, masked_documents(documents, test.signals.subjects).texts))
    originals = dict(zip(documents.ids, documents.texts, strict=True))
    ids = documents.ids if documents.row_ids else masked_ids(originals, output)
    write_frame(output, pl.DataFrame({"id": ids, "text": texts}))


@checked
def export_texts(
    output: PathLike | None = None,
    *,
    for_map: bool = False,
    force: bool = False,
    **options: Unpack[TextOptions],
) -> pl.DataFrame:
    """Every text that a search audit needs a vector for, as `id`, `role` and `text`.

    Embed them anywhere, and give `audit` the vectors as its source, with these as `texts`.
    With `for_map` they are for `run` instead, which fits a map on some and audits it on the rest.
    """
    path = None if output is None else user_path(output)
    if (test := SearchTest.of(options)) is None:
        raise UnslantError("There is nothing to export. Add --documents FILE.")
    recorder = export.Recorder()
    learned: tuple[str, ...] = ()
    if for_map:
        fix = LinearMap(Request(options), options)
        fix.learn_from(test.collection.documents, spare=2 * test.top)
        fix.fit(EncoderSource(recorder))
        learned = fix.learned
    design = test.design(learned)
    if path:
        export.check_output(path, force)
    table = export.texts_to_embed(design, test.pipeline, test.exported_passes, recorder.texts)
    if path:
        export.write_texts(path, table)
    return table


def search_for_card(
    transform: Transform, documents: Texts | None, minutes: float | None
) -> SearchTest | None:
    """The small search that gives the figures on a model's card, when no audit was asked for.

    It is of the documents that the fix has not seen or, with too few of those, of the sample
    for a tuned model. Otherwise it is None, and the card has the word tests.
    """
    prefixes = {k: v for k, v in transform.settings.items() if k.endswith("_prefix")}
    options = {"seed": transform.seed, "sample": _REWRITTEN, "minutes": minutes, **prefixes}
    tuned = transform.settings.get("signals")
    kinds = tuple(kind for kind in KINDS if isinstance(tuned, Sequence) and kind in tuned)
    options |= {"passes": 1, "signals": kinds}
    if documents and len(ids := unseen_ids(documents, transform.learned)) >= 2 * DEFAULT_TOP:
        some = documents.only(set(ids[:: max(1, len(ids) // _DOCUMENTS)][:_DOCUMENTS]))
        if queries := _queries_for(some):
            return SearchTest(options | {"documents": some, "queries": queries})
    return SearchTest(options) if transform.weights else None


def _queries_for(documents: Texts) -> list[str]:
    """Each query is the most distinctive words of one document."""
    texts = [masked_document(documents, place) for place in range(len(documents))]
    # A word that only one document has may be a name that was missed.
    words = TfidfVectorizer(stop_words="english", token_pattern=r"[^\W\d_]{3,}", min_df=3)
    try:
        weights = words.fit_transform(texts).toarray()
    except ValueError:  # The documents share no words.
        return []
    terms = words.get_feature_names_out()
    rows = (row for row in weights[:: max(1, len(texts) // _QUERIES)] if row.any())
    queries = (" ".join(terms[(-row).argsort(kind="stable")[:_WORDS_A_QUERY]]) for row in rows)
    return list(dict.fromkeys(queries))[:_QUERIES]
