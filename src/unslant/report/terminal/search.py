"""A search audit in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from unslant.core.measurement import Measurement
from unslant.core.results.search import Search, SearchReading
from unslant.report import search as searching
from unslant.report import summary
from unslant.report.real_groups import real_groups_tables
from unslant.report.search import say
from unslant.report.terminal.console import narrow, table

_SENTENCES = 8
"""So many kinds get a sentence each, and half as many where two searches share the screen."""
_RANKERS_ABREAST = 4


def search_text(search: Search) -> Iterator[RenderableType]:
    if not search.judged.kinds:
        yield narrow(say("lead", search), *_figures(search))
        return
    yield narrow(*_screen(search))
    if record := search.record:
        yield from (narrow(f"Next: {say('next_step', record)}"), record.next_command)
    if search.readings[0].real_groups:
        yield narrow("", *_real_groups(search))
    if record and record.settings.get("full"):
        yield narrow(*_figures(search), "To repeat this test:")
        yield record.command


def _screen(search: Search) -> Iterator[RenderableType]:
    first = search.readings[0]
    is_comparison = first.role == "compared"
    yield Text(f"{'Searches' if is_comparison else first.source}: {searching.size(search)}", "bold")
    if search.is_builtin_sample:
        yield searching.WORDING["sample"]
    yield from (say("what_was_done", search), "")
    shown = search.readings if is_comparison else [search.judged]
    for place, reading in enumerate(shown, start=1):
        named = f"#{place}, {reading.source}: {say('headline', reading)}"
        yield Text(named if is_comparison else say("lead", search), "bold")
        yield from (_notes(search, reading), "")
    yield Text(say("key", shown, True), "dim")
    yield searching.WORDING["caution"]


def _notes(search: Search, reading: SearchReading) -> Table:
    fixed = list(searching.notes(search).items())
    answers = searching.answers(reading, _SENTENCES // min(2, len(search.readings)))
    # The answers say in full what remains.
    notes = [*fixed[:1], *answers, ("", say("turnover", reading)), *fixed[2:]]
    if reading.role == "compared" and reading is not search.readings[0]:
        notes += [("Against #1", f"{say('costs', search, reading)} {say('harm', search, reading)}")]
    made = Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 1))
    for subject, note in notes:
        made.add_row("-", Text.assemble((subject and f"{subject}: ", "bold"), note))
    return made


def _real_groups(search: Search) -> Iterator[RenderableType]:
    for name, reading in zip(searching.columns(search), search.readings, strict=True):
        if not reading.real_groups:
            return
        tables, note = real_groups_tables(reading.real_groups)
        name += searching.to_deploy(search, reading)
        yield Text("Real groups" + f": {name}" * (len(search.readings) > 1), "bold")
        for (first, *headings), *rows in tables:
            made = table(first, *(f">{heading}" for heading in headings))
            for row in rows:
                made.add_row(*row)
            yield from (made, "")
    yield from (note, "")


def _figures(search: Search) -> Iterator[RenderableType]:
    names, rows = searching.columns(search), searching.rows(search)
    for start in range(0, len(names), _RANKERS_ABREAST):
        shown = slice(start, start + _RANKERS_ABREAST)
        made = table("Measure", *(f">{name[:12]}" for name in names[shown]))
        for row in rows:
            made.add_row(summary.label(row[0]), *(_cell(each, len(row)) for each in row[shown]))
        yield from ("", made)
    reasons = dict.fromkeys(each.reason for row in rows for each in row if each.reason)
    yield from (f"n/a: {summary.capitalised(reason)}." for reason in reasons)
    yield "Brackets hold 95% intervals, and † marks a figure that holds by construction."
    yield say("gender_left", search.gender_left)


def _cell(found: Measurement, columns: int) -> str:
    interval = f"({searching.interval(found)})" if found.interval and columns <= 2 else ""
    note = "†" if found.by_construction else searching.change(found) or interval
    return f"{searching.number(found)} {note}".strip()
