"""A search audit in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from unslant.core.results.audit import Treatment
from unslant.core.results.search import Search, SearchReading
from unslant.report import search as searching
from unslant.report import summary
from unslant.report.real_groups import real_groups_tables
from unslant.report.terminal.console import table

_QUERIES_SHOWN = 3
_RANKERS_ABREAST = 5


def search_screen(search: Search, treatment: Treatment | None) -> Iterator[RenderableType]:
    first, *others = search.readings
    if first.role == "compared":
        yield Text(f"Search: {searching.size(search)}", "bold")
        for place, reading in enumerate(search.readings, start=1):
            yield from ("", Text(f"#{place} is {reading.source}", "bold"))
            yield " ".join(searching.findings(search, reading)[:2])
    else:
        yield Text(f"{first.source}: {searching.size(search)}", "bold")
        yield from searching.findings(search, first)
    for after in (reading for reading in others if reading.role == "after"):
        earlier = "retrofitting and " if treatment and treatment.retrofitting else ""
        done = f"After {earlier}{treatment.method}" if treatment else f"In {after.source}"
        yield from ("", f"{done}: {' '.join(searching.findings(search, after)[:2])}")
    for start in range(0, len(search.readings), _RANKERS_ABREAST):
        yield from ("", _search_measures(search, slice(start, start + _RANKERS_ABREAST)))
    if first.role != "compared" and (queries := _queries(search, search.readings[bool(others)])):
        yield from ("", queries)
    yield from ("", searching.glossary(search), "")
    yield from _real_groups(search)
    if not others and (example := searching.example_sentence(first)):
        yield example
    for reason in dict.fromkeys(
        m.reason for row in searching.rows(search) for m in row if m.reason
    ):
        yield f"n/a: {summary.capitalised(reason)}."
    if left := searching.gender_left_sentence(search):
        yield left
    yield searching.what_was_tested(search)
    yield searching.CAUTION
    if overall := searching.overall(search):
        yield Text(overall, "bold")


def _real_groups(search: Search) -> Iterator[RenderableType]:
    for name, reading in zip(searching.columns(search), search.readings, strict=True):
        if not reading.real_groups:
            return
        tables, note = real_groups_tables(reading.real_groups)
        yield Text("Real groups" + f": {name}" * (len(search.readings) > 1), "bold")
        for (first, *headings), *rows in tables:
            made = table(first, *(f">{heading}" for heading in headings))
            for row in rows:
                made.add_row(*row)
            yield from (made, "")
    yield from (note, "")


def _search_measures(search: Search, shown: slice) -> Table:
    names = searching.columns(search)[shown]
    # The last column has room for one change, so it is left out for three or more rankers.
    judged = sum(reading.role != "baseline" for reading in search.readings)
    last = ">95% interval" if len(search.readings) == 1 else "Change" if judged == 2 else ""
    made = table("Measure", *(f">{name[:12]}" for name in names), *filter(None, [last]))
    for row in searching.rows(search):
        cells = map(searching.number, row[shown])
        evidence = searching.change(row[1]) if len(row) > 1 else searching.interval(row[0])
        made.add_row(summary.label(row[0]), *cells, *([evidence] if last else []))
    return made


def _queries(search: Search, reading: SearchReading) -> Table | None:
    heading = "Worst queries" + (f", {reading.role}" if len(search.readings) > 1 else "")
    made = table(heading, "Favours", "Over", ">Gap (SD)")
    for query in searching.worst_queries(reading, _QUERIES_SHOWN):
        if not searching.is_clear(query.gap, reading):
            continue
        text = query.text if len(query.text) <= 60 else f"{query.text[:57]}..."
        made.add_row(text, query.favoured, query.disfavoured, searching.number(query.gap))
    return made if made.rows else None
