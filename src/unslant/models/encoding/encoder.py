"""Encoders, which give a vector for any text."""

import hashlib
import re
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.core.vocabulary import words_of
from unslant.models.encoding.functions import call_function
from unslant.vectors.transform.transform import Transform

Prefixes = tuple[str, str]
"""What goes before a query, and what before a document."""

Similarity = Literal["cosine", "dot", "euclidean", "manhattan"]
"""As sentence-transformers names them. A distance scores as its negative."""

_PREFIXES_BY_NAME: dict[str, Prefixes] = {
    r"\be5-(small|base|large)(?!-instruct)": ("query: ", "passage: "),
    r"\bnomic-embed-text": ("search_query: ", "search_document: "),
}


@dataclass(frozen=True)
class Profile:
    """What it takes to run an encoder or a ranker well. A wrapper passes on its inner one's."""

    prompts: Prefixes = ("", "")
    """The prefixes that the model adds by itself."""
    wanted_prefixes: Prefixes | None = None
    """The prefixes that the model's name or card asks for."""
    similarity: Similarity = "cosine"
    """How an encoder's vectors of a query and of a document give a score."""
    max_tokens: int | None = None
    token_counts: Callable[[Sequence[str]], Sequence[int]] | None = None
    batch_size: int = 1024
    """Answers are cached after each batch, so an interrupt loses at most this many."""
    cacheable: bool = False
    """Its answers cost time or money, and will be the same in a later run."""
    is_remote: bool = False
    reads_pairs: bool = False
    """It reads a document again for each query."""

    def prefixes_to_add(self, prefixes: Prefixes) -> Prefixes:
        """Of the user's prefixes, those that it does not add by itself."""
        query, document = (
            "" if given.strip() == own.strip() else given
            for given, own in zip(prefixes, self.prompts, strict=True)
        )
        return query, document


def wanted_prefixes(name: str, card: str = "") -> Prefixes | None:
    for pattern, prefixes in _PREFIXES_BY_NAME.items():
        quoted = all(re.search(f"[\"'`]{prefix}", card) for prefix in prefixes)
        if quoted or re.search(pattern, name.lower()):
            return prefixes
    return None


TextRole = Literal["text", "query", "document"]
"""Models for search may encode one text differently as a query and as a document."""


class TextEncoder(ABC):
    name: str
    dimensions: int
    profile = Profile()

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """Equal for two encoders only if they give the same vectors."""

    @abstractmethod
    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        """A float32 row for each text."""

    def knows(self, text: str) -> bool:
        """Whether all of the text counts towards its vector."""
        return True


class MeanOfWords(TextEncoder):
    """The mean direction of a text's known words. With none, the row is zero."""

    def __init__(self, embedding: Embedding) -> None:
        self.name, self.dimensions, self.embedding = embedding.name, embedding.dimensions, embedding

    @cached_property
    def fingerprint(self) -> str:
        return self.embedding.sha256

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        find = self.embedding.vocabulary().find
        means = np.zeros((len(texts), self.dimensions), dtype=np.float32)
        for mean, text in zip(means, texts, strict=True):
            if rows := [row for row in map(find, words_of(text)) if row is not None]:
                mean[:] = self.embedding.directions(rows).mean(axis=0)
        return means

    def knows(self, text: str) -> bool:
        """In a cased file, `amber` does not stand for `Amber`."""
        find, words = self.embedding.vocabulary().find, words_of(text)
        return bool(words) and all(
            find(word, "name" if word[0].isupper() else "lenient") is not None for word in words
        )


class MappedEncoder(TextEncoder):
    """An encoder whose vectors pass through a transform that needs no tokens."""

    def __init__(self, encoder: TextEncoder, transform: Transform) -> None:
        self.name, self.dimensions = f"{encoder.name} (debiased)", encoder.dimensions
        self.encoder, self.transform, self.profile = encoder, transform, encoder.profile

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.encoder.fingerprint.encode() + bytes(self.transform)).hexdigest()

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        return self.transform.apply(None, self.encoder.encode(texts, role))

    def knows(self, text: str) -> bool:
        return self.encoder.knows(text)


class FunctionEncoder(TextEncoder):
    """A function from a list of texts to a matrix, which treats every role alike."""

    def __init__(self, function: Callable[[list[str]], Any], name: str) -> None:
        self.name, self._function = name, function
        self.dimensions = self.encode(["This is a text."]).shape[1]

    @cached_property
    def fingerprint(self) -> str:
        # Code may be edited between two runs, so no run may reuse another's vectors.
        return secrets.token_hex(32)

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        reply = call_function(self._function, self.name, list(texts))
        try:
            rows = np.asarray(reply)
        except ValueError:  # The rows differ in length.
            rows = np.zeros(0)
        if rows.ndim != 2 or rows.dtype.kind not in "fiu" or not rows.size:
            raise UnslantError(f"{self.name} must give a row of numbers for each text.")
        return rows.astype(np.float32)
