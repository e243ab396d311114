"""A replication in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from unslant.core.results.replication import Replication
from unslant.report.terminal.console import table


def replication_text(result: Replication) -> Iterator[RenderableType]:
    if result.recognised:
        yield f"{result.source} is {result.recognised}."
    else:
        yield (
            f"{result.source} is none of the write-ups' embeddings, so this is a comparison and "
            "not a replication: the protocols are theirs, but the figures should differ."
        )
    for section in result.sections:
        yield ""
        yield Text(section.title, "bold")
        if section.rows:
            made = table("", "Published", "Measured")
            for row in section.rows:
                made.add_row(row.quantity, row.published, row.measured)
            yield made
        yield from section.notes
