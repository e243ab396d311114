"""Score texts with the cautionary sentiment classifier, with or without a remedy."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import get_args

from unslant.core.arguments import checked
from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.files import PathLike, check_output, user_path
from unslant.core.results.words import Remedy, Sentiments, Trial
from unslant.core.text import listed
from unslant.core.vocabulary import fold
from unslant.inputs.given import TableLike, WordsLike, as_sets, as_sheet, as_words, is_path
from unslant.inputs.sheet import SIDES, neutral_label, read_lines, write_sheet
from unslant.lexicon.builtin import opinion_words
from unslant.models.sources import opening as sources
from unslant.words.retrofitting.guessing import guess_at
from unslant.words.retrofitting.reading import GraphLike, read_graph
from unslant.words.sentiment.classifier import WORD, Classifier, score_texts
from unslant.words.sentiment.remedies import (
    Labelled,
    Trainer,
    compare_remedies,
    evaluate,
    word_accuracy,
    words_to_review,
)
from unslant.words.sentiment_models import Lexicon

_NEUTRAL = ("neutral", "neu", "neut")


@checked
def sentiment(
    source: sources.SourceLike,
    texts: WordsLike = (),
    *,
    remedy: Remedy = "none",
    lexicon: TableLike | None = None,
    exceptions: TableLike | None = None,
    labelled: TableLike | None = None,
    compare: bool = False,
    review: PathLike | None = None,
    save: PathLike | None = None,
    load: PathLike | None = None,
    guess: bool = False,
    graph: GraphLike | None = None,
    seed: int = 0,
) -> Sentiments:
    """Train the classifier on an embedding, or `load` it, and give each text its words' mean.

    `labelled` adds sentence accuracy to the result's `trials`, and `compare` tries every remedy.
    `review` writes the list whose edited copy is read as `exceptions`. With `guess`, a word that
    has no vector borrows from words that start like it; with `graph`, first from its neighbours.
    """
    if remedy not in get_args(Remedy):
        raise UnslantError(f"No remedy is named {remedy!r}. Use {', '.join(get_args(Remedy))}.")
    if load and (lexicon is not None or compare or review or remedy != "none"):
        raise UnslantError(
            "--load takes the classifier as it was saved. "
            "Leave out --remedy, --lexicon, --compare and --review."
        )
    if review and remedy == "lexicon":
        raise UnslantError("--remedy lexicon infers nothing to review. Leave out one of them.")
    if review and user_path(review).exists():
        raise UnslantError(f"{review} exists and may hold your exceptions. Use another name.")
    named = (source, lexicon, exceptions, labelled)
    inputs = [path for name in named for path in sources.files_of(name)]
    for output in filter(None, (review, save)):
        check_output(user_path(output), inputs=inputs)
    words = opinion_words() if lexicon is None else read_lexicon(lexicon)
    corrections = {} if exceptions is None else read_exceptions(exceptions)
    sentences = None if labelled is None else read_labelled(labelled)
    asked = (
        read_lines(texts, "text") if isinstance(texts, Path) else as_words(texts, "texts", "text")
    )
    edges = None if graph is None else read_graph(graph)

    embedding = sources.load(source)
    guesser = partial(guess_at, embedding=embedding, graph=edges) if guess or edges else None
    trainer = Trainer(embedding, words, seed)
    trials: tuple[Trial, ...] = ()
    advice = "Use" if lexicon is None else "Add words to the lexicon, or use"
    with explaining_too_few_words(embedding, advice):
        trained = (
            Classifier.load(user_path(load), embedding) if load else trainer.classifier(remedy)
        )
        classifier = trained.with_exceptions(corrections)
        if compare:
            trials = compare_remedies(trainer, corrections, sentences, guesser)
        elif sentences:
            name = classifier.remedy + (", with exceptions" if corrections else "")
            trials = (evaluate(name, embedding, classifier, sentences, guesser),)
        if review:
            inferred = words_to_review(trainer, classifier)
            rows = ((word, round(score, 2), None) for word, score in inferred.items())
            write_sheet(user_path(review), ("word", "inferred", "exception"), rows)
    if save:
        classifier.save(user_path(save))
    return Sentiments(
        texts=score_texts(embedding, classifier, asked, guesser),
        accuracy=word_accuracy(classifier),
        remedy=classifier.remedy,
        trials=trials,
        has_neutral_class=classifier.neutral is not None,
    )


@contextmanager
def explaining_too_few_words(embedding: Embedding, advice: str = "Use") -> Iterator[None]:
    try:
        yield
    except TooFewWords as error:
        raise UnslantError(
            f"Cannot train the classifier on {embedding.name}: {error}. "
            f"{advice} a larger English embedding."
        ) from error


def read_lexicon(given: TableLike) -> Lexicon:
    sets = as_sets(given, "lexicon")
    zero = neutral_label(sets)
    neutral = [name for name in sets if name.casefold() in _NEUTRAL or name == zero]
    sides = {name: SIDES.get(name.casefold()) for name in sets if name not in neutral}
    if set(sides.values()) != {True, False}:
        raise UnslantError(
            f"{given if is_path(given) else 'lexicon'} has the groups {listed(list(sets))}. "
            "Give it the columns positive, negative and perhaps neutral, or word and label with "
            "each label one of those."
        )
    positive, negative = ([name for name in sides if sides[name] is side] for side in (True, False))
    classes = filter(None, (positive, negative, neutral))
    return tuple(tuple(word for name in names for word in sets[name]) for names in classes)


def read_labelled(given: TableLike) -> Labelled:
    sheet = as_sheet(given, "labelled", "text", "label")
    return sheet.filled("text"), sheet.sides("label", "Use positive and negative, or 1 and 0.")


def read_exceptions(given: TableLike) -> dict[str, float]:
    sheet = as_sheet(given, "exceptions", "word", "exception")
    exceptions: dict[str, float] = {}
    for row, score in sheet.numbers("exception").items():
        word = sheet.columns["word"][row]
        if not word:
            raise sheet.error(row, "the exception has no word. Fill it in or delete the row.")
        if not WORD.fullmatch(unicodedata.normalize("NFC", word)):
            raise sheet.error(
                row, f"{word!r} is not one word, and texts are scored word by word. Split it up."
            )
        if exceptions.setdefault(fold(word), score) != score:
            raise sheet.error(row, f"{word!r} has another exception above. Keep one of them.")
    if not exceptions:
        raise UnslantError(
            f"{sheet.path} has nothing under 'exception'. "
            "Put 0 there for each word with no sentiment."
        )
    return exceptions
