"""The words that the method learns from and checks itself on, and classifiers trained on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from sklearn.linear_model import LogisticRegression

from unslant.core.embedding import Embedding
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices
from unslant.lexicon.binding import Binding, find_words
from unslant.lexicon.builtin import opinion_words
from unslant.lexicon.core import COMMONEST_ROWS, core_rows
from unslant.lexicon.spec import Use
from unslant.vectors.transform.selectors import RowSelector, TokenBlock
from unslant.vectors.transform.steps import SharedPatch
from unslant.words.methods.fitting import Settings
from unslant.words.methods.specific import spellings
from unslant.words.sentiment_models import MIN_WORDS_A_SIDE

NO_ROWS: Indices = np.zeros(0, dtype=np.intp)
FEWEST_WORDS = 3
"""With fewer words, a list can neither teach a classifier nor show a gap."""
_FURTHER_ROWS = 7000
_UNLABELLED_ROWS = 6000
_LISTED_WEIGHT = 2000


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

    def tokens(self, rows: Indices) -> TokenBlock:
        tokens = [self.embedding.tokens[row] for row in rows.tolist()]
        return TokenBlock(tokens, self.settings.language)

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
        tokens, values = self.embedding.tokens, list(map(float, shares.values()))
        return {tokens[row]: values[at] for row, at in self._with_other_keys(list(shares)).items()}

    def patch(self, rows: Indices, directions: Floats) -> SharedPatch:
        """The step that places these rows, under every token that shares them."""
        tokens, keys = self.embedding.tokens, self._with_other_keys(rows.tolist())
        others = {tokens[row]: at for row, at in keys.items() if row != rows[at]}
        return SharedPatch(tuple(self.tokens(rows).tokens), directions, others)

    def _with_other_keys(self, rows: list[int]) -> dict[int, int]:
        """Each row that shares a stored vector with one of `rows`, and that one's position."""
        if self._first_keys is None:
            return {row: at for at, row in enumerate(rows)}
        by_first = np.full(len(self._first_keys), -1)
        by_first[self._first_keys[rows]] = np.arange(len(rows))
        keys = np.flatnonzero((spread := by_first[self._first_keys]) >= 0)
        return dict(zip(keys.tolist(), spread[keys].tolist(), strict=True))

    def selector(self, detector: RowSelector, shares: Mapping[int, float]) -> RowSelector:
        return replace(detector, listed=self.by_token(shares))

    def joined(self, detectors: Sequence[RowSelector]) -> RowSelector:
        """One detector, whose score is the highest of theirs."""
        weights = np.vstack([np.zeros((0, self.dimensions)), *(each.weights for each in detectors)])
        return RowSelector(weights, np.concatenate([[], *(each.biases for each in detectors)]))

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

    def discriminant(self, differences: Floats, floor: float) -> Floats:
        """The linear discriminants for some differences between means.

        `floor` is added to each variance, as a multiple of their mean.
        """
        variances, axes = self.spectrum
        return np.asarray(differences @ axes / (variances + floor * variances.mean()) @ axes.T)

    def classifier(
        self, inside: Indices, outside: Indices, penalty: float, weight: float | None = None
    ) -> RowSelector:
        """Logistic regression. By default `inside` is weighted so that a short list still counts.

        Rows are partly whitened, so that one penalty suits even rows that all point one way.
        """
        if not len(inside) or not len(outside):
            return self.joined([])
        variances, axes = self.spectrum
        scales = 1 / np.sqrt(variances + 2 * variances.mean())
        whitening = (axes * scales / np.sqrt(variances @ scales**2)).astype(np.float32)
        rows = self.gather(np.append(inside, outside)) - self.centre.astype(np.float32)
        weight = weight or max(1.0, min(_LISTED_WEIGHT, len(outside)) / len(inside))
        model = LogisticRegression(C=1 / penalty, max_iter=1000, class_weight={True: weight})
        model.fit(rows @ whitening, np.arange(len(rows)) < len(inside))
        weights = model.coef_.astype(np.float64) @ whitening.T
        return RowSelector(weights, model.intercept_ - weights @ self.centre)

    def detector_of(
        self, members: Indices, outsiders: Indices, penalty: float, among: Indices | None = None
    ) -> RowSelector:
        """A classifier of listed words against `outsiders` and the sample, or the rows `among`.

        The labels are noisy: the sample holds unlisted members, and some listed words mostly mean
        something else. So a second fit leaves out the words that the first finds doubtful.
        """
        if len(members) < FEWEST_WORDS:
            return self.joined([])
        others = np.setdiff1d(self.rows if among is None else among, [*members, *outsiders])
        others = self.draw(others, _UNLABELLED_ROWS)
        first = self.classifier(members, np.append(others, outsiders), penalty)
        typical, alike = (first.scores(self.gather(rows)) > -1 for rows in (members, others))
        second = self.classifier(members[typical], np.append(others[~alike], outsiders), penalty)
        return second if len(second.biases) else first

    def picking_few(self, detector: RowSelector, known: Indices) -> RowSelector:
        """Raise a ramp until it reaches no more than 2% of the words that are not `known`.

        On small embeddings a classifier of faiths would otherwise pick `ballet` and `was`.
        """
        scores = detector.scores(self.directions[~np.isin(self.rows, known)])
        raised = max(0.0, float(np.quantile(scores, 0.98))) if len(scores) else 0
        return replace(detector, biases=detector.biases - raised)


def ramp(detector: RowSelector, lowest: float, highest: float) -> RowSelector:
    """From scores in log odds to shares, which run from 0 to 1 between these two scores."""
    width = highest - lowest
    return RowSelector(detector.weights / width, (detector.biases - lowest) / width)


def rows_to_fit(bindings: Sequence[Binding], uses: Iterable[Use]) -> Indices:
    rows = [binding.words(use, "fit").rows for use in uses for binding in bindings]
    return np.unique(np.concatenate([*rows, NO_ROWS]))


def with_share(rows: Indices, share: float) -> dict[int, float]:
    return dict.fromkeys(rows.tolist(), share)
