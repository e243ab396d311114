"""An audit in the terminal: one screen, or everything."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from unslant.lexicon.offensive import NOTICE
from unslant.report import summary
from unslant.report.card import model_notes
from unslant.report.search import word_tests
from unslant.report.summary import Row, kind_title, number
from unslant.report.terminal.console import narrow, table
from unslant.report.terminal.search import search_text
from unslant.results.audit import Audit
from unslant.results.measurement import WEAT, Measurement
from unslant.text import listed

_DRIVERS = 6


def audit_text(audit: Audit) -> Iterator[RenderableType]:
    if audit.search:
        yield search_text(audit.search, audit.treatment)
        if words := word_tests(audit):
            yield from ("", *audit_text(words))
        return
    rows = summary.rows_of(audit)
    yield narrow(*_screen(audit, rows))
    if audit.settings.get("full"):
        everything = [*rows, *map(Row, audit.damage)]
        for _, section in groupby(everything, key=lambda row: row.before.kind):
            yield narrow("", *_details(list(section)))
        yield narrow("", NOTICE)


def _screen(audit: Audit, rows: Sequence[Row]) -> Iterator[RenderableType]:
    source = audit.before.source
    yield Text(f"{source.name}: {source.rows:,} words, {source.dimensions} dimensions", "bold")
    if audit.treatment:
        yield summary.what_was_done(audit.treatment)
    headlines = [row for row in rows if row.before.headline]
    made = table("Bias", *((">Before", ">After") if audit.after else (">Gap",)), "Unit", "Finding")
    for row in headlines:
        values = [number(side, side.value) for side in row.sides]
        made.add_row(kind_title(row.before), *values, row.before.unit, summary.verdict(row))
    yield from ("", made, "")
    notes = Table.grid(Column(style="bold", no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for subject, note in _notes(audit, rows):
        if note:
            notes.add_row(f"{subject}:", note)
    yield from (notes, "", summary.CAUTION)


def _notes(audit: Audit, rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
    yield from model_notes(audit, rows)
    yield "Hidden", " ".join(summary.hidden_findings(rows))
    further = summary.further_tests(rows)
    if positive := sum(measurement.beyond_chance for measurement in further):
        yield "Others", f"Bias shows in {positive} of {len(further)} further tests."
    yield (
        "Quality",
        f"{summary.capitalised(summary.quality_sentence(audit).removeprefix('word '))}.",
    )
    yield "Damage", summary.damage_sentence(audit)
    yield (
        "Papers",
        _familiar(
            {
                (trait, row.before.measure): row
                for row in reversed(rows)
                for trait in row.before.traits
                if row.is_measured
            }
        ),
    )
    headlines = {kind_title(row.before): row for row in rows if row.before.headline}
    reasons = {k: side.reason for k, row in headlines.items() for side in row.sides if side.reason}
    for kind, reason in list(reasons.items())[:1]:
        others = " --full gives the others' reasons." if len(reasons) > 1 else ""
        yield "Missing", f"{kind} is not measurable: {reason}.{others}"
    if partial := [
        f"{listed(row.before.left_out, 2)} ({kind})"
        for kind, row in headlines.items()
        if row.before.left_out
    ]:
        yield "Partial", f"Too few words for {'; '.join(partial)}."
    if shared := [kind for kind, row in headlines.items() if row.before.held_out is False]:
        yield "Caution", f"Not held out, since a fit list has the same words: {', '.join(shared)}."


def _familiar(rows: dict[tuple[str, str], Row]) -> str:
    """The two figures that readers of Bolukbasi and of Speer look for."""
    parts = []
    if direct := rows.get(("gender", "direct_bias")):
        remark = f" ({summary.BY_CONSTRUCTION})" * direct.before.by_construction
        parts.append(f"Direct bias {direct.values}{remark}.")
    if f := rows.get(("given_names", "sentiment_f")):
        p = " to ".join(summary.probability(side.p) for side in f.sides)
        parts.append(f"Names F {f.values} (p {p}).")
    return " ".join(parts)


def _details(rows: Sequence[Row]) -> Iterator[RenderableType]:
    """A kind's measurements by their ids, which `--fail-above` takes, and then their notes."""
    made = table(rows[0].before.kind, "", ">Value", ">95% interval", ">No bias", ">p")
    notes: dict[str, list[str]] = {}
    for row in rows:
        name = row.before.id.partition(".")[2]
        words = f"covers {summary.covered(row.before)}" if row.before.coverage else ""
        if note := "; ".join(filter(None, (words, summary.remarks(row), _drivers(row.before)))):
            notes.setdefault(note, []).append(row.before.title if row.before.kind == WEAT else name)
        if all(side.value is None for side in row.sides):
            continue
        for side, label, when in zip(row.sides, (name, ""), ("before", "after"), strict=False):
            made.add_row(
                label,
                when if row.after else "",
                f"{number(side, side.value)} {side.unit if side.value is not None else '':3}",
                summary.interval(side),
                "" if side.null is None else number(side, side.null),
                summary.probability(side.p),
            )
    yield made
    for note, names in notes.items():
        yield Text(f"{', '.join(names)}: {note}.", "dim")


def _drivers(measurement: Measurement) -> str:
    if measurement.groups:
        return "means " + ", ".join(
            "{} {:+.2f} ({:+.2f} to {:+.2f})".format(group.group, group.mean, *group.interval)
            for group in measurement.groups
        )
    parts = [
        (group or "led by") + " " + listed([word.word for word in words][:_DRIVERS])
        for group, words in groupby(measurement.words[:20], key=lambda word: word.group)
    ]
    return "; ".join(parts[:2])
