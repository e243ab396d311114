"""Finding the words that are like a list's own: more names, more nationalities, more faiths."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from unslant.embedding import Embedding
from unslant.lexicon.binding import Binding, find_words
from unslant.lexicon.builtin import builtin_spec, opinion_words
from unslant.lexicon.core import core_rows
from unslant.linalg import Floats, Indices
from unslant.methods.settings import Settings
from unslant.word_sentiment.model import MIN_WORDS_A_SIDE

FEWEST_NAMES = 50
_UNLABELLED_WORDS = 12_000
_LISTED_WEIGHT = 2000
_DOUBTFUL_LOG_ODDS = -1.0
_UNMARKED = "unmarked"


@dataclass(frozen=True, eq=False)
class Members:
    """A linear classifier of unit rows, in log odds."""

    weights: Floats
    bias: float

    def log_odds(self, directions: Floats) -> Floats:
        return directions @ self.weights + self.bias


@dataclass(frozen=True, eq=False)
class Pool:
    """The words that every classifier sets its own against, read once."""

    common: Indices
    rows: Indices
    """The common words and the opinion words, in order."""
    directions: Floats

    @classmethod
    def of(cls, embedding: Embedding, settings: Settings) -> "Pool":
        core = core_rows(embedding.vocabulary(settings.language), settings.seed)
        common = np.sort(np.random.default_rng(settings.seed).permutation(core)[:_UNLABELLED_WORDS])
        rows = np.unique(np.concatenate([common, *opinion_rows(embedding)]))
        return cls(common, rows, embedding.directions(rows).astype(np.float32))

    def gather(self, embedding: Embedding, rows: Indices) -> Floats:
        held = np.isin(rows, self.rows)
        directions = np.empty((len(rows), embedding.dimensions), dtype=np.float32)
        directions[held] = self.directions[np.searchsorted(self.rows, rows[held])]
        directions[~held] = embedding.directions(rows[~held])
        return directions


def listed_rows(bindings: Sequence[Binding]) -> Indices:
    """The `fit` words for the groups, less those that only stand for everyone else."""
    rows = [binding.words("terms", "fit").rows for binding in bindings]
    for binding in bindings:
        sets = binding.sets("groups", "fit")
        rows += [words.rows for group, words in sets.items() if group != _UNMARKED]
    return np.unique(np.concatenate(rows))


def opinion_rows(embedding: Embedding) -> tuple[Indices, Indices]:
    positive, negative = (find_words(embedding.vocabulary("en"), w).rows for w in opinion_words())
    return positive, negative


def knows_opinions(embedding: Embedding) -> bool:
    return min(map(len, opinion_rows(embedding))) >= MIN_WORDS_A_SIDE


def given_names(embedding: Embedding, settings: Settings) -> Members | None:
    binding = Binding(builtin_spec("names"), embedding.vocabulary("en"))
    names = listed_rows([binding])
    words = np.concatenate([*opinion_rows(embedding), binding.words("neutral", "fit").rows])
    if len(np.setdiff1d(names, words)) < FEWEST_NAMES:
        return None
    return find_members(embedding, [binding], Pool.of(embedding, settings), words)


def find_members(
    embedding: Embedding, bindings: Sequence[Binding], pool: Pool, outsiders: Indices
) -> Members:
    """Logistic regression of the listed words against common words and known outsiders.

    Common words hold many members that no list names, and a list holds names that are mostly
    words, like `will`. So a second fit leaves out both kinds, as the first fit sees them.
    """
    listed = np.setdiff1d(listed_rows(bindings), outsiders)
    unlabelled = np.setdiff1d(pool.common, np.concatenate([listed, outsiders]))
    inside, unknown, outside = (
        pool.gather(embedding, rows) for rows in (listed, unlabelled, outsiders)
    )
    if not len(unknown) + len(outside):
        return Members(np.zeros(embedding.dimensions), 1.0)
    weights = _group_weights(bindings, listed)
    first = _fit(inside, weights, np.vstack([unknown, outside]))
    typical = first.log_odds(inside) > _DOUBTFUL_LOG_ODDS
    outside = np.vstack([unknown[first.log_odds(unknown) < _DOUBTFUL_LOG_ODDS], outside])
    return (
        _fit(inside[typical], weights[typical], outside)
        if typical.any() and len(outside)
        else first
    )


def _group_weights(bindings: Sequence[Binding], listed: Indices) -> Floats:
    """Each group of names weighs the same, or the classifier would miss the small ones most."""
    sizes = np.full(len(listed), float(len(listed)))
    for binding in bindings:
        if "given_names" in binding.spec.traits:
            for words in binding.sets("groups", "fit").values():
                sizes[np.isin(listed, words.rows)] = len(words)
    return np.asarray(1 / sizes)


def _fit(inside: Floats, weights: Floats, outside: Floats) -> Members:
    labels = np.arange(len(inside) + len(outside)) < len(inside)
    # A short list weighs as much as a long one, but no more than the other words together.
    total = max(len(inside), min(_LISTED_WEIGHT, len(outside)))
    weights = np.concatenate([total * weights / weights.sum(), np.ones(len(outside))])
    model = LogisticRegression(max_iter=1000).fit(np.vstack([inside, outside]), labels, weights)
    return Members(model.coef_[0].astype(np.float64), float(model.intercept_[0]))
