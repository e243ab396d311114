"""Sentiment classifiers from labels that no method learns from.

They stand for the classifier that someone will later train on the vectors. Keep their labels out
of every method, or the audit's headline would only show what the method was taught.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats, unit
from unslant.lexicon.builtin import labelled_texts, opinion_words
from unslant.words.sentiment.model import MIN_WORDS_A_SIDE, find_lexicon

_INVERSE_PENALTY = 2.0


@dataclass(frozen=True, eq=False)
class Classifiers:
    names: tuple[str, ...]
    """What each learnt from."""
    weights: Floats
    """A column for each, scaled to the standard deviation of the opinion words' scores."""
    offsets: Floats

    def scores(self, directions: Floats) -> Floats:
        """A row for each word. Zero is the mean of the opinion words."""
        return directions @ self.weights + self.offsets


def train_independent(embedding: Embedding) -> Classifiers:
    """Logistic regression on the mean of a text's unit rows, once for each set of texts."""
    lexicon = find_lexicon(embedding, opinion_words())
    opinions = embedding.directions(np.concatenate([side.rows for side in lexicon]))
    trained = {
        name: weights / spread
        for name, weights in _weights(embedding)
        if (spread := (opinions @ weights).std()) > NEGLIGIBLE
    }
    if not trained:
        raise TooFewWords("the vocabulary has too few words of the reviews to train a classifier")
    columns = np.column_stack(list(trained.values()))
    return Classifiers(tuple(trained), columns, -opinions.mean(axis=0) @ columns)


def _weights(embedding: Embedding) -> Iterator[tuple[str, Floats]]:
    words, corpora = _bags()
    found = list(map(embedding.vocabulary("en").find, words))
    known = [column for column, row in enumerate(found) if row is not None]
    directions = embedding.directions([row for row in found if row is not None]).astype(np.float32)
    for name, (bags, positive) in corpora.items():
        texts = unit(bags[:, known] @ directions).astype(np.float32)
        usable = texts.any(axis=1)
        if np.bincount(positive[usable], minlength=2).min() >= MIN_WORDS_A_SIDE:
            model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000)
            # Centring changes only the intercept, and the solver then needs far fewer steps.
            model.fit(texts[usable] - texts[usable].mean(axis=0), positive[usable])
            yield name, model.coef_[0].astype(np.float64)


@cache
def _bags() -> tuple[list[str], dict[str, tuple[sparse.csr_matrix, np.ndarray]]]:
    """The texts' words and, for each set, its texts as counts of those with their labels."""
    corpus, positive, texts = (np.array(column, dtype=object) for column in labelled_texts())
    counter = CountVectorizer(analyzer=str.split, dtype=np.float32)
    bags = counter.fit_transform(texts)
    corpora = {
        name: (bags[corpus == name], (positive[corpus == name] == "1").astype(np.intp))
        for name in dict.fromkeys(corpus)
    }
    return list(counter.get_feature_names_out()), corpora
