"""An embedding as `convert` may reshape it: cut short, case-folded or renormalised."""

from collections.abc import Sequence

import numpy as np

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.linalg import Floats, Indices, unit


class FirstRows(Embedding):
    def __init__(self, whole: Embedding, count: int) -> None:
        super().__init__(whole.tokens[:count], whole.dimensions, whole.name)
        self._whole = whole

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        return self._whole.rows(indices)

    def span(self, start: int, stop: int) -> Floats:
        return self._whole.span(start, stop)


class CaseFolded(Embedding):
    """Case-folded tokens, each with the row of its first spelling."""

    def __init__(self, cased: Embedding) -> None:
        first: dict[str, int] = {}
        for row, token in enumerate(cased.tokens):
            first.setdefault(token.casefold(), row)
        super().__init__(list(first), cased.dimensions, cased.name)
        self._cased = cased
        self._kept = np.fromiter(first.values(), np.intp, len(first))

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        return self._cased.rows(self._kept[np.asarray(indices, dtype=np.intp)])


class Renormalised(Embedding):
    """Columns of unit L1 norm, then rows of unit length, as in ConceptNet's posts on GloVe."""

    def __init__(self, original: Embedding) -> None:
        super().__init__(original.tokens, original.dimensions, original.name)
        self._original = original
        sums = np.zeros(original.dimensions)
        with progress.step("Summing the columns"):
            for _, rows in original.blocks():
                sums += np.abs(rows).sum(axis=0, dtype=np.float64)
        # Only the ratios matter, and unit() would otherwise square very small numbers.
        self._scales = sums.max() / np.where(sums > 0, sums, np.inf)

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        return self._scaled(self._original.rows(indices))

    def span(self, start: int, stop: int) -> Floats:
        return self._scaled(self._original.span(start, stop))

    def _scaled(self, rows: Floats) -> Floats:
        return unit(rows * self._scales).astype(np.float32)
