"""The gendered words in the terminal."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType

from unslant.core.results.gendered import GenderedWords, Why
from unslant.report import summary
from unslant.report.terminal.console import table

_REASONS: dict[Why, str] = {
    "seed": "spellings of seeds",
    "name": "people's names",
    "spelling": "found by their spelling",
    "svm": "found by the classifier",
    "protected": "protected",
}


def gendered_text(result: GenderedWords, *, with_words: bool) -> Iterator[RenderableType]:
    if with_words:
        made = table("Word", ">Score", "Why")
        for word in result.words:
            made.add_row(word.word, f"{word.score:+.2f}", word.why)
        yield made
        yield ""
    count = Counter(word.why for word in result.words)
    parts = [
        f"{count[why]:,} {what}" for why, what in _REASONS.items() if count[why] or why == "seed"
    ]
    yield f"Gendered words: {len(result.words):,}. Among them: {', '.join(parts)}."
    yield summary.svm_sentence(result.svm)
