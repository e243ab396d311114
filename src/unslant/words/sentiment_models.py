"""Logistic regressions from a word's vector to its sentiment, for measures and methods."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats, unit
from unslant.core.measurement import Coverage
from unslant.lexicon.binding import FoundWords, coverage, find_words
from unslant.lexicon.builtin import labelled_texts, opinion_words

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
    spread: float
    """The standard deviation of the lexicon words' scores. Gaps are measured in this unit."""
    coverage: Coverage
    correct: NDArray[np.bool_]
    """For each lexicon word, whether it was classed rightly while held out."""

    @property
    def accuracy(self) -> float:
        return float(self.correct.mean())

    def log_odds(self, directions: Floats) -> Floats:
        """Above zero is positive."""
        return directions @ self.weights + self.bias

    def scores(self, directions: Floats) -> Floats:
        """In standard deviations of the opinion words' scores."""
        return self.log_odds(directions) / self.spread


def find_lexicon(embedding: Embedding, lexicon: Lexicon) -> list[FoundWords]:
    return [
        find_words(embedding.vocabulary("en"), words).at_least(MIN_WORDS_A_SIDE, f"{name} words")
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
    spread, found = spread_of(rows @ mean_weights), coverage(positive, negative)
    return SentimentModel(mean_weights, float(np.mean(biases)), spread, found, correct)


def spread_of(scores: Floats) -> float:
    if (spread := float(scores.std())) < NEGLIGIBLE:
        raise TooFewWords("the opinion words all point the same way, so none can be told apart")
    return spread


@dataclass(frozen=True, eq=False)
class IndependentClassifiers:
    """Classifiers from labels that no method learns from.

    They stand for the classifier that someone will later train on the vectors. Keep their labels
    out of every method, or the audit's headline would only show what the method was taught.
    """

    names: tuple[str, ...]
    """The set of texts that each was trained on."""
    weights: Floats
    """A column for each, scaled to the standard deviation of the opinion words' scores."""
    offsets: Floats

    def scores(self, directions: Floats) -> Floats:
        """A row for each word. Zero is the mean of the opinion words."""
        return directions @ self.weights + self.offsets


def train_independent(embedding: Embedding) -> IndependentClassifiers:
    """Logistic regression on the mean of a text's unit rows, once for each set of texts."""
    lexicon = find_lexicon(embedding, opinion_words())
    opinions = embedding.directions(np.concatenate([side.rows for side in lexicon]))
    words, corpora = _bags()
    found = list(map(embedding.vocabulary("en").find, words))
    known = [column for column, row in enumerate(found) if row is not None]
    directions = embedding.directions([row for row in found if row is not None]).astype(np.float32)
    trained = {}
    for name, (bags, positive) in corpora.items():
        texts = unit(bags[:, known] @ directions).astype(np.float32)
        usable = texts.any(axis=1)
        if np.bincount(positive[usable], minlength=2).min() < MIN_WORDS_A_SIDE:
            continue
        model = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000)
        # Centring changes only the intercept, and the solver then needs far fewer steps.
        model.fit(texts[usable] - texts[usable].mean(axis=0), positive[usable])
        weights = model.coef_[0].astype(np.float64)
        if (spread := (opinions @ weights).std()) > NEGLIGIBLE:
            trained[name] = weights / spread
    if not trained:
        raise TooFewWords("the vocabulary has too few words of the reviews to train a classifier")
    columns = np.column_stack(list(trained.values()))
    return IndependentClassifiers(tuple(trained), columns, -opinions.mean(axis=0) @ columns)


@cache
def _bags() -> tuple[list[str], dict[str, tuple[sparse.csr_matrix, np.ndarray]]]:
    """All the texts' words and, for each set of texts, its word counts and its labels."""
    corpus, positive, texts = (np.array(column, dtype=object) for column in labelled_texts())
    counter = CountVectorizer(analyzer=str.split, dtype=np.float32)
    bags = counter.fit_transform(texts)
    corpora = {
        name: (bags[corpus == name], (positive[corpus == name] == "1").astype(np.intp))
        for name in dict.fromkeys(corpus)
    }
    return list(counter.get_feature_names_out()), corpora
