"""The embedding under audit, with the work that several measures share."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unslant.classifier.model import SentimentModel, train_sentiment
from unslant.embedding import Embedding
from unslant.lexicon.binding import Found
from unslant.lexicon.core import core_rows
from unslant.lexicon.spec import Role
from unslant.linalg import Indices
from unslant.vocabulary import Vocabulary, fold


@dataclass(frozen=True)
class Subject:
    embedding: Embedding
    seed: int = 0
    language: str = "en"
    role: Role = "test"
    """The lists to score: `test` for an audit, `dev` while choosing among methods."""
    fitted: frozenset[str] = frozenset()
    """The folded keys of every word that a method fits on."""

    @property
    def vocabulary(self) -> Vocabulary:
        return self.embedding.vocabulary(self.language)

    @cached_property
    def sentiment(self) -> SentimentModel:
        return train_sentiment(self.embedding, self.seed, self.language)

    @cached_property
    def core(self) -> Indices:
        return core_rows(self.vocabulary, self.seed)

    def random(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that no figure depends on which others ran."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def holds_out(self, parts: Iterable[Found]) -> bool:
        return self.fitted.isdisjoint(fold(word) for part in parts for word in part.words)
