"""What the stores of a corpus's vectors share. Their rows need not be words, or fit in memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices, differing
from unslant.vectors.formats.applied import Applied

Words = Sequence[str] | None
Change = Callable[[Words, Floats], Floats]
"""From float32 rows, and their words if they have any, to new rows."""


class Part(Protocol):
    """One file of vectors. It is sent to workers, so it holds nothing that is open."""

    @property
    def path(self) -> Path: ...

    @property
    def rows(self) -> int: ...

    @property
    def dimensions(self) -> int: ...

    @property
    def applied(self) -> Applied:
        """The transforms that its vectors have been through. A copy records these."""

    def pieces(self) -> Sequence["Part"]:
        """Parts that workers may rewrite apart, and whose copies join into a copy of this one."""

    def blocks(self) -> Iterator[tuple[Words, Floats]]:
        """Every row in order. A missing vector is a row of zeros."""

    def rewrite(self, change: Change, target: Path, report: progress.Report) -> int:
        """Write a copy with changed vectors, and count the rows that differ."""


@dataclass(frozen=True)
class Block:
    """Rows in their stored type. One that is NaN throughout stands for a missing vector."""

    stored: np.ndarray
    path: Path
    positions: range | Indices
    """Of the rows in their file."""

    def floats(self) -> Floats:
        with np.errstate(over="ignore"):
            rows = self.stored.astype(np.float32)
        rows[np.isnan(rows).all(axis=1)] = 0
        self._check(rows, "is missing or not finite as float32. Repair or remove the row")
        return rows

    def changes(self, change: Change, words: Words) -> tuple[Indices, np.ndarray]:
        """The rows that move, and their new vectors in the stored type."""
        old, dtype = self.floats(), self.stored.dtype
        with np.errstate(over="ignore", invalid="ignore"):
            new = change(words, old).astype(dtype, copy=False)
        self._check(new, f"would not fit {dtype.name}. Store a wider type")
        moved = differing(old, new)
        return moved, new[moved]

    def _check(self, rows: np.ndarray, fault: str) -> None:
        if not (finite := np.isfinite(rows)).all():
            row, column = np.argwhere(~finite)[0].tolist()
            raise UnslantError(
                f"{self.path}, row {self.positions[row] + 1:,}: number {column + 1} {fault}."
            )
