"""Tokens in file order and their vectors, read-only."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from numbers import Integral
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from unslant.core.errors import UnslantError, WrongType
from unslant.core.linalg import Floats, Indices, unit
from unslant.core.vocabulary import Vocabulary

BLOCK_ROWS = 4096


class Embedding(ABC):
    """Word vectors that may be larger than memory: gather some rows, or walk them in blocks."""

    format_title = "in memory"
    compression: str | None = None
    inputs: Sequence[Path] = ()
    """The files that it was read from."""
    spells_unseen_words = False
    """Whether `unseen` may give vectors."""
    suits_threads = False
    """Whether two threads may read it at once."""

    def __init__(self, tokens: Sequence[str], dimensions: int, name: str) -> None:
        self.tokens = tokens
        self.dimensions = dimensions
        self.name = name
        self._vocabularies: dict[str, Vocabulary] = {}

    @staticmethod
    def from_array(tokens: Sequence[str], vectors: ArrayLike, name: str = "array") -> "Embedding":
        """Copy a matrix with one row per token."""
        tokens = tuple(tokens)
        for token in tokens:
            if not isinstance(token, str | Integral):
                raise WrongType(f"{name}: each token", token, "a string")
        tokens = tuple(map(str, tokens))
        try:
            matrix = np.array(vectors, dtype=np.float32)
        except (ValueError, TypeError) as error:
            raise UnslantError(
                f"{name}: the vectors are not a matrix of numbers. Give rows of one length."
            ) from error
        if matrix.ndim != 2 or len(matrix) != len(tokens) or not matrix.size:
            raise UnslantError(
                f"{name}: got {len(tokens):,} tokens and vectors of shape {matrix.shape}. "
                "Give one row of numbers for each token."
            )
        finite = np.isfinite(matrix).all(axis=1)
        if not finite.all():
            token = tokens[int(finite.argmin())]
            raise UnslantError(f"{name}: the row of {token!r} is not finite. Drop or repair it.")
        return _InMemory(tokens, matrix, name)

    def __len__(self) -> int:
        return len(self.tokens)

    def __deepcopy__(self, memo: object) -> "Embedding":
        # It never changes, and may hold an open file. scikit-learn copies its parameters.
        return self

    def __repr__(self) -> str:
        return f"<Embedding {self.name!r}: {len(self):,} x {self.dimensions}>"

    @abstractmethod
    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        """A new float32 matrix of the given rows."""

    def span(self, start: int, stop: int) -> Floats:
        """The rows from `start` up to `stop`."""
        return self.rows(range(start, stop))

    def span_given(self, source: "Embedding", start: int, rows: Floats) -> Floats:
        """`span`, for a caller that already holds the same rows of `source`."""
        return rows if self is source else self.span(start, start + len(rows))

    def blocks(self, size: int = BLOCK_ROWS) -> Iterator[tuple[Sequence[str], Floats]]:
        """Every row in file order, as (tokens, vectors)."""
        for start in range(0, len(self), size):
            stop = min(start + size, len(self))
            yield self.tokens[start:stop], self.span(start, stop)

    def directions(self, indices: Sequence[int] | Indices) -> Floats:
        """Unit rows in float64, with one more axis than `indices` has."""
        wanted = row_numbers(indices)
        return unit(self.rows(wanted.ravel())).reshape(*wanted.shape, self.dimensions)

    @cached_property
    def zero_rows(self) -> frozenset[int]:
        used = np.concatenate([vectors.any(axis=1) for _, vectors in self.blocks()])
        return frozenset(np.flatnonzero(~used).tolist())

    @property
    def sha256(self) -> str:
        """Of the file's bytes or, with no file, of the tokens and vectors."""
        digest = hashlib.sha256()
        for tokens, rows in self.blocks():
            digest.update("\n".join(tokens).encode("utf-8", "surrogateescape") + rows.tobytes())
        return digest.hexdigest()

    @property
    def repeats(self) -> Collection[int]:
        """Tokens that are further keys of an earlier token's stored row, as spaCy has them."""
        return ()

    def first_keys(self) -> Indices | None:
        """If there are `repeats`: for each token, the first token that has its stored row."""
        return None

    @property
    def placed(self) -> Collection[str]:
        """Tokens whose vector was set by name, as in equalising. A shared row takes theirs."""
        return ()

    def unseen(self, words: Sequence[str]) -> Floats | None:
        """The vectors that words would get from their spelling alone. Only fastText has any."""
        return None

    def vocabulary(self, language: str = "en") -> Vocabulary:
        if language not in self._vocabularies:
            self._vocabularies[language] = Vocabulary(
                self.tokens, self.zero_rows, language, self.repeats
            )
        return self._vocabularies[language]


def row_numbers(indices: Sequence[int] | Indices) -> Indices:
    """Refuse a mask or a list of floats, which NumPy would turn into the wrong row numbers."""
    numbers = np.asarray(indices)
    if numbers.size and numbers.dtype.kind not in "iu":
        raise WrongType("indices", indices, "row numbers, as np.flatnonzero gives for a mask")
    return numbers.astype(np.intp, copy=False)


class _InMemory(Embedding):
    suits_threads = True

    def __init__(self, tokens: Sequence[str], matrix: Floats, name: str) -> None:
        super().__init__(tokens, matrix.shape[1], name)
        self._matrix = matrix

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        return self._matrix[row_numbers(indices)]
