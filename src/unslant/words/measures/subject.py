"""The embedding under audit, with the work that several measures share."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from unslant.core.embedding import BLOCK_ROWS, Embedding
from unslant.core.linalg import Floats, Indices
from unslant.core.measurement import Figure
from unslant.core.vocabulary import Vocabulary, fold
from unslant.lexicon.binding import Binding, FoundWords, coverage
from unslant.lexicon.builtin import opinion_words
from unslant.lexicon.core import core_rows
from unslant.lexicon.spec import Role, Spec
from unslant.models.encoding.encoder import MeanOfWords, TextEncoder
from unslant.words.measures.shared import shared_words
from unslant.words.sentiment_models import (
    IndependentClassifiers,
    SentimentModel,
    find_lexicon,
    fit_sentiment,
    train_independent,
)
from unslant.words.stats.chance import CommonWords
from unslant.words.stats.resampling import Resampled

T = TypeVar("T")
F = TypeVar("F", bound=Figure)


@dataclass(frozen=True)
class Subject:
    embedding: Embedding
    seed: int = 0
    language: str = "en"
    """In a multilingual file, the language whose words make up the core."""
    role: Role = "test"
    """The lists to score: `test` for an audit, `dev` while choosing among methods."""
    fitted: frozenset[str] = frozenset()
    """The folded keys of every word that a method fits on."""
    labels_from: Embedding | None = None
    """The embedding whose leans label the words of the hidden-bias probes, if not this one."""
    encoder: TextEncoder | None = None
    """The model, if it encodes whole texts. Only then are the measures on sentences run."""
    in_sentences: bool = False
    """Whether the word vectors are only a view of a sentence encoder."""
    peers: tuple[Embedding, ...] = ()
    """In a comparison, every embedding. Only the words that they all have are scored."""
    resampled: dict[str, Resampled] = field(default_factory=dict, init=False)
    """The figures measured so far that can be paired with another embedding's, by id."""
    _latest: dict[object, tuple[Spec, object]] = field(default_factory=dict, init=False)

    @property
    def texts(self) -> TextEncoder:
        return self.encoder or MeanOfWords(self.embedding)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.embedding.vocabulary(self.language)

    def bind(self, spec: Spec) -> Binding:
        return Binding(spec, self.embedding.vocabulary(spec.language))

    def directions(self, words: FoundWords) -> Floats:
        return self.embedding.directions(words.rows)

    def shared(self, words: Sequence[str]) -> tuple[str, ...]:
        """The given English words that may be scored. In a comparison, all peers must have them."""
        return shared_words(words, self.peers) if self.peers else tuple(words)

    @cached_property
    def sentiment(self) -> SentimentModel:
        lexicon = find_lexicon(self.embedding, tuple(map(self.shared, opinion_words())))
        return fit_sentiment(self.embedding, lexicon, self.seed)

    @cached_property
    def independent(self) -> IndependentClassifiers:
        return train_independent(self.embedding)

    @cached_property
    def core(self) -> Indices:
        return core_rows(self.vocabulary, self.seed)

    @cached_property
    def core_directions(self) -> Floats:
        """The core's unit rows, in float32 to halve the memory and the time of searches."""
        parts = np.array_split(self.core, len(self.core) // BLOCK_ROWS + 1)
        return np.vstack([self.embedding.directions(part).astype(np.float32) for part in parts])

    @cached_property
    def core_mean(self) -> Floats:
        return np.asarray(self.core_directions.mean(axis=0, dtype=np.float64))

    @cached_property
    def common(self) -> CommonWords:
        return CommonWords(self.core, self.core_directions, self.seed)

    def once(self, compute: Callable[["Subject", Binding], T], binding: Binding) -> T:
        """Runs `compute` once for each spec in turn, for two measures that share its work."""
        spec, result = self._latest.get(compute, (None, None))
        if spec is not binding.spec:
            result = compute(self, binding)
            self._latest[compute] = binding.spec, result
        return cast(T, result)

    def random(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that no figure depends on which others ran."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def with_evidence(self, figure: F, *lists: FoundWords, **fields: object) -> F:
        """The figure with `fields`, the coverage of its lists, and whether they are held out."""
        held_out = self.fitted.isdisjoint(fold(word) for each in lists for word in each.words)
        return figure.with_fields(coverage=coverage(*lists), held_out=held_out, **fields)
