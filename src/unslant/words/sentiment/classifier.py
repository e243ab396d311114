"""The sentiment classifier with its remedies: scoring words and texts, saving and loading."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Final, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, ValidationError, model_validator
from scipy.special import expit

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.files import write_text
from unslant.core.linalg import Floats
from unslant.core.measurement import Coverage, Record, WordScore
from unslant.core.results.words import Guess, Remedy, TextScore, direction_of_guess
from unslant.core.vocabulary import fold
from unslant.inputs.decoding import read_user_text

CLASSIFIER_FORMAT: Final = 2
"""Only a classifier with a neutral class needs this. Any other is saved in format 1."""
# Wide enough for the same vectors saved with fewer digits.
_ANCHOR_TOLERANCE = 0.05
WORD = re.compile(r"\w+(?:-\w+)*")

Guesser = Callable[[Sequence[str]], dict[str, Guess]]
"""From words that have no vector to guesses at some of them."""


class NeutralClass(Record):
    """The logit of a lexicon's third class, less the mean of the other two classes' logits."""

    weights: tuple[float, ...]
    bias: float

    def wins(self, directions: Floats, log_odds: Floats) -> NDArray[np.bool_]:
        """Whether neutral is each word's likeliest class, given positive's odds over negative."""
        return np.asarray(directions @ np.array(self.weights) + self.bias > np.abs(log_odds) / 2)


class NameGate(Record):
    """A second classifier, which tells names and group words from words that may have sentiment."""

    weights: tuple[float, ...]
    bias: float
    cutoff: float

    def chance(self, directions: Floats) -> Floats:
        """The probability that each word is a name or a group word."""
        return np.asarray(expit(directions @ np.array(self.weights) + self.bias))


class Classifier(Record):
    kind: Literal["sentiment-classifier"] = "sentiment-classifier"
    format: Literal[1, 2] = 1
    trained_on: str
    remedy: Remedy
    weights: tuple[float, ...]
    bias: float
    gate: NameGate | None = None
    neutral: NeutralClass | None = None
    fixed: dict[str, float] = Field(default_factory=dict)
    """Scores that are looked up, not inferred, by folded word: the exceptions or the lexicon."""
    accuracy: float | None = Field(ge=0, le=1)
    """On held-out lexicon words. One that the gate stops counts as wrong."""
    spread: float = Field(gt=0)
    coverage: Coverage
    anchors: dict[str, float]
    """A few words' log-odds, by which the embedding is recognised."""

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if (self.format == CLASSIFIER_FORMAT) != (self.neutral is not None):
            raise ValueError("the format does not go with the classes")
        for part in (self.gate, self.neutral):
            if part and len(part.weights) != len(self.weights):
                raise ValueError("a part has another width than the weights")
        return self

    def inferred(self, directions: Floats) -> Floats:
        if self.remedy == "lexicon":
            return np.zeros(len(directions))
        scores = self._log_odds(directions)
        if self.neutral:
            scores[self.neutral.wins(directions, scores)] = 0
        if self.gate:
            scores[self.gate.chance(directions) >= self.gate.cutoff] = 0
        return scores

    def word_scores(self, embedding: Embedding, words: Sequence[str]) -> dict[str, float]:
        """The score of each word that has a vector or a fixed score."""
        find = embedding.vocabulary().find
        rows = {word: row for word in words if (row := find(word)) is not None}
        inferred = self.inferred(embedding.directions(list(rows.values())))
        fixed = {word: self.fixed[fold(word)] for word in words if fold(word) in self.fixed}
        return dict(zip(rows, inferred.tolist(), strict=True)) | fixed

    def with_exceptions(self, exceptions: dict[str, float]) -> Self:
        folded = {fold(word): score for word, score in exceptions.items()}
        return self.model_copy(update={"fixed": self.fixed | folded})

    def save(self, path: Path) -> None:
        write_text(path, self.model_dump_json() + "\n")

    @classmethod
    def load(cls, path: Path, embedding: Embedding) -> Self:
        try:
            loaded = cls.model_validate_json(read_user_text(path, 64 * 2**20))
        except ValidationError as error:
            raise UnslantError(
                f"{path} is not a classifier in format 1 or {CLASSIFIER_FORMAT}. "
                "Save it again or, if a later release wrote it, upgrade Unslant."
            ) from error
        if not loaded._recognises(embedding):
            raise UnslantError(
                f"{path} was trained on {loaded.trained_on}, and {embedding.name} has other "
                "vectors. Use that embedding, or train a classifier for this one."
            )
        return loaded

    def _log_odds(self, directions: Floats) -> Floats:
        return np.asarray(directions @ np.array(self.weights) + self.bias)

    def _recognises(self, embedding: Embedding) -> bool:
        rows = [row for row in map(embedding.vocabulary().find, self.anchors) if row is not None]
        if embedding.dimensions != len(self.weights) or len(rows) < len(self.anchors):
            return False
        scores = self._log_odds(embedding.directions(rows))
        return np.allclose(scores, list(self.anchors.values()), rtol=0, atol=_ANCHOR_TOLERANCE)


def score_texts(
    embedding: Embedding,
    classifier: Classifier,
    texts: Sequence[str],
    guesser: Guesser | None = None,
) -> tuple[TextScore, ...]:
    split = [_terms(classifier, text) for text in texts]
    distinct = sorted({word for words in split for word in words})
    scores = classifier.word_scores(embedding, distinct)
    guesses = guesser([word for word in distinct if word not in scores]) if guesser else {}
    for word, guess in guesses.items():
        scores[word] = float(classifier.inferred(direction_of_guess(guess, embedding)[None])[0])
    scored = {word: WordScore(word=word, value=score) for word, score in scores.items()}
    results = []
    for text, words in zip(texts, split, strict=True):
        known = [word for word in words if word in scores]
        results.append(
            TextScore(
                text=text,
                score=sum(scores[word] for word in known) / len(known) if known else None,
                words=tuple(scored[word] for word in known),
                unknown=tuple(dict.fromkeys(word for word in words if word not in scores)),
                guesses=tuple(guesses[word] for word in dict.fromkeys(words) if word in guesses),
            )
        )
    return tuple(results)


def _terms(classifier: Classifier, text: str) -> list[str]:
    """A text's words. A compound such as `well-made` stays whole if it has a fixed score."""
    return [
        word
        for compound in WORD.findall(unicodedata.normalize("NFC", text))
        for word in ([compound] if fold(compound) in classifier.fixed else compound.split("-"))
    ]
