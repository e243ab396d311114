"""What the commands that look into word vectors print."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from unslant.core.results.words import (
    Analogies,
    Completion,
    ExplainedWords,
    GenderedWords,
    Guess,
    Partner,
    Replication,
    Sentiments,
    Trial,
    Why,
    WordView,
)
from unslant.core.text import listed
from unslant.report import summary
from unslant.report.summary import NO_VALUE, Row, number, probability
from unslant.report.terminal.console import table
from unslant.report.treatment import svm_sentence

GUESS_MARK = "?"

_REASONS: dict[Why, str] = {
    "seed": "spellings of seeds",
    "name": "people's names",
    "spelling": "found by their spelling",
    "svm": "found by the classifier",
    "protected": "protected",
}
_TEXTS_SHOWN = 200
_GUESSES_SHOWN = 10


def words_text(result: ExplainedWords) -> Iterator[RenderableType]:
    has_lean = len(result.groups) == 2
    headings = (">Lean", ">WEAT d", ">p") if has_lean else ("Nearest group", "Farthest group")
    made = table("Word", "", *headings, ">Sentiment", "Neighbours")
    for explained in result.words:
        name = explained.word + GUESS_MARK if explained.guess else explained.word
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
        ends = [f"{group.word} {_signed(group.value)}" for group in view.groups] or [NO_VALUE]
        yield from (ends[0], ends[-1])
    yield from (_signed(view.sentiment), ", ".join(word.word for word in view.neighbours))


def _signed(value: float | None) -> str:
    return NO_VALUE if value is None else f"{value:+z.2f}"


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
    yield svm_sentence(result.svm)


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
            f"{number(accuracy, accuracy.value)}% of held-out opinion words right."
        )
    if result.has_neutral_class and accuracy.value is not None:
        yield "That accuracy is among three classes. A word that is classed as neutral scores 0."


def _texts(result: Sentiments) -> Iterator[RenderableType]:
    scale = "scores" if result.remedy == "lexicon" else "log-odds"
    made = table(">Score", "Text", f"Words' {scale}", "Unknown words")
    for text in result.texts[:_TEXTS_SHOWN]:
        marks = {guess.word: GUESS_MARK for guess in text.guesses}
        made.add_row(
            NO_VALUE if text.score is None else f"{text.score:+.2f}",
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
        cells = [number(words, words.value)]
        if trial.sentence_accuracy:
            cells += [summary.with_interval(trial.sentence_accuracy), f"{trial.undecided:.1f}%"]
        remark = " by construction" if gap.by_construction and gap.value == 0 else ""
        made.add_row(trial.name, *cells, summary.with_interval(gap) + remark)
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


def guess_sentences(guesses: Iterable[Guess]) -> Iterator[str]:
    distinct = list({guess.word: guess for guess in guesses}.values())
    if distinct:
        yield f"A word marked {GUESS_MARK} has no vector, so its figures are a guess."
    for guess in distinct[:_GUESSES_SHOWN]:
        basis = "its neighbours in the graph" if guess.by == "graph" else "words that start like it"
        yield f"  {guess.word}, from {basis}: {listed([each.word for each in guess.words], 4)}."
