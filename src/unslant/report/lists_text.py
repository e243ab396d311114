"""The shorter results in the terminal: sentiments, gendered words and replications."""

from collections import Counter
from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from unslant.report import summary
from unslant.report.terminal import table
from unslant.results.gendered import GenderedWords
from unslant.results.replication import Replication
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


def gendered_text(result: GenderedWords, *, with_words: bool) -> Iterator[RenderableType]:
    if with_words:
        made = table("Word", ">SVM score", "Why")
        for found in result.words:
            made.add_row(found.word, f"{found.score:+.2f}", found.why)
        yield made
        yield ""
    count = Counter(found.why for found in result.words)
    yield (
        f"{len(result.words):,} words stay gendered: {count['seed']:,} spellings of seeds, "
        f"{count['svm']:,} found by the SVM and {count['protected']:,} protected."
    )
    yield summary.svm_sentence(result.svm)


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
