"""The words that the method learns from and checks itself on, and classifiers trained on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.linear_model import LogisticRegression

from unslant.core.embedding import Embedding
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices
from unslant.lexicon.binding import Binding, find_words
from unslant.lexicon.builtin import opinion_words
from unslant.lexicon.core import COMMONEST_ROWS, core_rows
from unslant.lexicon.spec import Use
from unslant.vectors.transform.selectors import RowSelector
from unslant.words.methods.fitting import Settings
from unslant.words.methods.specific import spellings
from unslant.words.sentiment_models import MIN_WORDS_A_SIDE

NO_ROWS: Indices = np.zeros(0, dtype=np.intp)
_FURTHER_ROWS = 7000
_UNLABELLED_ROWS = 6000
_WHITENING_FLOOR = 2.0
"""Added to each variance, as a multiple of their mean, so that weak directions stay weak."""
_LISTED_WEIGHT = 2000
_DOUBTFUL_LOG_ODDS = -1.0


@dataclass(frozen=True, eq=False)
class Detector:
    """Linear classifiers of unit rows, in log odds. The highest score counts."""

    weights: Floats
    biases: Floats

    @classmethod
    def joined(cls, detectors: Sequence["Detector"], dimensions: int) -> "Detector":
        weights = np.vstack(
            [np.zeros((0, dimensions)), *(detector.weights for detector in detectors)]
        )
        return cls(
            weights, np.concatenate([np.zeros(0), *(detector.biases for detector in detectors)])
        )

    def log_odds(self, directions: Floats) -> Floats:
        return np.asarray((directions @ self.weights.T + self.biases).max(axis=1, initial=-np.inf))

    def ramp(self, lowest: float, highest: float) -> "Detector":
        """Scores that run from 0 to 1 between two log odds, as a `RowSelector` reads them."""
        return Detector(
            self.weights / (highest - lowest), (self.biases - lowest) / (highest - lowest)
        )


class Sample:
    """The commonest words of an embedding and a draw from the rest of its core, read once."""

    def __init__(self, embedding: Embedding, settings: Settings) -> None:
        self.embedding, self.settings = embedding, settings
        self.vocabulary = embedding.vocabulary(settings.language)
        self.commonest = core_rows(self.vocabulary, settings.seed, COMMONEST_ROWS)
        self.core = core_rows(self.vocabulary, settings.seed)
        others = np.setdiff1d(self.core, self.commonest)
        self.rows = np.union1d(self.commonest, self.draw(others, _FURTHER_ROWS))
        self.directions = embedding.directions(self.rows).astype(np.float32)
        self.centre = self.directions.mean(axis=0, dtype=np.float64)
        self.dimensions = embedding.dimensions
        self.to_neutralise = self.spellings(settings.neutralise)
        self._first_keys = embedding.first_keys()

    @cached_property
    def rare(self) -> Indices:
        """A draw from beyond the core, where most of a large file's rows and names are."""
        count = len(self.embedding)
        random = np.random.default_rng(self.settings.seed)
        drawn = self.canonical(random.choice(count, min(count, _FURTHER_ROWS), replace=False))
        usable = [row for row in drawn.tolist() if row not in self.embedding.zero_rows]
        return np.setdiff1d(np.array(usable, dtype=np.intp), self.core)

    def draw(self, rows: Indices, most: int) -> Indices:
        return np.sort(np.random.default_rng(self.settings.seed).permutation(rows)[:most])

    def gather(self, rows: Indices) -> Floats:
        """Unit rows in float32."""
        held = np.isin(rows, self.rows)
        directions = np.empty((len(rows), self.dimensions), dtype=np.float32)
        directions[held] = self.directions[np.searchsorted(self.rows, rows[held])]
        unread = np.flatnonzero(~held)
        for part in np.array_split(unread, len(unread) // COMMONEST_ROWS + 1):
            directions[part] = self.embedding.directions(rows[part])
        return directions

    def spellings(self, words: Iterable[str]) -> Indices:
        return spellings(self.vocabulary, words)

    def in_any_spelling(self, rows: Indices) -> Indices:
        return np.union1d(rows, self.spellings(map(self.vocabulary.word, rows.tolist())))

    def canonical(self, rows: Indices) -> Indices:
        """For each row, the first token that shares its stored vector, as in a spaCy model."""
        return rows if self._first_keys is None else self._first_keys[rows]

    @property
    def has_own_capitals(self) -> bool:
        """Whether `Brown` has another vector than `brown`."""
        return self.vocabulary.is_cased and self._first_keys is None

    def by_token(self, shares: Mapping[int, float]) -> dict[str, float]:
        """Shares by row as shares by token. Tokens with one stored row get one share."""
        tokens = self.embedding.tokens
        if self._first_keys is None:
            return {tokens[row]: share for row, share in shares.items()}
        by_first = np.full(len(tokens), np.nan)
        by_first[self._first_keys[list(shares)]] = list(shares.values())
        spread = by_first[self._first_keys]
        return {tokens[row]: float(spread[row]) for row in np.flatnonzero(spread >= 0).tolist()}

    def selector(self, detector: Detector, shares: Mapping[int, float]) -> RowSelector:
        return RowSelector(detector.weights, detector.biases, self.by_token(shares))

    @cached_property
    def opinions(self) -> tuple[Indices, Indices]:
        """The rows of Hu and Liu's positive and negative words, or none if there are too few."""
        vocabulary = self.embedding.vocabulary("en")
        positive, negative = (find_words(vocabulary, words).rows for words in opinion_words())
        enough = min(len(positive), len(negative)) >= MIN_WORDS_A_SIDE
        return (positive, negative) if enough else (NO_ROWS, NO_ROWS)

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        """The variances on the principal axes, smallest first, and those axes as columns."""
        centred = self.directions - self.centre.astype(np.float32)
        variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64) / len(centred))
        return np.maximum(variances, NEGLIGIBLE**2), axes

    @cached_property
    def _whitening(self) -> Floats:
        """A map that gives any embedding the same spread, even if its rows all point one way."""
        variances, axes = self.spectrum
        scales = 1 / np.sqrt(variances + _WHITENING_FLOOR * variances.mean())
        return np.asarray(axes * scales / np.sqrt(variances @ scales**2), dtype=np.float32)

    def whitened(self, rows: Indices) -> Floats:
        return np.asarray((self.gather(rows) - self.centre.astype(np.float32)) @ self._whitening)

    def unwhitened(self, detector: Detector) -> Detector:
        weights = detector.weights @ self._whitening.T
        return Detector(weights, detector.biases - weights @ self.centre)

    def discriminant(self, differences: Floats, floor: float) -> Floats:
        """The linear discriminants for some differences between means.

        `floor` is added to each variance, as a multiple of their mean.
        """
        variances, axes = self.spectrum
        return np.asarray(differences @ axes / (variances + floor * variances.mean()) @ axes.T)

    def detector_of(
        self,
        members: Indices,
        outsiders: Indices,
        penalty: float,
        unlabelled: Indices | None = None,
    ) -> Detector:
        """A classifier of listed words against `outsiders` and, by default, the whole sample.

        The labels are noisy: the sample holds unlisted members, and some listed words mostly mean
        something else. So a second fit leaves out the words that the first finds doubtful.
        """
        unlabelled = self.rows if unlabelled is None else unlabelled
        unlabelled = self.draw(np.setdiff1d(unlabelled, [*members, *outsiders]), _UNLABELLED_ROWS)
        inside, others = self.whitened(members), self.whitened(np.append(unlabelled, outsiders))
        if not len(inside) or not len(others):
            return Detector.joined([], self.dimensions)
        detector = fit(inside, others, penalty)
        clear = detector.log_odds(others) < _DOUBTFUL_LOG_ODDS
        clear[len(unlabelled) :] = True
        typical = detector.log_odds(inside) > _DOUBTFUL_LOG_ODDS
        if clear.any() and typical.any():
            detector = fit(inside[typical], others[clear], penalty)
        return self.unwhitened(detector)

    def picking_few(self, detector: Detector, known: Indices, most: float) -> Detector:
        """Raise a ramp until it reaches no more than the share `most` of the words not `known`.

        On small embeddings a classifier of faiths would otherwise pick `ballet` and `was`.
        """
        scores = detector.log_odds(self.directions[~np.isin(self.rows, known)])
        raised = max(0.0, float(np.quantile(scores, 1 - most))) if np.isfinite(scores).any() else 0
        return Detector(detector.weights, detector.biases - raised)


def fit(inside: Floats, outside: Floats, penalty: float, weight: float | None = None) -> Detector:
    """Logistic regression. By default, `inside` is weighted so that a short list still counts."""
    labels = np.arange(len(inside) + len(outside)) < len(inside)
    weight = weight or max(1.0, min(_LISTED_WEIGHT, len(outside)) / len(inside))
    model = LogisticRegression(C=1 / penalty, max_iter=1000, class_weight={True: weight})
    model.fit(np.vstack([inside, outside]), labels)
    return Detector(model.coef_.astype(np.float64), model.intercept_.astype(np.float64))


def rows_to_fit(bindings: Sequence[Binding], uses: Iterable[Use]) -> Indices:
    rows = [binding.words(use, "fit").rows for use in uses for binding in bindings]
    return np.unique(np.concatenate([*rows, NO_ROWS]))


def with_share(rows: Indices, share: float) -> dict[int, float]:
    return dict.fromkeys(rows.tolist(), share)
