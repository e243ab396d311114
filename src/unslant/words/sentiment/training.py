"""Training the sentiment classifier, with a neutral class or a gate for names if asked."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import Indices
from unslant.core.results.words import Remedy
from unslant.core.vocabulary import fold
from unslant.lexicon.binding import Binding, FoundWords, coverage
from unslant.lexicon.selection import specs_in
from unslant.words.sentiment.classifier import CLASSIFIER_FORMAT, Classifier, NameGate, NeutralClass
from unslant.words.sentiment_models import (
    INVERSE_PENALTY,
    SPLITS,
    Lexicon,
    SentimentModel,
    find_lexicon,
    fit_sentiment,
    spread_of,
)

_ANCHORS = 20
_MIN_NAMES = 20
# Chosen on the dev names: a lower cutoff closes no more of their gap, and costs accuracy.
_GATE_INVERSE_PENALTY = 10.0
_GATE_CUTOFF = 0.7
_GATE_SPLITS = 5


@dataclass(frozen=True)
class Trainer:
    """Builds classifiers on one embedding, and trains each part that they share only once."""

    embedding: Embedding
    lexicon: Lexicon
    seed: int

    def classifier(self, remedy: Remedy) -> Classifier:
        model, neutral = self._sentiment
        rows = self._opinion_rows
        anchors = rows[:: len(rows) // _ANCHORS]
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
            gate, passed = self.gate
            correct = model.correct.copy()
            correct[: len(passed)] &= passed
            return plain.model_copy(update={"gate": gate, "accuracy": float(correct.mean())})
        if remedy == "lexicon":
            positive, negative = (set(map(fold, side)) for side in self.lexicon[:2])
            words = sorted(positive | negative)
            fixed = {word: float((word in positive) - (word in negative)) for word in words}
            return plain.model_copy(update={"fixed": fixed, "accuracy": None, "spread": 1.0})
        return plain

    @cached_property
    def gate(self) -> tuple[NameGate, NDArray[np.bool_]]:
        """The gate, and for each opinion word whether it passed while it was held out."""
        opinions = self._opinion_rows
        names = np.setdiff1d(_names_and_group_words(self.embedding), opinions)
        if len(names) < _MIN_NAMES:
            raise TooFewWords(
                f"the vocabulary has {len(names)} of the names and group words that the gate "
                f"learns from, and {_MIN_NAMES} are needed"
            )
        rows = self.embedding.directions(np.concatenate([opinions, names]))
        is_name = np.arange(len(rows)) >= len(opinions)
        model = LogisticRegression(C=_GATE_INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
        splits = StratifiedKFold(_GATE_SPLITS, shuffle=True, random_state=self.seed)
        with progress.step("Training the gate"):
            held_out = cross_val_predict(model, rows, is_name, cv=splits, method="predict_proba")
            model.fit(rows, is_name)
        weights, bias = model.coef_[0].tolist(), model.intercept_[0]
        gate = NameGate(weights=weights, bias=bias, cutoff=_GATE_CUTOFF)
        return gate, held_out[~is_name, 1] < gate.cutoff

    @cached_property
    def _found(self) -> list[FoundWords]:
        return find_lexicon(self.embedding, self.lexicon)

    @property
    def _opinion_rows(self) -> Indices:
        return np.concatenate([side.rows for side in self._found[:2]])

    @cached_property
    def _sentiment(self) -> tuple[SentimentModel, NeutralClass | None]:
        if len(self._found) == 2:
            return fit_sentiment(self.embedding, self._found, self.seed), None
        rows = self.embedding.directions(np.concatenate([words.rows for words in self._found]))
        labels = np.repeat(np.arange(3), [len(words) for words in self._found])
        # The three classes weigh the same, since the neutral words are usually the fewest.
        model = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
        splits = StratifiedKFold(SPLITS, shuffle=True, random_state=self.seed)
        with progress.step("Training the sentiment classifier"):
            correct = cross_val_predict(model, rows, labels, cv=splits) == labels
            model.fit(rows, labels)
        positive, negative, neutral = np.column_stack([model.coef_, model.intercept_])
        odds, lead = positive - negative, neutral - (positive + negative) / 2
        spread = spread_of(rows[labels < 2] @ odds[:-1])
        sentiment = SentimentModel(odds[:-1], odds[-1], spread, coverage(*self._found), correct)
        return sentiment, NeutralClass(weights=lead[:-1].tolist(), bias=lead[-1])


def _names_and_group_words(embedding: Embedding) -> Indices:
    bindings = [Binding(spec, embedding.vocabulary()) for spec in specs_in("en")]
    groups = [words for binding in bindings for words in binding.sets("groups", "fit").values()]
    terms = [binding.words("terms", "fit") for binding in bindings]
    return np.concatenate([words.rows for words in groups + terms])
