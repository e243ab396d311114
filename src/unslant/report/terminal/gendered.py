"""The gendered words in the terminal."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType

from unslant.report import summary
from unslant.report.terminal.console import table
from unslant.results.gendered import GenderedWords


def gendered_text(result: GenderedWords, *, with_words: bool) -> Iterator[RenderableType]:
    if with_words:
        made = table("Word", ">SVM score", "Why")
        for word in result.words:
            made.add_row(word.word, f"{word.score:+.2f}", word.why)
        yield made
        yield ""
    count = Counter(word.why for word in result.words)
    yield (
        f"Gendered words: {len(result.words):,}. They are {count['seed']:,} spellings of seeds, "
        f"{count['svm']:,} found by the SVM and {count['protected']:,} protected."
    )
    yield summary.svm_sentence(result.svm)
