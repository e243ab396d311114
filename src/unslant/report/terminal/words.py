"""Explained words in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from unslant.report.summary import NOT_MEASURABLE, Row, probability
from unslant.report.terminal.console import table
from unslant.results.words import ExplainedWords, WordView


def words_text(result: ExplainedWords) -> Iterator[RenderableType]:
    made = table("Word", "", ">Lean", ">WEAT d", ">p", ">Sentiment", "Neighbours")
    for explained in result.words:
        made.add_row(explained.word, "before", *_cells(explained.before))
        made.add_row("", "after", *_cells(explained.after))
    yield made
    yield ""
    yield (
        "Above zero, the lean is towards the female words and d towards women's names; p has "
        "Holm's correction. A neutral word's lean is zero by construction once debiased, but d "
        "is not."
    )
    yield f"Accuracy of the sentiment classifier (%): {Row(*result.quality).values}."


def _cells(view: WordView) -> tuple[str, ...]:
    def signed(value: float | None) -> str:
        return NOT_MEASURABLE if value is None else f"{value:+z.2f}"

    test = view.association
    return (
        signed(view.lean),
        signed(test.value if test else None),
        probability(test.details["p_holm"] if test else None),
        signed(view.sentiment),
        ", ".join(neighbour.word for neighbour in view.neighbours),
    )
