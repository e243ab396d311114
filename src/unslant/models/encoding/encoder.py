"""A vector for any text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

from unslant.core.linalg import Floats
from unslant.models.encoding.profile import Profile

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
