"""Checked float32 rows, in memory while they are few and on disk beyond that."""

import threading
import weakref
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices, lengths

IN_MEMORY_BYTES = 128 * 2**20
FLOAT = np.dtype("<f4")


def vectors_at(data: bytes | bytearray, offsets: Indices, dimensions: int) -> Floats:
    """The float32 vectors that start at the given bytes."""
    if not len(offsets):
        return np.empty((0, dimensions), FLOAT)
    windows = sliding_window_view(np.frombuffer(data, np.uint8), dimensions * FLOAT.itemsize)
    return windows[offsets].view(FLOAT)


class RowStore:
    """Rows are read, not mapped, since mapped pages count as the process's memory."""

    def __init__(self, dimensions: int, within: Path | None = None) -> None:
        """With `within`, the rows stay in that file, and `add` is told where."""
        self.dimensions = dimensions
        self.zero_rows: list[int] = []
        self._count = 0
        self._width = dimensions * FLOAT.itemsize
        self._within = within
        self._added: list[Indices] = []
        self._lengths: list[Floats] = [np.empty(0)]
        self._lock = threading.Lock()
        self._file: Any = (
            within.open("rb", buffering=0) if within else SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        )
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return self._count

    @property
    def lengths(self) -> Floats:
        return np.concatenate(self._lengths)

    def add(
        self, rows: np.ndarray, place: Callable[[int], str], offsets: Indices | None = None
    ) -> None:
        """Append rows. `place` names the position, in the file, of one of them."""
        with np.errstate(over="ignore", invalid="ignore"):
            rows = np.ascontiguousarray(rows, dtype=FLOAT)
            squares = np.einsum("ij,ij->i", rows, rows)
        sizes = np.sqrt(squares, dtype=np.float64)
        # One pass finds the few rows that may be zero or not finite.
        for index in np.flatnonzero(~np.isfinite(squares) | (squares == 0)).tolist():
            if not (finite := np.isfinite(rows[index])).all():
                column = finite.argmin()
                raise UnslantError(
                    f"{place(index)}: number {column + 1} is {rows[index, column]}. "
                    "Repair or remove the row."
                )
            if not rows[index].any():
                self.zero_rows.append(self._count + index)
            sizes[index] = lengths(rows[index])[0]
        self._lengths.append(sizes)
        self._count += len(rows)
        if self._within and offsets is not None:
            self._added.append(offsets)
        elif len(rows):
            self._file.write(rows.data.cast("B"))

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        wanted = np.asarray(indices, dtype=np.intp)
        if len(wanted) and not -len(self) <= wanted.min() <= wanted.max() < len(self):
            raise IndexError(f"there are {len(self):,} rows")
        wanted = wanted % len(self)
        offsets = self._offsets[wanted] if self._within else wanted * self._width
        rows = np.empty((len(wanted), self.dimensions), dtype=FLOAT)
        with self._lock:
            for row, offset in zip(rows, offsets.tolist(), strict=True):
                self._fill(row, offset)
        return rows

    def span(self, start: int, stop: int) -> Floats:
        stop = min(stop, len(self))
        if not self._within or stop <= start:
            rows = np.empty((max(stop - start, 0), self.dimensions), dtype=FLOAT)
            with self._lock:
                self._fill(rows, start * self._width)
            return rows
        offsets = self._offsets[start:stop]
        data = bytearray(int(offsets[-1] - offsets[0]) + self._width)
        with self._lock:
            self._fill(data, int(offsets[0]))
        return vectors_at(data, offsets - offsets[0], self.dimensions)

    @cached_property
    def _offsets(self) -> Indices:
        self._added = [np.concatenate(self._added)]
        return self._added[0]

    def _fill(self, buffer: Any, offset: int) -> None:
        self._file.seek(offset)
        left = memoryview(buffer)
        left = left.cast("B") if left.nbytes else memoryview(b"")
        while left:
            if not (count := self._file.readinto(left)):
                raise UnslantError(f"{self._within} has changed since it was read. Run this again.")
            left = left[count:]
