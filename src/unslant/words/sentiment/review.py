"""The review list: inferred sentiments for a person to look through, and their corrections."""

from pathlib import Path

import numpy as np

from unslant.core import progress
from unslant.core.embedding import BLOCK_ROWS
from unslant.core.errors import UnslantError
from unslant.core.linalg import unit
from unslant.core.vocabulary import fold
from unslant.inputs.given import TableLike, as_sheet
from unslant.inputs.sheet import write_sheet
from unslant.words.sentiment.classifier import Classifier, Trainer
from unslant.words.sentiment.texts import is_one_word

REVIEW_WORDS = 5000


def suspects(trainer: Trainer, classifier: Classifier) -> dict[str, float]:
    """Words outside the lexicon, by the strength of their sentiment times the chance that they
    are a name or a group word, which should have none."""
    embedding, vocabulary = trainer.embedding, trainer.embedding.vocabulary()
    scores, chances = [], []
    with progress.step("Ranking the words to review") as report:
        for start in range(0, len(embedding), BLOCK_ROWS):
            directions = unit(embedding.span(start, min(start + BLOCK_ROWS, len(embedding))))
            scores.append(classifier.inferred(directions))
            chances.append(trainer.gate.chance(directions))
            report(start / len(embedding))
    inferred = np.concatenate(scores)
    seen = {fold(word) for side in trainer.lexicon for word in side} | classifier.fixed.keys()
    suspicious: dict[str, float] = {}
    for row in np.argsort(-np.abs(inferred) * np.concatenate(chances), kind="stable"):
        if len(suspicious) == REVIEW_WORDS or inferred[row] == 0:
            break
        word = vocabulary.word(row)
        # A text is split into words, so a phrase's or a symbol's score is never used.
        if word.isalpha() and fold(word) not in seen and row not in embedding.zero_rows:
            seen.add(fold(word))
            suspicious[word] = float(inferred[row])
    return suspicious


def write_review(path: Path, inferred: dict[str, float]) -> None:
    rows = ((word, round(score, 2), None) for word, score in inferred.items())
    write_sheet(path, ("word", "inferred", "exception"), rows)


def read_exceptions(given: TableLike) -> dict[str, float]:
    sheet = as_sheet(given, "exceptions", "word", "exception")
    exceptions: dict[str, float] = {}
    for row, score in sheet.numbers("exception").items():
        word = sheet.columns["word"][row]
        if not word:
            raise sheet.error(row, "the exception has no word. Fill it in or delete the row.")
        if not is_one_word(word):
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
