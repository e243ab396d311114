"""The one reader of stored vectors. It works a block at a time, so a file may be of any size."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from unslant.core.embedding import BLOCK_ROWS
from unslant.core.errors import UnslantError
from unslant.core.files import note_input, user_path
from unslant.core.linalg import Floats, Indices, differing
from unslant.core.text import listed
from unslant.inputs.given import is_path
from unslant.vectors.formats import parquet_io
from unslant.vectors.formats.matrix import matrix_in
from unslant.vectors.formats.origin import Origin

VECTOR_SUFFIXES = (".npy", ".parquet", ".jsonl")
_ID_NAMES = ("id", "_id")
_VECTOR_NAMES = ("embedding", "embeddings", "vector", "vectors", "emb")

Change = Callable[[Sequence[str] | None, Floats], Floats]
"""Takes the rows' words, if they have any, and their float32 vectors. Returns the new vectors."""


@dataclass(frozen=True)
class Block:
    """Consecutive rows of a file."""

    path: Path | str
    first: int
    stored: np.ndarray
    """The vectors in their stored type. One that is missing, or of another length, is all NaN."""
    labels: Sequence[str] | None = None
    """Each row's word, text or id, if a column of those was asked for."""
    sizes: Indices | None = None
    """How many numbers each row holds, if the format lets that vary."""

    def floats(self) -> Floats:
        """The vectors as a transform takes them: float32, with zeros for a missing one."""
        width = self.stored.shape[1]
        if self.sizes is not None and not (fits := np.isin(self.sizes, (0, width))).all():
            row = int(fits.argmin())
            raise UnslantError(
                f"{self._place(row)} has {self.sizes[row]} dimensions and the transform {width}. "
                "Fit one on the model that made these vectors."
            )
        with np.errstate(over="ignore"):
            rows = self.stored.astype(np.float32)
        rows[np.isnan(rows).all(axis=1)] = 0
        self._check(rows, "is missing or not finite as float32. Repair or remove the row")
        return rows

    def changes(self, change: Change) -> tuple[Indices, np.ndarray]:
        """The rows that move, and their new vectors in the stored type."""
        old, dtype = self.floats(), self.stored.dtype
        with np.errstate(over="ignore", invalid="ignore"):
            new = change(self.labels, old).astype(dtype, copy=False)
        self._check(new, f"would not fit {dtype.name}. Store a wider type")
        moved = differing(old, new)
        return moved, new[moved]

    def _check(self, rows: np.ndarray, fault: str) -> None:
        if not (finite := np.isfinite(rows)).all():
            row, column = np.argwhere(~finite)[0].tolist()
            raise UnslantError(f"{self._place(row)}: number {column + 1} {fault}.")

    def _place(self, row: int) -> str:
        return f"{self.path}, row {self.first + row + 1:,}"


def npy_blocks(path: Path) -> Iterator[Block]:
    origin = Origin(path)
    for first, rows in matrix_in(origin, may_be_whole=True).blocks(origin):
        yield Block(path, first, rows)


def parquet_block(
    path: Path, first: int, batch: Any, vectors: str, labels: str | None, dimensions: int | None
) -> Block:
    """`vectors` and `labels` name columns of the batch."""
    rows, sizes = parquet_io.vectors_in(batch.column(vectors), dimensions)
    cells = None if labels is None else [c or "" for c in parquet_io.strings(batch.column(labels))]
    return Block(path, first, rows, cells, sizes)


def parquet_blocks(
    path: Path, vectors: str, labels: str | None, dimensions: int | None = None
) -> Iterator[Block]:
    """Unless `dimensions` is given, the first rows decide it."""
    columns = [vectors] if labels is None else [vectors, labels]
    for first, batch in parquet_io.batches(path, columns, dimensions):
        block = parquet_block(path, first, batch, vectors, labels, dimensions)
        dimensions = block.stored.shape[1]
        yield block


class VectorFile:
    """A matrix with a row for each of `ids` in order, or a table with a column of ids."""

    def __init__(self, given: Any, ids: Sequence[str], whose: str) -> None:
        self._given, self._ids, self._whose = given, ids, whose
        self.path = user_path(given) if is_path(given) else None
        self.name = self.path.name if self.path else "The matrix"
        if self.path:
            note_input(self.path)

    def blocks(self, wanted: Sequence[str]) -> Generator[tuple[Indices, Floats], None, None]:
        """The vectors of the `wanted` ids, with their places in it. Each id must have just one."""
        places = {key: place for place, key in enumerate(wanted)}
        counts = np.zeros(len(wanted), np.int32)
        for ids, rows in self._rows_with_ids():
            if not (finite := np.isfinite(rows).all(axis=1)).all():
                raise UnslantError(
                    f"{self.name}: the vector of {ids[int(finite.argmin())]!r} is not finite, or "
                    "is not as long as the others. Embed it again."
                )
            found = np.array([places.get(key, -1) for key in ids], np.intp)
            if not (is_wanted := found >= 0).all():
                found, rows = found[is_wanted], rows[is_wanted]
            np.add.at(counts, found, 1)
            if len(found):
                yield found, rows
        for is_wrong, problem in ((counts == 0, "no vector"), (counts > 1, "several vectors")):
            if is_wrong.any():
                keys = listed([wanted[place] for place in np.flatnonzero(is_wrong).tolist()], 3)
                raise UnslantError(
                    f"{self.name} has {problem} for {keys} of {self._whose}. Give one for each."
                )

    def _rows_with_ids(self) -> Iterator[tuple[Sequence[str], Floats]]:
        try:
            count, blocks = self._open()
            for block in blocks:
                if block.labels is None and count != len(self._ids):
                    raise UnslantError(
                        f"{self.name} has {count:,} rows, and {self._whose} has "
                        f"{len(self._ids):,}. Give one vector for each, in the same order."
                    )
                rows = np.array(block.stored, np.float32)
                yield block.labels or self._ids[block.first : block.first + len(rows)], rows
        except (OSError, ValueError, TypeError, EOFError, pl.exceptions.PolarsError) as error:
            cause = str(error).partition("\n")[0]
            raise UnslantError(
                f"Cannot read {self.name} ({cause}). It needs as many numbers in every row."
            ) from error

    def _open(self) -> tuple[int, Iterable[Block]]:
        """The count of rows, and the rows."""
        if self.path is None:
            matrix = np.asarray(self._given)
            if matrix.ndim != 2 or matrix.dtype.kind not in "fi":
                raise ValueError("it is not a matrix of numbers")
            starts = range(0, len(matrix), BLOCK_ROWS)
            return len(matrix), (Block(self.name, n, matrix[n : n + BLOCK_ROWS]) for n in starts)
        match self.path.suffix.lower():
            case ".npy":
                return matrix_in(Origin(self.path), may_be_whole=True).rows, npy_blocks(self.path)
            case ".parquet":
                with parquet_io.opened(self.path) as file:
                    schema, count = file.schema_arrow, file.metadata.num_rows
                lists = [field.name for field in schema if parquet_io.is_list(field.type)]
                return count, parquet_blocks(self.path, *self._columns(schema.names, lists))
            case ".jsonl":
                frame = pl.read_ndjson(self.path.read_bytes(), infer_schema_length=None)
                lists = [name for name, kind in frame.schema.items() if isinstance(kind, pl.List)]
                vectors, key = self._columns(frame.columns, lists)
                column = frame[vectors].cast(pl.List(pl.Float32))
                rows = column.list.to_array(column.list.len()[0] or 1).to_numpy()
                ids = frame[key].cast(pl.String).to_list() if key else None
                return len(rows), [Block(self.path, 0, rows, ids)]
        raise UnslantError(f"Cannot read {self.name}. Save vectors as .npy, .parquet or .jsonl.")

    def _columns(self, names: Sequence[str], lists: Sequence[str]) -> tuple[str, str | None]:
        """The names of a table's column of vectors and of its column of ids."""
        chosen = [name for name in lists if name.lower() in _VECTOR_NAMES] or lists
        if len(chosen) != 1:
            raise UnslantError(f"{self.name} needs one column of vectors. Name it embedding.")
        return chosen[0], next((name for name in _ID_NAMES if name in names), None)
