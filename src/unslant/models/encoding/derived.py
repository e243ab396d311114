"""Encoders that are made of something else: word vectors, a function, or another encoder."""

import hashlib
import secrets
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.core.vocabulary import words_of
from unslant.models.encoding.encoder import TextEncoder, TextRole
from unslant.models.encoding.functions import call_function
from unslant.vectors.transform.transform import Transform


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
        # Code may be edited between two runs, so its vectors are never shared with another's.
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
