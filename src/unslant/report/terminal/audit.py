"""An audit or a comparison in the terminal: one screen, or everything."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Column, Table
from rich.text import Text

from unslant.core.measurement import QUALITY, WEAT, Measurement
from unslant.core.results.audit import Audit, Comparison
from unslant.core.text import joined, listed, prose
from unslant.lexicon.offensive import NOTICE
from unslant.report import findings, search, summary, wording
from unslant.report.summary import Line, Row, kind_title, number
from unslant.report.terminal.console import narrow, table
from unslant.report.terminal.search import search_text
from unslant.report.treatment import damage_sentences, what_was_done

_TOPICS = "“Topics” is the same gap between neutral topics, such as trees and fish."
_DRIVERS = 6
_DROPPED_SHOWN = 4


def audit_text(audit: Audit) -> Iterator[RenderableType]:
    if audit.search:
        yield from search_text(audit.search)
        if audit.words:
            yield from (
                "",
                *audit_text(audit.words),
                f"The search: {search.say('lead', audit.search)}",
            )
        return
    yield narrow(*_audit_screen(audit))
    if audit.settings.get("full"):
        damage = [[Row(measurement)] for measurement in audit.damage]
        for kind, lines in summary.by_kind(summary.lines_of(audit) + damage).items():
            measured = [line for line in lines if any(s.value is not None for s in line[-1].sides)]
            figures = _figures(kind, measured, ("before", "after"))
            yield narrow("", figures, *_footnotes([line[-1] for line in lines]))
        yield narrow("", NOTICE)


def _audit_screen(audit: Audit) -> Iterator[RenderableType]:
    source, rows = audit.before.source, summary.rows_of(audit)
    yield Text(f"{source.name}: {source.rows:,} words, {source.dimensions} dimensions", "bold")
    if audit.treatment:
        yield what_was_done(audit.treatment)
    if measured := [row for row in rows if row.before.headline and row.is_measured]:
        yield from ("", *_kinds(measured))
        units = wording.units_sentence(row.before for row in measured)
        topics = _TOPICS if any(findings.floor(row.sides[-1]) for row in measured) else ""
        key = prose(units, wording.matters_sentence(measured), topics)
        yield from ("", Text(key, "dim"))
    yield ""
    notes = Table.grid(Column(style="bold", no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for subject, note in _notes(audit, rows):
        if note:
            notes.add_row(f"{subject}:", note)
    yield from (notes, "", summary.CAUTION, Text(wording.overall(audit), "bold"))


def _kinds(rows: Sequence[Row]) -> Iterator[RenderableType]:
    """A line of figures for each kind, over a line that says what they measure."""
    has_after = rows[0].after is not None

    def line(title: str, values: Sequence[str], *words: str, style: str = "") -> Table:
        widths = (4, 16, 14) if has_after else (4, 14)
        made = Table.grid(
            Column(width=20, overflow="fold"),
            *(Column(width=6, justify="right") for _ in values),
            *(Column(width=width) for width in widths),
            padding=(0, 1),
        )
        made.add_row(title, *values, *words, style=style)
        return made

    topics = ["Topics"] if any(findings.floor(row.sides[-1]) for row in rows) else []
    figures = ("Before", "After") if has_after else ("Gap",)
    outcome = ("Change", "Verdict after") if has_after else ("Verdict",)
    yield line("Bias", (*figures, *topics), "", *outcome, style="bold")
    yield Rule(style="none")
    for row in rows:
        values = [number(side, side.value) for side in row.sides]
        values += [findings.floor(row.sides[-1])] if topics else []
        change = [findings.change(row)] if has_after else []
        yield line(kind_title(row.before), values, row.before.unit, *change, findings.verdict(row))
        yield Padding(Text(findings.example(row), "dim"), (0, 0, 0, 2))


def _notes(audit: Audit, rows: Sequence[Row]) -> Iterator[tuple[str, str]]:
    if probes := [
        f"{summary.measure_title(row.before).lower()} {row.values} {row.before.unit} "
        f"({kind_title(row.before).lower()})"
        for row in rows
        if row.before.measure in summary.SENTENCE_TESTS and row.before.value is not None
    ]:
        yield "Texts", f"{summary.capitalised('; '.join(probes))}."
    if frame := audit.before.source.frame:
        yield "Model", f"Each word was measured in a sentence: “{frame.format('WORD')}”"
    yield "Hidden", " ".join(wording.hidden_findings(rows))
    yield "Groups", wording.gate_sentence(rows)
    yield "Others", wording.further_tests_sentence(rows)
    yield "Worse", wording.worse_sentence(rows)
    quality = summary.capitalised(summary.quality_sentence(audit).removeprefix("word "))
    yield "Quality", f"{quality}. {wording.losses_sentence(rows)}".strip()
    yield "Damage", damage_sentences(audit.damage)
    yield "Papers", _published_figures(rows)
    headlines = {kind_title(row.before): row for row in rows if row.before.headline}
    reasons = {k: side.reason for k, row in headlines.items() for side in row.sides if side.reason}
    if reasons:
        first, *others = reasons
        likewise = f" Likewise {joined(others).lower()}." if others else ""
        yield "Missing", f"{first} is not measurable: {reasons[first]}.{likewise}"
    if partial := [
        f"{listed(row.before.left_out, 2)} ({kind})"
        for kind, row in headlines.items()
        if row.before.left_out
    ]:
        yield "Partial", f"Too few words for {'; '.join(partial)}."
    if shared := [kind for kind, row in headlines.items() if row.before.held_out is False]:
        yield "Caution", f"Not held out, as methods read some of the words: {', '.join(shared)}."


def _published_figures(rows: Sequence[Row]) -> str:
    """The two figures that readers of Bolukbasi and of Speer look for."""
    measured = [row for row in reversed(rows) if row.is_measured]
    first = {(trait, row.before.measure): row for row in measured for trait in row.before.traits}
    parts = []
    if direct := first.get(("gender", "direct_bias")):
        remark = f" ({summary.BY_CONSTRUCTION})" if direct.before.by_construction else ""
        parts.append(f"Direct bias {direct.values}{remark}.")
    if f := first.get(("given_names", "sentiment_f")):
        ps = (summary.probability(side.details.get("p_anova", side.p)) for side in f.sides)
        parts.append(f"Names F {f.values} (p {' to '.join(ps)}).")
    return " ".join(parts)


def _figures(kind: str, lines: Sequence[Line], sources: Sequence[str]) -> Table:
    """A kind's measurements by their ids, which `--fail-above` takes."""
    made = table(kind, "", ">Value", ">95% interval", ">No bias", ">p")
    for line in lines:
        for row, source in zip(line, sources, strict=False):
            side = row.sides[-1]
            made.add_row(
                "" if row.after else side.id.partition(".")[2],
                source if len(line) > 1 else "",
                summary.with_unit(side),
                summary.interval(side),
                "" if side.null is None else number(side, side.null),
                summary.probability(side.tested_p),
            )
            if row.change:
                made.add_row(
                    f"  {findings.direction(row)}", "change", "", summary.change_interval(row)
                )
    return made


def _footnotes(rows: Sequence[Row]) -> Iterator[Text]:
    notes: dict[str, list[str]] = {}
    for row in rows:
        name = row.before.title if row.before.kind == WEAT else row.before.measure
        parts = summary.covered(row.before), summary.remarks(row), _drivers(row.before)
        if note := "; ".join(filter(None, parts)):
            notes.setdefault(note, []).append(name)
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


def comparison_text(result: Comparison) -> Iterator[RenderableType]:
    if result.search:
        yield from search_text(result.search)
        if result.words:
            yield from ("", *comparison_text(result.words))
        return
    yield narrow(*_comparison_screen(result))
    if result.full:
        sources = [f"#{n}" for n in range(1, len(result.sources) + 1)]
        for kind, lines in summary.by_kind(summary.lines_of(result)).items():
            yield narrow("", _figures(kind, lines, sources))


def _comparison_screen(result: Comparison) -> Iterator[RenderableType]:
    numbers = range(1, len(result.sources) + 1)
    yield from (f"#{n} is {name}" for n, name in zip(numbers, result.names, strict=True))
    values = table("Value", *(f">#{n}" for n in numbers), ">Items")
    first_screen = [row for row in result.rows if summary.is_on_first_screen(row.measurements[0])]
    for row in first_screen:
        base = row.measurements[0]
        items = f"{base.coverage.found:,}" if base.coverage and any(row.differences) else ""
        cells = (number(measurement, measurement.value) for measurement in row.measurements)
        values.add_row(_label(base), *cells, items)
    yield from ("", values)
    for n in numbers[1:]:
        yield from _differences(summary.rows_between(result, n - 1), n)
    headlines = [row for row in summary.rows_between(result, 1) if row.before.headline]
    units = wording.units_sentence(row.before for row in headlines)
    yield from ("", Text(f"{units} {wording.matters_sentence(headlines)}".strip(), "dim"))
    yield "Every figure is on the words that all sources share."
    for kind, words in result.dropped.items():
        yield f"Dropped from {kind}, as some lack them: {listed(words, _DROPPED_SHOWN)}."
    reasons = {m.title: m.reason for row in first_screen for m in row.measurements if m.reason}
    for title, reason in reasons.items():
        yield f"{title} is not measurable on the shared words: {reason}."
    yield summary.CAUTION


def _label(measurement: Measurement) -> str:
    if not measurement.headline:
        return summary.label(measurement)
    measured = findings.what_it_measures(measurement)
    return f"{summary.kind_title(measurement)}: {measured} ({measurement.unit})"


def _differences(rows: Sequence[Row], source: int) -> Iterator[RenderableType]:
    made = table(f"#{source} less #1", ">95% interval", "Change", f"Bias in #{source}")
    for row in rows:
        if row.change and summary.is_on_first_screen(row.before):
            verdict = "" if row.before.kind == QUALITY else findings.verdict(row)
            title, interval = summary.kind_title(row.before), summary.change_interval(row)
            made.add_row(title, interval, findings.change(row), verdict)
    if made.row_count:
        yield from ("", made, "", wording.losses_sentence(rows) or "No quality could be compared.")
    if harms := wording.worsenings(rows):
        yield Text(f"#{source} is worse by enough to matter: {'; '.join(harms)}.", "bold")
