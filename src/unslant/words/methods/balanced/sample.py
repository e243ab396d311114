"""The words that the method learns from and checks itself on, and classifiers trained on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.linear_model import LogisticRegression

from unslant.core.embedding import Embedding
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, lengths, project, span_of, unit
from unslant.lexicon.binding import Binding, find_words
from unslant.lexicon.builtin import opinion_words
from unslant.lexicon.core import COMMONEST_ROWS, core_rows
from unslant.lexicon.spec import Use
from unslant.vectors.transform.selectors import RowSelector
from unslant.words.methods.settings import Settings
from unslant.words.sentiment_models import MIN_WORDS_A_SIDE

NO_ROWS: Indices = np.zeros(0, dtype=np.intp)
_FURTHER_ROWS = 7000
_RARE_ROWS = 3000
_UNLABELLED_ROWS = 6000
_WHITENING_FLOOR = 2.0
"""Added to each variance, as a multiple of their mean, so that weak directions stay weak."""
_LISTED_WEIGHT = 2000
_DOUBTFUL_LOG_ODDS = -1.0
_RAISES = np.arange(0, 4, 0.25)
_LIKELIER = 30


@dataclass(frozen=True, eq=False)
class Finder:
    """Linear classifiers of unit rows, in log odds. The surest of them speaks for all."""

    weights: Floats
    biases: Floats

    @classmethod
    def joined(cls, finders: Sequence["Finder"], dimensions: int) -> "Finder":
        weights = np.vstack([np.zeros((0, dimensions)), *(finder.weights for finder in finders)])
        return cls(weights, np.concatenate([np.zeros(0), *(finder.biases for finder in finders)]))

    def log_odds(self, directions: Floats) -> Floats:
        return np.asarray((directions @ self.weights.T + self.biases).max(axis=1, initial=-np.inf))

    def ramp(self, lowest: float, highest: float) -> "Finder":
        """Scores that run from 0 to 1 between two log odds, as a `RowSelector` reads them."""
        return Finder(
            self.weights / (highest - lowest), (self.biases - lowest) / (highest - lowest)
        )


class Sample:
    """The commonest words of an embedding and a draw from the rest of its core, read once."""

    def __init__(self, embedding: Embedding, settings: Settings) -> None:
        self.embedding, self.settings = embedding, settings
        self.vocabulary = embedding.vocabulary(settings.language)
        self.commonest = core_rows(self.vocabulary, settings.seed, COMMONEST_ROWS)
        others = np.setdiff1d(core_rows(self.vocabulary, settings.seed), self.commonest)
        self.rows = np.union1d(self.commonest, self.drawn(others, _FURTHER_ROWS))
        self.directions = embedding.directions(self.rows).astype(np.float32)
        self.centre = self.directions.mean(axis=0, dtype=np.float64)
        self._first_keys = embedding.first_keys()

    @cached_property
    def with_rare_rows(self) -> Indices:
        """Against the core alone, a classifier would learn that any rare word is a name."""
        count = len(self.embedding)
        random = np.random.default_rng(self.settings.seed)
        drawn = self.owners(random.choice(count, min(count, _RARE_ROWS), replace=False))
        usable = [row for row in drawn.tolist() if row not in self.embedding.zero_rows]
        return np.union1d(self.rows, np.array(usable, dtype=np.intp))

    def drawn(self, rows: Indices, most: int) -> Indices:
        return np.sort(np.random.default_rng(self.settings.seed).permutation(rows)[:most])

    def gather(self, rows: Indices) -> Floats:
        """Unit rows in float32."""
        held = np.isin(rows, self.rows)
        directions = np.empty((len(rows), self.embedding.dimensions), dtype=np.float32)
        directions[held] = self.directions[np.searchsorted(self.rows, rows[held])]
        unread = np.flatnonzero(~held)
        for part in np.array_split(unread, len(unread) // COMMONEST_ROWS + 1):
            directions[part] = self.embedding.directions(rows[part])
        return directions

    def spellings(self, words: Iterable[str]) -> Indices:
        rows = [row for word in words for row in self.vocabulary.spellings(word)]
        return np.unique(np.array(rows, dtype=np.intp))

    def in_any_spelling(self, rows: Indices) -> Indices:
        return np.union1d(rows, self.spellings(map(self.vocabulary.word, rows.tolist())))

    def owners(self, rows: Indices) -> Indices:
        """Where tokens share a stored row, the first of them stands for all."""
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
        by_owner = np.full(len(tokens), np.nan)
        by_owner[self._first_keys[list(shares)]] = list(shares.values())
        spread = by_owner[self._first_keys]
        return {tokens[row]: float(spread[row]) for row in np.flatnonzero(spread >= 0).tolist()}

    def choice(self, finder: Finder, shares: Mapping[int, float]) -> RowSelector:
        return RowSelector(finder.weights, finder.biases, self.by_token(shares))

    @cached_property
    def opinions(self) -> tuple[Indices, Indices]:
        """Hu and Liu's positive and negative words; none, if too few are there to learn from."""
        vocabulary = self.embedding.vocabulary("en")
        positive, negative = (find_words(vocabulary, words).rows for words in opinion_words())
        enough = min(len(positive), len(negative)) >= MIN_WORDS_A_SIDE
        return (positive, negative) if enough else (NO_ROWS, NO_ROWS)

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        """The variances of the sample along its principal axes, rising, and those as columns."""
        centred = self.directions - self.centre.astype(np.float32)
        variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64) / len(centred))
        return np.maximum(variances, NEGLIGIBLE**2), axes

    def quiet_direction(self, avoided: Floats) -> Floats:
        """The unit row along which words differ least, at right angles to some others."""
        basis = span_of(np.vstack([avoided, self.centre]))
        candidates = self.spectrum[1].T - project(self.spectrum[1].T, basis)
        quietest: Floats = candidates[(lengths(candidates)[:, 0] > 0.5).argmax()]
        return np.asarray(unit(quietest))

    @cached_property
    def _whitening(self) -> Floats:
        """Undertrained rows all point one way. This map gives any embedding's the same spread."""
        variances, axes = self.spectrum
        scales = 1 / np.sqrt(variances + _WHITENING_FLOOR * variances.mean())
        return np.asarray(axes * scales / np.sqrt(variances @ scales**2), dtype=np.float32)

    def whitened(self, rows: Indices) -> Floats:
        return np.asarray((self.gather(rows) - self.centre.astype(np.float32)) @ self._whitening)

    def unwhitened(self, finder: Finder) -> Finder:
        weights = finder.weights @ self._whitening.T
        return Finder(weights, finder.biases - weights @ self.centre)

    def discriminant(self, differences: Floats, floor: float) -> Floats:
        """Differences between means, with less of the directions in which all words vary much.

        `floor` is added to each variance, as a multiple of their mean.
        """
        variances, axes = self.spectrum
        return np.asarray(differences @ axes / (variances + floor * variances.mean()) @ axes.T)

    def finder_of(self, members: Indices, outsiders: Indices, penalty: float) -> Finder:
        """A classifier of listed words against the sample and `outsiders`.

        The sample holds members that no list names, and a list holds words that are mostly
        something else. So a second fit leaves out both, as the first fit sees them.
        """
        unlabelled = self.drawn(np.setdiff1d(self.rows, [*members, *outsiders]), _UNLABELLED_ROWS)
        inside, others = self.whitened(members), self.whitened(np.append(unlabelled, outsiders))
        if not len(inside) or not len(others):
            return Finder.joined([], self.embedding.dimensions)
        finder = fit(inside, others, penalty)
        clear = finder.log_odds(others) < _DOUBTFUL_LOG_ODDS
        clear[len(unlabelled) :] = True
        typical = finder.log_odds(inside) > _DOUBTFUL_LOG_ODDS
        if clear.any() and typical.any():
            finder = fit(inside[typical], others[clear], penalty)
        return self.unwhitened(finder)

    def trusted(
        self,
        finder: Finder,
        held_out: Indices,
        known: Indices,
        fewest: float = 0.15,
        likelier: float = _LIKELIER,
    ) -> Finder:
        """A ramp, raised until it picks members far more often than other words, or else none.

        On small embeddings a classifier of faiths also picks `ballet` and `was`. `held_out` are
        members that it was not fitted on, and `known` the other words that lists account for.
        It must find the share `fewest` of the members, `likelier` times that of the other words.
        """
        others = finder.log_odds(self.directions[~np.isin(self.rows, [*known, *held_out])])
        members = finder.log_odds(self.gather(held_out))
        for raised in _RAISES if len(members) and len(others) else ():
            found, mistaken = ((scores > raised + 0.5).mean() for scores in (members, others))
            if found >= max(likelier * mistaken, fewest):
                return Finder(finder.weights, finder.biases - raised)
        return Finder.joined([], self.embedding.dimensions)


def fit(inside: Floats, outside: Floats, penalty: float, weight: float | None = None) -> Finder:
    """Logistic regression. Without a `weight` for each word, a short list weighs as a long one."""
    labels = np.arange(len(inside) + len(outside)) < len(inside)
    weight = weight or max(1.0, min(_LISTED_WEIGHT, len(outside)) / len(inside))
    model = LogisticRegression(C=1 / penalty, max_iter=1000, class_weight={True: weight})
    model.fit(np.vstack([inside, outside]), labels)
    return Finder(model.coef_.astype(np.float64), model.intercept_.astype(np.float64))


def rows_to_fit(bindings: Iterable[Binding], uses: Iterable[Use]) -> Indices:
    bindings = list(bindings)
    rows = [binding.words(use, "fit").rows for use in uses for binding in bindings]
    return np.unique(np.concatenate([*rows, NO_ROWS]))


def each(rows: Indices, share: float) -> dict[int, float]:
    return dict.fromkeys(rows.tolist(), share)
