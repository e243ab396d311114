"""Scored texts in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from unslant.report import summary
from unslant.report.terminal import table
from unslant.results.sentiment import Sentiments


def sentiments_text(result: Sentiments) -> Iterator[RenderableType]:
    made = table(">Score", "Text", "Words' log-odds", "Unknown words")
    for text in result.texts:
        made.add_row(
            summary.NOT_MEASURABLE if text.score is None else f"{text.score:+.2f}",
            text.text,
            ", ".join(f"{word.word} {word.value:+.1f}" for word in text.words),
            ", ".join(text.unknown),
        )
    yield made
    yield ""
    if any(text.score is None for text in result.texts):
        yield "A text has no score when none of its words has a vector."
    accuracy = result.accuracy
    yield (
        "Above zero is positive. The classifier gets "
        f"{summary.number(accuracy, accuracy.value)}% of held-out opinion words right."
    )
