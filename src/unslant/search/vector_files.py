"""Vectors that were computed elsewhere, read a block at a time so that any number fit in memory."""

from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.core.files import note_input, user_path
from unslant.core.linalg import Floats, Indices
from unslant.core.text import listed
from unslant.inputs.given import is_path

VECTOR_SUFFIXES = (".npy", ".parquet", ".jsonl")

_ROWS = 16_384
_IDS = ("id", "_id")
_VECTORS = ("embedding", "embeddings", "vector", "vectors", "emb")


class VectorFile:
    """A matrix with a row for each of `ids` in order, or a table that says which row is whose."""

    def __init__(self, given: Any, ids: Sequence[str], whose: str) -> None:
        self._given, self._ids, self._whose = given, ids, whose
        self.path = user_path(given) if is_path(given) else None
        self.name = self.path.name if self.path else "The matrix"
        if self.path:
            note_input(self.path)

    def blocks(self, wanted: Sequence[str]) -> Generator[tuple[Indices, Floats], None, None]:
        """Rows with their places in `wanted`, each of which must have one."""
        places = {key: place for place, key in enumerate(wanted)}
        counts, done = np.zeros(len(wanted), np.int32), 0
        for ids, rows in self._read():
            own = self._ids[done : done + len(rows)] if ids is None else ids
            done += len(rows)
            if len(own) < len(rows):
                raise self._wrong_count("more")
            found = np.array([places.get(key, -1) for key in own], np.intp)
            if not (finite := np.isfinite(rows).all(axis=1)).all():
                key = own[int(finite.argmin())]
                raise UnslantError(
                    f"{self.name}: the vector of {key!r} is not finite. Embed it again."
                )
            np.add.at(counts, found[found >= 0], 1)
            if (found >= 0).any():
                yield (found, rows) if found.min() >= 0 else (found[found >= 0], rows[found >= 0])
        for is_wrong, problem in ((counts == 0, "no vector"), (counts > 1, "several vectors")):
            if is_wrong.any():
                keys = listed([wanted[place] for place in np.flatnonzero(is_wrong).tolist()], 3)
                raise UnslantError(
                    f"{self.name} has {problem} for {keys} of {self._whose}. Give one for each."
                )

    def _read(self) -> Iterator[tuple[Sequence[str] | None, Floats]]:
        suffix = self.path.suffix.lower() if self.path else ".npy"
        try:
            if suffix == ".npy":
                yield from ((None, rows) for rows in self._matrix_blocks())
            elif self.path and suffix in VECTOR_SUFFIXES:
                yield from map(self._columns, self._frames(self.path))
            else:
                raise UnslantError(
                    f"Cannot read {self.name}. Save vectors as .npy, .parquet or .jsonl."
                )
        except (OSError, ValueError, TypeError, EOFError, pl.exceptions.PolarsError) as error:
            cause = str(error).partition("\n")[0]
            raise UnslantError(
                f"Cannot read {self.name} ({cause}). It needs as many numbers in every row."
            ) from error

    def _matrix_blocks(self) -> Iterator[Floats]:
        given = None if self.path else np.asarray(self._given)

        def matrix() -> Any:
            # Mapped anew each time, since the pages of one map would add up in memory.
            return np.load(self.path, mmap_mode="r") if self.path else given

        if matrix().ndim != 2 or matrix().dtype.kind not in "fi":
            raise ValueError("it is not a matrix of numbers")
        if len(matrix()) != len(self._ids):
            raise self._wrong_count(f"{len(matrix()):,}")
        for start in range(0, len(self._ids), _ROWS):
            yield np.array(matrix()[start : start + _ROWS], np.float32)

    def _frames(self, path: Path) -> Iterator[pl.DataFrame]:
        if path.suffix.lower() == ".jsonl":
            yield pl.read_ndjson(path.read_bytes(), infer_schema_length=None)
            return
        parquet = optional("pyarrow.parquet", "parquet", "A Parquet file of vectors")
        with parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            fields = file.schema_arrow
            names = [f.name for f in fields if f.name in _IDS or hasattr(f.type, "value_type")]
            yield from map(pl.DataFrame, file.iter_batches(_ROWS, columns=names))

    def _columns(self, frame: pl.DataFrame) -> tuple[Sequence[str] | None, Floats]:
        lists = [
            name for name, kind in frame.schema.items() if isinstance(kind, pl.List | pl.Array)
        ]
        chosen = [name for name in lists if name.lower() in _VECTORS] or lists
        if len(chosen) != 1:
            raise UnslantError(f"{self.name} needs one column of vectors. Name it embedding.")
        column = frame[chosen[0]].cast(pl.List(pl.Float32))
        rows = column.list.to_array(column.list.len()[0] or 1).to_numpy()
        key = next((name for name in _IDS if name in frame.columns), None)
        return (frame[key].cast(pl.String).to_list() if key else None), rows

    def _wrong_count(self, count: str) -> UnslantError:
        return UnslantError(
            f"{self.name} has {count} rows, and {self._whose} has {len(self._ids):,}. "
            "Give one vector for each, in the same order."
        )
