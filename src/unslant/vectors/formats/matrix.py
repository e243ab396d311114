"""A bare matrix inside a file, as `.npy` and safetensors hold one."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

import numpy as np

from unslant.core import progress
from unslant.core.embedding import BLOCK_ROWS, Embedding
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices, differing
from unslant.vectors.formats.limits import check_shape
from unslant.vectors.formats.origin import Origin, packing, unpacked_name
from unslant.vectors.formats.row_store import FLOAT, RowStore

BFLOAT16 = np.dtype("<u2")
"""NumPy has no such type. Its bits are the upper half of a float32."""
_BUFFER_BYTES = 4 * 2**20


@dataclass(frozen=True)
class Matrix:
    offset: int
    rows: int
    dimensions: int
    dtype: np.dtype
    order: Literal["C", "F"] = "C"

    def blocks(self, origin: Origin) -> Iterator[tuple[int, np.ndarray]]:
        """Each block's first row, and its rows in their stored type."""
        check_shape(str(origin), self.rows, self.dimensions)
        with unpacked(origin) as file:
            held = (file.seek(0, 2) - self.offset) // (self.dimensions * self.dtype.itemsize)
            if held < self.rows:
                raise UnslantError(
                    f"{origin}: the header gives {self.rows:,} rows but the file holds "
                    f"{max(held, 0):,}. It was cut short; get it again."
                )
            for start in range(0, self.rows, BLOCK_ROWS):
                yield start, self._mapped(file, "r")[start : start + BLOCK_ROWS]

    def load(self, origin: Origin) -> RowStore:
        store = RowStore(self.dimensions)
        with progress.step(f"Reading {origin.name}") as report:
            for _, block in self.blocks(origin):
                if self.dtype == BFLOAT16:
                    block = (block.astype("<u4") << 16).view(FLOAT)
                store.add(block, lambda index: f"{origin}, row {len(store) + index + 1:,}")
                report(len(store) / self.rows)
        return store

    def copy(self, origin: Origin, edits: Iterable[tuple[Indices, Floats]], path: Path) -> int:
        """Write the file again, with new vectors in the given rows, and count those rows."""
        count = 0
        with editable_copy(origin, path) as file:
            for indices, rows in edits:
                self._mapped(file, "r+")[indices] = self._stored(rows)
                count += len(indices)
        return count

    def _mapped(self, file: IO[bytes], mode: Literal["r", "r+"]) -> np.ndarray:
        """Mapped anew for each block, so that the pages read do not add up in memory."""
        shape = (self.rows, self.dimensions)
        return np.memmap(file, self.dtype, mode, self.offset, shape, self.order)

    def _stored(self, rows: Floats) -> np.ndarray:
        if self.dtype != BFLOAT16:
            with np.errstate(over="ignore"):  # Reading the file back refuses what overflowed.
                return rows.astype(self.dtype)
        bits = np.ascontiguousarray(rows, FLOAT).view("<u4")
        return np.asarray((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16, dtype=BFLOAT16)


def changes(original: Embedding, changed: Embedding, name: str) -> Iterator[tuple[Indices, Floats]]:
    with progress.step(f"Writing {name}") as report:
        for start in range(0, len(original), BLOCK_ROWS):
            stop = min(start + BLOCK_ROWS, len(original))
            rows = changed.span(start, stop)
            moved = differing(original.span(start, stop), rows)
            yield start + moved, rows[moved]
            report(stop / len(original))


def write_matrix(header: bytes, embedding: Embedding, path: Path) -> None:
    with progress.step(f"Writing {path.name}") as report, packing(path) as output:
        output.write(header)
        for number, (_, rows) in enumerate(embedding.blocks()):
            output.write(rows.astype(FLOAT, copy=False).tobytes())
            report(number * BLOCK_ROWS / len(embedding))


@contextmanager
def unpacked(origin: Origin) -> Iterator[IO[bytes]]:
    """A plain file on this machine, which can be mapped."""
    if not origin.compression and isinstance(origin.path, Path):
        with origin.path.open("rb") as plain:
            yield plain
        return
    with tempfile.TemporaryFile() as file:
        with progress.step(f"Unpacking {origin.name}") as report, origin.opened(report) as content:
            shutil.copyfileobj(content, file, _BUFFER_BYTES)
        yield file


@contextmanager
def editable_copy(origin: Origin, path: Path) -> Iterator[IO[bytes]]:
    with _editable(path) as file:
        with origin.opened() as content:
            shutil.copyfileobj(content, file, _BUFFER_BYTES)
        file.flush()
        yield file


@contextmanager
def _editable(path: Path) -> Iterator[IO[bytes]]:
    """A plain file that ends up at `path`, compressed as that name says."""
    is_local = isinstance(path, Path)
    if is_local and unpacked_name(path.name) == path.name:
        with path.open("wb+") as plain:
            yield plain
        return
    with tempfile.TemporaryFile(dir=path.parent if is_local else None) as file:
        yield file
        file.seek(0)
        with packing(path) as output:
            shutil.copyfileobj(file, output, _BUFFER_BYTES)
