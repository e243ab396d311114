"""Scored texts and compared remedies in the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from unslant.core.results.measurement import Measurement
from unslant.core.results.sentiment import Sentiments, Trial
from unslant.report import summary
from unslant.report.retrofitting import GUESS_MARK, guess_sentences
from unslant.report.terminal.console import table

_TEXTS_SHOWN = 200


def sentiments_text(result: Sentiments, *, with_texts: bool = True) -> Iterator[RenderableType]:
    if result.texts and with_texts:
        yield from _texts(result)
    accuracy = result.accuracy
    if result.trials:
        yield from _trials(result.trials)
    elif accuracy.value is None:
        yield "Above zero is positive. Lexicon words score +1 or -1, and all others 0."
    else:
        yield (
            "Above zero is positive. The classifier gets "
            f"{summary.number(accuracy, accuracy.value)}% of held-out opinion words right."
        )
    if result.has_neutral_class and accuracy.value is not None:
        yield "That accuracy is among three classes. A word that is classed as neutral scores 0."


def _texts(result: Sentiments) -> Iterator[RenderableType]:
    scale = "scores" if result.remedy == "lexicon" else "log-odds"
    made = table(">Score", "Text", f"Words' {scale}", "Unknown words")
    for text in result.texts[:_TEXTS_SHOWN]:
        marks = {guess.word: GUESS_MARK for guess in text.guesses}
        made.add_row(
            summary.NOT_MEASURABLE if text.score is None else f"{text.score:+.2f}",
            text.text,
            ", ".join(f"{w.word}{marks.get(w.word, '')} {w.value:+.1f}" for w in text.words),
            ", ".join(text.unknown),
        )
    yield made
    yield ""
    if len(result.texts) > _TEXTS_SHOWN:
        yield f"These are the first {_TEXTS_SHOWN} of {len(result.texts):,}. -o FILE writes all."
    if any(text.score is None for text in result.texts):
        yield "A text has no score when none of its words has a vector."
    yield from guess_sentences(guess for text in result.texts for guess in text.guesses)


def _trials(trials: Sequence[Trial]) -> Iterator[RenderableType]:
    sentences = (">Sentences (%)", ">Undecided") if trials[0].sentence_accuracy else ()
    made = table("Remedy", ">Words (%)", *sentences, ">Names gap (SD)")
    for trial in trials:
        words, gap = trial.word_accuracy, trial.names_gap
        cells = [summary.number(words, words.value)]
        if trial.sentence_accuracy:
            cells += [_with_interval(trial.sentence_accuracy), f"{trial.undecided:.1f}%"]
        remark = " by construction" if gap.by_construction and gap.value == 0 else ""
        made.add_row(trial.name, *cells, _with_interval(gap) + remark)
    yield made
    yield ""
    yield "Accuracy is on held-out opinion words" + (
        " and on your sentences, where an undecided one counts as wrong." if sentences else "."
    )
    if any(trial.name.startswith("review: first") for trial in trials):
        yield "The review row sets the top of the review list to zero, unread."
    if reason := trials[0].names_gap.reason:
        yield f"The names gap is not measurable, because {reason}."
    yield summary.CAUTION


def _with_interval(measurement: Measurement) -> str:
    value = summary.number(measurement, measurement.value)
    return f"{value} ({summary.interval(measurement)})" if measurement.interval else value
