"""A text encoder seen as a list of words, which is what the word measures take."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from unslant.core.embedding import Embedding, row_numbers
from unslant.core.linalg import Floats, Indices
from unslant.models.encoding.encoder import TextRole
from unslant.models.sources.source import Source


class EncodedWords(Embedding):
    """What `load` gives for a model. Given back to any call, it stands for the whole model."""

    def __init__(
        self,
        source: Source,
        tokens: Sequence[str],
        rows: Callable[[Sequence[int] | Indices], Floats],
    ) -> None:
        dimensions = source.encoder.dimensions if "texts" in source.offers else 0
        super().__init__(tokens, dimensions, source.name)
        self.source, self._rows = source, rows

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        return self._rows(row_numbers(indices))

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        return self.source.encoder.encode(texts, role)

    def write(self, folder: Path) -> None:
        """Fill a folder with the model alone. `debias` with an output also gives it a card."""
        self.source.write(folder)


def no_words(source: Source) -> EncodedWords:
    """What stands for a source whose words are not needed, or cannot be had."""
    words = EncodedWords(source, [], lambda rows: np.zeros((0, 0), np.float32))
    words.zero_rows = frozenset()
    return words
