"""The sentiment classifier with its remedies, as data that is saved in versioned JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Final, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, ValidationError, model_validator

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.files import write_text
from unslant.core.linalg import Floats, Indices
from unslant.core.results.measurement import Coverage, Record
from unslant.core.results.words import Remedy
from unslant.core.vocabulary import fold
from unslant.inputs.decoding import read_user_text
from unslant.lexicon.binding import FoundWords
from unslant.words.sentiment.gate import Gate, train_gate
from unslant.words.sentiment.neutral import NeutralClass, fit_three_classes
from unslant.words.sentiment_models import Lexicon, SentimentModel, find_lexicon, fit_sentiment

CLASSIFIER_FORMAT: Final = 2
"""Only a classifier with a neutral class needs this. Any other is saved in format 1."""
_ANCHORS = 20
# Wide enough for the same vectors saved with fewer digits.
_ANCHOR_TOLERANCE = 0.05


class Classifier(Record):
    kind: Literal["sentiment-classifier"] = "sentiment-classifier"
    format: Literal[1, 2] = 1
    trained_on: str
    remedy: Remedy
    weights: tuple[float, ...]
    bias: float
    gate: Gate | None = None
    neutral: NeutralClass | None = None
    fixed: dict[str, float] = Field(default_factory=dict)
    """Scores that are looked up, not inferred, by folded word: the exceptions or the lexicon."""
    accuracy: float | None = Field(ge=0, le=1)
    """On held-out lexicon words, of which a gated one counts as wrong."""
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


@dataclass(frozen=True)
class Trainer:
    """Builds classifiers on one embedding, and trains each part that they share only once."""

    embedding: Embedding
    lexicon: Lexicon
    seed: int

    @cached_property
    def _found(self) -> list[FoundWords]:
        return find_lexicon(self.embedding, self.lexicon)

    @property
    def _rows(self) -> Indices:
        """Of the positive and the negative words."""
        return np.concatenate([side.rows for side in self._found[:2]])

    @cached_property
    def _sentiment(self) -> tuple[SentimentModel, NeutralClass | None]:
        if len(self._found) == 3:
            return fit_three_classes(self.embedding, self._found, self.seed)
        return fit_sentiment(self.embedding, self._found, self.seed), None

    @cached_property
    def _gate(self) -> tuple[Gate, NDArray[np.bool_]]:
        return train_gate(self.embedding, self._rows, self.seed)

    @property
    def gate(self) -> Gate:
        return self._gate[0]

    def classifier(self, remedy: Remedy) -> Classifier:
        model, neutral = self._sentiment
        anchors = self._rows[:: len(self._rows) // _ANCHORS]
        scores = model.log_odds(self.embedding.directions(anchors)).tolist()
        plain = Classifier(
            format=CLASSIFIER_FORMAT if neutral else 1,
            trained_on=self.embedding.name,
            remedy=remedy,
            weights=model.weights.tolist(),
            bias=model.bias,
            neutral=neutral,
            accuracy=model.accuracy,
            spread=model.spread,
            coverage=model.coverage,
            anchors=dict(zip(map(self.embedding.vocabulary().word, anchors), scores, strict=True)),
        )
        if remedy == "gate":
            gate, passed = self._gate
            correct = np.array(model.correct)
            correct[: len(passed)] &= passed
            return plain.model_copy(update={"gate": gate, "accuracy": float(correct.mean())})
        if remedy == "lexicon":
            positive, negative = (set(map(fold, side)) for side in self.lexicon[:2])
            words = sorted(positive | negative)
            fixed = {word: float((word in positive) - (word in negative)) for word in words}
            return plain.model_copy(update={"fixed": fixed, "accuracy": None, "spread": 1.0})
        return plain
