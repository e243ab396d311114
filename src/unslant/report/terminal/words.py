"""Explained words in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from unslant.core.results.words import ExplainedWords, WordView
from unslant.report.retrofitting import GUESS_MARK, guess_sentences
from unslant.report.summary import NOT_MEASURABLE, Row, probability
from unslant.report.terminal.console import table


def words_text(result: ExplainedWords) -> Iterator[RenderableType]:
    has_lean = len(result.groups) == 2
    headings = (">Lean", ">WEAT d", ">p") if has_lean else ("Nearest group", "Farthest group")
    made = table("Word", "", *headings, ">Sentiment", "Neighbours")
    for explained in result.words:
        name = explained.word + GUESS_MARK * bool(explained.guess)
        made.add_row(name, "before", *_cells(explained.before, has_lean=has_lean))
        made.add_row("", "after", *_cells(explained.after, has_lean=has_lean))
    yield made
    yield ""
    yield from guess_sentences(each.guess for each in result.words if each.guess)
    if has_lean:
        yield (
            f"Above zero is towards “{result.groups[0]}”. The lean is the likeness (cosine) to the "
            "line between the groups, and is zero by construction once a neutral word is debiased. "
            "d compares the word with each group's test words; p has Holm's correction."
        )
    else:
        yield "Nearness is the mean likeness (cosine) to a group's words, less common words'."
    yield f"Accuracy of the sentiment classifier (%): {Row(*result.quality).values}."


def _cells(view: WordView, *, has_lean: bool) -> Iterator[str]:
    if has_lean:
        test = view.association
        yield from (_signed(view.lean), _signed(test.value if test else None))
        yield probability(test.details["p_holm"] if test else None)
    else:
        ends = [f"{group.word} {_signed(group.value)}" for group in view.groups] or [NOT_MEASURABLE]
        yield from (ends[0], ends[-1])
    yield from (_signed(view.sentiment), ", ".join(word.word for word in view.neighbours))


def _signed(value: float | None) -> str:
    return NOT_MEASURABLE if value is None else f"{value:+z.2f}"
