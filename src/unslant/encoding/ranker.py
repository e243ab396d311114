"""Scores of documents for a query."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from unslant.encoding.encoder import TextEncoder
from unslant.errors import UnslantError
from unslant.linalg import Floats, unit


class Ranker(ABC):
    name: str

    @abstractmethod
    def score(self, query: str, documents: Sequence[str]) -> Floats:
        """A number for each document. The highest ranks first."""


class CosineRanker(Ranker):
    def __init__(self, encoder: TextEncoder) -> None:
        self.name, self.encoder = encoder.name, encoder

    def score(self, query: str, documents: Sequence[str]) -> Floats:
        (wanted,) = unit(self.encoder.encode([query], "query"))
        if not wanted.any():
            raise UnslantError(f"No word of {query!r} has a vector in {self.name}. Reword it.")
        cosines: Floats = unit(self.encoder.encode(documents, "document")) @ wanted
        return cosines
