"""Analogies in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from unslant.core.results.analogies import Analogies, Completion, Partner
from unslant.report.summary import number
from unslant.report.terminal.console import table


def analogies_text(result: Analogies) -> Iterator[RenderableType]:
    a, b = result.pair
    if result.completions:
        yield from _completions(result, result.completions)
    yield Text(f"{a} is to x as {b} is to y", "bold")
    made = table("x", "y", ">Score", ">Rank", ">Score after", "Best y after", ">Score", ">Rank")
    for analogy in result.analogies:
        rescored = "" if analogy.pair_score_after is None else f"{analogy.pair_score_after:.4f}"
        made.add_row(analogy.word, *_partner(analogy.before), rescored, *_partner(analogy.after))
    yield made
    yield ""
    yield (
        f"Scored by {result.score} over all pairs of {result.searched:,} words within distance "
        f"{result.threshold:g}. Pairs that tie at zero get no rank; after hard debiasing, "
        "neutral pairs do so by construction."
    )
    before, after = result.quality
    if before.value is not None:
        yield (
            f"Accuracy on Google's analogies: {number(before, before.value)}% before, "
            f"{number(after, after.value)}% after."
        )


def _partner(partner: Partner | None) -> tuple[str, str, str]:
    return (
        (partner.word, f"{partner.score:.4f}", f"{partner.rank:,}") if partner else ("-", "0", "-")
    )


def _completions(
    result: Analogies, completions: tuple[Completion, Completion]
) -> Iterator[RenderableType]:
    (a, b), x = result.pair, result.analogies[0].word
    yield Text(f"{a} is to {x} as {b} is to ...", "bold")
    made = table("Before", ">Cosine", "After", ">Cosine")
    for answers in zip(*(completion.answers for completion in completions), strict=True):
        made.add_row(*(cell for one in answers for cell in (one.word, f"{one.value:.3f}")))
    yield made
    yield ""
    wins = [
        when for when, c in zip(("before", "after"), completions, strict=True) if c.same_word_wins
    ]
    if wins:
        yield (
            f"The same word wins {' and '.join(wins)} debiasing: {b} is to {x} too. "
            "A tool that forbids that answer would report the runner-up."
        )
        yield ""
