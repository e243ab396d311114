"""The classifier with a third class, for a lexicon that also lists neutral words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.linalg import Floats
from unslant.core.results.measurement import Record
from unslant.lexicon.binding import FoundWords, coverage
from unslant.words.sentiment_models import INVERSE_PENALTY, SPLITS, SentimentModel, spread_of


class NeutralClass(Record):
    """Its logit, less the mean of the other two classes' logits."""

    weights: tuple[float, ...]
    bias: float

    def wins(self, directions: Floats, log_odds: Floats) -> NDArray[np.bool_]:
        """Whether neutral is each word's likeliest class, given positive's odds over negative."""
        return np.asarray(directions @ np.array(self.weights) + self.bias > np.abs(log_odds) / 2)


def fit_three_classes(
    embedding: Embedding, lexicon: Sequence[FoundWords], seed: int
) -> tuple[SentimentModel, NeutralClass]:
    """`lexicon` has the positive, the negative and the neutral words. The classes weigh alike,
    since a list of neutral words is usually the shortest."""
    rows = embedding.directions(np.concatenate([words.rows for words in lexicon]))
    labels = np.repeat(np.arange(3), [len(words) for words in lexicon])
    model = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    splits = StratifiedKFold(SPLITS, shuffle=True, random_state=seed)
    with progress.step("Training the sentiment classifier"):
        correct = cross_val_predict(model, rows, labels, cv=splits) == labels
        model.fit(rows, labels)
    positive, negative, neutral = np.column_stack([model.coef_, model.intercept_])
    odds, lead = positive - negative, neutral - (positive + negative) / 2
    sentiment = SentimentModel(
        weights=odds[:-1],
        bias=float(odds[-1]),
        accuracy=float(correct.mean()),
        spread=spread_of(rows[labels < 2] @ odds[:-1]),
        coverage=coverage(*lexicon),
        correct=correct,
    )
    return sentiment, NeutralClass(weights=lead[:-1].tolist(), bias=lead[-1])
