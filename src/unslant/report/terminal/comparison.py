"""A comparison of embeddings in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from unslant.report import summary
from unslant.report.search import word_tests
from unslant.report.summary import number
from unslant.report.terminal.console import narrow, table
from unslant.report.terminal.search import search_text
from unslant.results.comparison import Comparison
from unslant.results.measurement import Figure, Measurement

_INTERVALS_ABREAST = 2


def comparison_text(result: Comparison) -> Iterator[RenderableType]:
    if result.search:
        yield search_text(result.search)
        if words := word_tests(result):
            yield from ("", *comparison_text(words))
        return
    yield narrow(*_lines(result))


def _lines(result: Comparison) -> Iterator[RenderableType]:
    numbers = range(1, len(result.sources) + 1)
    yield from (f"#{n} is {source.name}" for n, source in zip(numbers, result.sources, strict=True))
    values = table("Value", *(f">#{n}" for n in numbers), ">Words")
    for row in result.rows:
        base = row.measurements[0]
        words = f"{base.coverage.found:,}" if base.coverage and any(row.differences) else ""
        cells = (number(measurement, measurement.value) for measurement in row.measurements)
        values.add_row(summary.label(base), *cells, words)
    yield from ("", values)
    if paired := [row for row in result.rows if any(row.differences)]:
        for start in range(1, len(numbers), _INTERVALS_ABREAST):
            shown = numbers[start : start + _INTERVALS_ABREAST]
            made = table("Difference (95% interval)", *(f">#{n} less #1" for n in shown))
            for row in paired:
                base = row.measurements[0]
                cells = (_interval(base, row.differences[n - 2]) for n in shown)
                made.add_row(summary.label(base), *cells)
            yield from ("", made)
    yield ""
    yield (
        "Differences are paired on the words that all sources share. Sentiment accuracy is on "
        "each source's own words."
    )
    for row in result.rows:
        if measurement := next(
            (measurement for measurement in row.measurements if measurement.reason), None
        ):
            title, reason = measurement.title, measurement.reason
            yield f"{title} is not measurable on the shared words: {reason}."
    yield summary.CAUTION


def _interval(measurement: Measurement, difference: Figure | None) -> str:
    if difference is None or difference.interval is None:
        return ""
    return " to ".join(number(measurement, end) for end in difference.interval)
