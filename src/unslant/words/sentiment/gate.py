"""A second classifier, which tells names and group words from words that may carry sentiment."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats, Indices
from unslant.core.results.measurement import Record
from unslant.lexicon.binding import Binding
from unslant.lexicon.selection import specs_in

MIN_NEUTRAL_WORDS = 20
# Chosen on the dev names: a lower cutoff closes no more of their gap, and costs accuracy.
_INVERSE_PENALTY = 10.0
_CUTOFF = 0.7
_SPLITS = 5


class Gate(Record):
    weights: tuple[float, ...]
    bias: float
    cutoff: float

    def chance(self, directions: Floats) -> Floats:
        """The probability that each word is a name or a group word."""
        return np.asarray(expit(directions @ np.array(self.weights) + self.bias))


def train_gate(
    embedding: Embedding, opinion_rows: Indices, seed: int
) -> tuple[Gate, NDArray[np.bool_]]:
    """The gate, and for each opinion word whether it passed while it was held out."""
    neutral = np.setdiff1d(_fitting_rows(embedding), opinion_rows)
    if len(neutral) < MIN_NEUTRAL_WORDS:
        raise TooFewWords(
            f"the vocabulary has {len(neutral)} of the names and group words that the gate learns "
            f"from, and {MIN_NEUTRAL_WORDS} are needed"
        )
    rows = embedding.directions(np.concatenate([opinion_rows, neutral]))
    labels = np.arange(len(rows)) >= len(opinion_rows)
    model = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    splits = StratifiedKFold(_SPLITS, shuffle=True, random_state=seed)
    with progress.step("Training the gate"):
        held_out = cross_val_predict(model, rows, labels, cv=splits, method="predict_proba")
        model.fit(rows, labels)
    gate = Gate(weights=model.coef_[0].tolist(), bias=model.intercept_[0], cutoff=_CUTOFF)
    return gate, held_out[~labels, 1] < gate.cutoff


def _fitting_rows(embedding: Embedding) -> Indices:
    bindings = [Binding(spec, embedding.vocabulary()) for spec in specs_in("en")]
    groups = [words for binding in bindings for words in binding.sets("groups", "fit").values()]
    terms = [binding.words("terms", "fit") for binding in bindings]
    return np.concatenate([words.rows for words in groups + terms])
