"""A comparison of embeddings in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from unslant.report import summary
from unslant.report.summary import number
from unslant.report.terminal import table
from unslant.results.comparison import Comparison
from unslant.results.measurement import Figure, Measurement


def comparison_text(result: Comparison) -> Iterator[RenderableType]:
    first, *others = (source.name for source in result.sources)
    made = table("", f">{first}", *(f">{name}" for name in others), ">Words")
    for row in result.rows:
        base, *later = row.measurements
        cells = [_cell(*pair) for pair in zip(later, row.differences, strict=True)]
        words = f"{base.coverage.found:,}" if base.coverage and any(row.differences) else ""
        made.add_row(summary.label(base), number(base, base.value), *cells, words)
    yield made
    yield ""
    yield (
        f"In brackets: the 95% interval of the difference from {first}, paired on the words that "
        "all sources share. Sentiment accuracy is on each source's own words."
    )
    for row in result.rows:
        if found := next((found for found in row.measurements if found.reason), None):
            yield f"{found.title} is not measurable on the shared words: {found.reason}."
    yield summary.CAUTION


def _cell(found: Measurement, difference: Figure | None) -> str:
    value = number(found, found.value)
    if difference is None or difference.interval is None:
        return value
    return "{} [{}, {}]".format(value, *(number(found, end) for end in difference.interval))
