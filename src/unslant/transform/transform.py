"""A chain of steps, and an embedding seen through one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unslant.embedding import Embedding
from unslant.linalg import Floats, Indices
from unslant.transform.steps import Block, Step
from unslant.vocabulary import Vocabulary, fold


@dataclass(frozen=True)
class Transform:
    steps: tuple[Step, ...]
    language: str = "en"
    """Whose `/c/<language>/` keys the steps' word lists refer to."""

    def apply(self, tokens: Sequence[str], rows: Floats) -> Floats:
        keys = [fold(token, self.language) for token in tokens]
        zero = ~rows.any(axis=1, keepdims=True)
        changed = rows
        for step in self.steps:
            changed = step.apply(Block(tokens, keys, changed))
        return np.where(zero, rows, changed) if zero.any() else changed


class Transformed(Embedding):
    """An embedding whose rows pass through a transform as they are read."""

    def __init__(self, original: Embedding, transform: Transform) -> None:
        super().__init__(original.tokens, original.dimensions, f"{original.name} (debiased)")
        self.original = original
        self.transform = transform

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        tokens = [self.tokens[index] for index in indices]
        return self.transform.apply(tokens, self.original.rows(indices))

    def span(self, start: int, stop: int) -> Floats:
        return self.transform.apply(self.tokens[start:stop], self.original.span(start, stop))

    def vocabulary(self, language: str = "en") -> Vocabulary:
        return self.original.vocabulary(language)
