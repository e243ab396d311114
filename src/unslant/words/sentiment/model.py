"""Logistic regression from a word's vector to its sentiment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats
from unslant.core.results.measurement import Coverage
from unslant.lexicon.binding import FoundWords, coverage, find_words

SPLITS = 10
MIN_WORDS_A_SIDE = 20
# About the penalty of the post's SGDClassifier, 1 / (0.0001 x 6,000 words), without its noise.
INVERSE_PENALTY = 2.0

Lexicon = tuple[tuple[str, ...], ...]
"""Positive words, negative words and, in a user's lexicon, perhaps neutral ones."""
_CLASSES = ("positive opinion", "negative opinion", "neutral")


@dataclass(frozen=True, eq=False)
class SentimentModel:
    """The mean of ten classifiers of unit rows, each with another tenth of the words held out."""

    weights: Floats
    bias: float
    accuracy: float
    """The share of lexicon words classed rightly while they were held out."""
    spread: float
    """The standard deviation of the lexicon words' scores: the yardstick for gaps."""
    coverage: Coverage
    correct: NDArray[np.bool_] | None = None
    """For each lexicon word, whether it was classed rightly while held out."""

    def log_odds(self, directions: Floats) -> Floats:
        """Above zero is positive."""
        return directions @ self.weights + self.bias


def find_lexicon(embedding: Embedding, lexicon: Lexicon, language: str = "en") -> list[FoundWords]:
    vocabulary = embedding.vocabulary(language)
    return [
        find_words(vocabulary, words).at_least(MIN_WORDS_A_SIDE, f"{name} words")
        for name, words in zip(_CLASSES, lexicon, strict=False)
    ]


def fit_sentiment(embedding: Embedding, lexicon: Sequence[FoundWords], seed: int) -> SentimentModel:
    positive, negative = lexicon
    rows = embedding.directions(np.concatenate([positive.rows, negative.rows]))
    labels = np.arange(len(rows)) < len(positive)
    narrow = rows.astype(np.float32)
    weights, biases, correct = [], [], np.zeros(len(rows), dtype=bool)
    splits = StratifiedKFold(SPLITS, shuffle=True, random_state=seed).split(rows, labels)
    with progress.step("Training the sentiment classifier") as report:
        for done, (train, held_out) in enumerate(splits, start=1):
            model = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000)
            model.fit(narrow[train], labels[train])
            correct[held_out] = model.predict(narrow[held_out]) == labels[held_out]
            weights.append(model.coef_[0])
            biases.append(model.intercept_[0])
            report(done / SPLITS)
    mean_weights = np.array(weights, dtype=np.float64).mean(axis=0)
    return SentimentModel(
        weights=mean_weights,
        bias=float(np.mean(biases)),
        accuracy=float(correct.mean()),
        spread=spread_of(rows @ mean_weights),
        coverage=coverage(positive, negative),
        correct=correct,
    )


def spread_of(scores: Floats) -> float:
    if (spread := float(scores.std())) < NEGLIGIBLE:
        raise TooFewWords("the opinion words all point the same way, so none can be told apart")
    return spread
