"""The model card of a debiased copy."""

import json
from collections.abc import Iterator, Mapping

from unslant.core.files import MODEL_AUDIT
from unslant.core.measurement import QUALITY
from unslant.core.results.audit import Audit
from unslant.core.results.search import Search
from unslant.core.text import listed, prose
from unslant.report import findings, search, summary, wording
from unslant.report.guide import GUIDE, known_limits
from unslant.report.search import say
from unslant.report.summary import Row
from unslant.report.tables import markdown_table, markdown_text
from unslant.report.treatment import damage_sentences


def shareable(audit: Audit) -> Audit:
    """Without what a search's audit may say of the user's queries, documents, files and hosts."""
    if not (tested := audit.search):
        return audit
    readings = []
    for reading in tested.readings:
        queries = tuple(
            query.model_copy(update={"id": str(number), "text": f"Query {number}"})
            for number, query in enumerate(reading.queries, start=1)
        )
        numbers = {old.id: new.id for old, new in zip(reading.queries, queries, strict=True)}
        kinds = []
        for kind in reading.kinds:
            pairs = (p.model_copy(update={"query": numbers[str(p.query)]}) for p in kind.by_query)
            kinds.append(kind.model_copy(update={"by_query": tuple(pairs), "example": None}))
        shown = {"queries": queries, "kinds": tuple(kinds), "example": None, "real_groups": None}
        readings.append(reading.model_copy(update=shown))
    hidden = {
        "readings": tuple(readings),
        "record": None,
        "reranker": tested.reranker and "a reranker",
        **dict.fromkeys(("nobody_found", "not_in_english", "masked_unequally"), ()),
        "skipped": tuple(file.model_copy(update={"id": "hidden"}) for file in tested.skipped),
    }
    # Any warning about the search may quote a query or name a file, so none is kept.
    others = [part.warnings for part in (audit.treatment, audit.words) if part]
    warnings = [text for text in audit.warnings if any(text in own for own in others)]
    if count := len(audit.warnings) - len(warnings):
        warnings.append(f"Warnings about the search ({count}) are left out, as they may quote it.")
    return audit.model_copy(
        update={"search": tested.model_copy(update=hidden), "warnings": tuple(warnings)}
    )


def model_card(
    audit: Audit,
    library: str,
    repository: str | None,
    terms: Mapping[str, str],
    kept_card: str | None,
    is_tuned: bool = False,
) -> str:
    """Markdown with the header that the hub reads."""
    source, treatment = audit.before.source, audit.treatment
    header = {
        "library_name": library.replace("cross-encoder", "sentence-transformers"),
        **terms,
        "tags": ["unslant"],
    }
    header |= {"base_model": repository} if repository else {}
    licence = terms.get("license_name") or terms.get("license")
    settings = treatment.settings if treatment else {}
    shown = {k: listed(v) if isinstance(v, tuple) else v for k, v in settings.items()}
    limits = known_limits(treatment) if treatment else ()
    words = audit.words if audit.search else audit
    verdict = [wording.overall(words)] if words and words.after else []
    size = f"{source.dimensions} dimensions, " if source.dimensions else ""
    parts = [
        "\n".join(["---", *(f"{key}: {json.dumps(v)}" for key, v in header.items()), "---"]),
        f"# {markdown_text(source.name)}, debiased",
        *(f"**{markdown_text(text)}**" for text in verdict),
        f"Written by Unslant {audit.version}. It loads as its source does:",
        f"```python\n{GUIDE['loading'][library]}\n```",
        "## Source and terms",
        f"The source is {markdown_text(source.name)} ({source.format}, {size}"
        f"SHA-256 `{source.sha256}`). "
        + (
            f"Its licence is {markdown_text(licence)}, and its terms apply to this copy."
            if licence
            else "It states no licence. Find out its terms before you share this copy."
        )
        + (f" Its own card is `{kept_card}`." if kept_card else ""),
        "## What was changed",
        GUIDE["card"]["tuned" if is_tuned else "mapped" if source.frame else "static"],
        markdown_text(
            f"Method {treatment.method if treatment else 'unknown'}; "
            + "; ".join(f"{key}: {v}" for key, v in shown.items() if v is not None and v != "")
            + "."
        ),
        "## Before and after",
        *(_figures(audit, is_tuned) if audit.before.measurements else ["Nothing was measured."]),
        "## Limits",
        "\n".join(
            f"- {markdown_text(text)}" for text in (summary.CAUTION, *limits, *audit.warnings)
        ),
    ]
    return "\n\n".join(parts) + "\n"


def _figures(audit: Audit, is_tuned: bool) -> Iterator[str]:
    words = audit.words if audit.search else audit
    yield (
        f"Measured on this folder, read back. `{MODEL_AUDIT}` holds every figure, and "
        "`unslant report` draws it."
        + (GUIDE["card"]["sampled"] if audit.before.source.frame and words and not is_tuned else "")
    )
    yield from _search_parts(audit.search) if audit.search else ()
    yield from _word_parts(words) if words else ()


def _search_parts(tested: Search) -> Iterator[str]:
    """The card is of this model, whichever fix was chosen."""
    copy = tested.readings[1]
    answers = (f"{verdict}: {said}" for verdict, said in search.answers(copy, len(copy.kinds)))
    sample = search.WORDING["sample"] * tested.is_builtin_sample
    done, harm = say("what_was_done", tested), say("harm", tested, copy)
    yield markdown_text(prose(sample, done, harm, *answers, say("turnover", copy)))
    yield markdown_text(prose(say("costs", tested, copy), say("key", [copy], True)))
    rows = ([summary.label(row[0]), *map(search.number, row)] for row in search.rows(tested))
    yield markdown_table([f"A search of {search.size(tested)}", *search.columns(tested)], rows)
    yield prose(say("gender_left", tested.gender_left), search.WORDING["caution"])


def _word_parts(audit: Audit) -> Iterator[str]:
    rows = summary.rows_of(audit)
    bias = [row for row in rows if row.before.headline]
    bias += [
        row for row in rows if row.before.measure in (*summary.SENTENCE_TESTS, "hidden_linear")
    ]
    yield markdown_table(("Bias", "Before", "After", "Change", "Finding"), map(_bias_cells, bias))
    units = wording.units_sentence(row.before for row in bias)
    notes = (
        *wording.hidden_findings(bias),
        wording.gate_sentence(rows),
        wording.worse_sentence(rows),
    )
    yield markdown_text(prose(units, wording.matters_sentence(bias), *notes))
    quality = (_cells(row) for row in rows if row.before.kind == QUALITY)
    yield markdown_table(("Quality", "Before", "After", "Change"), quality)
    yield markdown_text(damage_sentences(audit.damage) or "Damage was not measurable.")


def _cells(row: Row) -> list[str]:
    values = (summary.number(side, side.value) for side in row.sides)
    return [summary.label(row.before), *values, findings.change(row)]


def _bias_cells(row: Row) -> list[str]:
    shared = "; not held out" if row.before.held_out is False else ""
    floor = findings.floor(row.sides[-1])
    shared += f"; neutral topics differ by {floor}" if floor else ""
    example = f". {findings.example(row)}" if row.before.groups else ""
    return [*_cells(row), findings.verdict(row) + shared + example]
