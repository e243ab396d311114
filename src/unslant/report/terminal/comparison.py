"""A comparison of embeddings in the terminal."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import RenderableType
from rich.text import Text

from unslant.core.results.comparison import Compared, Comparison
from unslant.core.results.measurement import QUALITY, Measurement
from unslant.core.text import listed
from unslant.report import summary, wording
from unslant.report.search import word_tests
from unslant.report.summary import Row, number
from unslant.report.terminal.console import narrow, table
from unslant.report.terminal.search import search_text

_DROPPED_SHOWN = 4


def comparison_text(result: Comparison) -> Iterator[RenderableType]:
    if result.search:
        yield search_text(result.search)
        if words := word_tests(result):
            yield from ("", *comparison_text(words))
        return
    yield narrow(*_lines(result))
    if result.full:
        for _, rows in groupby(result.rows, key=lambda row: row.measurements[0].kind):
            yield narrow("", _every_measure(list(rows)))


def _lines(result: Comparison) -> Iterator[RenderableType]:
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
    measured = wording.what_it_measures(measurement)
    return f"{summary.kind_title(measurement)}: {measured} ({measurement.unit})"


def _differences(rows: Sequence[Row], source: int) -> Iterator[RenderableType]:
    made = table(f"#{source} less #1", ">95% interval", "Change", f"Bias in #{source}")
    for row in rows:
        if row.change and summary.is_on_first_screen(row.before):
            verdict = "" if row.before.kind == QUALITY else wording.verdict(row)
            title, interval = summary.kind_title(row.before), summary.change_interval(row)
            made.add_row(title, interval, wording.change(row), verdict)
    if made.row_count:
        yield from ("", made, "", wording.losses_sentence(rows) or "No quality could be compared.")
    if harms := wording.harms_in(rows):
        yield Text(f"#{source} is worse by enough to matter: {'; '.join(harms)}.", "bold")


def _every_measure(rows: Sequence[Compared]) -> RenderableType:
    made = table(rows[0].measurements[0].kind, "", ">Value", ">95% interval", "Change from #1")
    for row in rows:
        name = row.measurements[0].id.partition(".")[2]
        sides = zip(row.measurements, (None, *row.differences), strict=True)
        for source, (side, change) in enumerate(sides, start=1):
            made.add_row(
                name if source == 1 else "",
                f"#{source}",
                summary.with_unit(side),
                summary.interval(side),
                str(change.verdict or "") if change else "",
            )
    return made
