"""A Parquet file with a column of vectors."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.core.text import listed
from unslant.vectors.formats import parquet_io
from unslant.vectors.formats.applied import PARQUET_KEY, Applied
from unslant.vectors.formats.parquet_io import (
    holds_text,
    holds_vectors,
    is_untyped,
    storage,
    type_of,
)
from unslant.vectors.stores.part import Block, Change, Words

_MOST_PIECES = 256
_TEXT_NAME = re.compile(r"text|content|page_content|document|passage|chunk|sentence|body", re.I)


def is_parquet(path: Path) -> bool:
    """A file with the suffix counts whatever it holds, so that a damaged one is not passed over."""
    if path.suffix.lower() == ".parquet":
        return not path.is_dir()
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(parquet_io.MAGIC)) == parquet_io.MAGIC


def has_a_column_a_dimension(path: Path, dimensions: int) -> bool:
    """As pandas saves a frame of word vectors, which is read as any SOURCE is."""
    with parquet_io.opened(path) as file:
        kinds = file.schema_arrow.types
    floats = sum(map(parquet_io.arrow().types.is_floating, kinds))
    return floats >= dimensions and not any(map(holds_vectors, kinds))


@dataclass(frozen=True)
class Columns:
    """As the user named them."""

    vectors: str | None = None
    words: str | None = None
    texts: str | None = None


@dataclass(frozen=True)
class ParquetPart:
    path: Path
    rows: int
    column: str
    word_column: str | None
    dimensions: int
    text_column: str | None
    applied: Applied
    groups: range | None = None
    """In a piece of a file, its row groups."""
    timestamp_unit: str | None = None

    @classmethod
    def open(cls, path: Path, named: Columns, dimensions: int) -> "ParquetPart":
        """Check the columns. With none named, the file's one column of vectors is meant."""
        with parquet_io.opened(path) as file:
            schema, rows, notes = file.schema_arrow, file.metadata.num_rows, file.metadata.metadata
        column, vectors = named.vectors, [f.name for f in schema if holds_vectors(f.type)]
        if column is None:
            if len(vectors) != 1:
                raise UnslantError(
                    f"{path} has {len(vectors)} columns of lists of floats "
                    f"({listed(vectors or schema.names)}). Name the vectors with --column."
                )
            column = vectors[0]
        kind = type_of(path, schema, column)
        if column not in vectors and not is_untyped(kind):
            raise UnslantError(
                f"{path}: the column {column!r} holds {kind}, not lists of floats. "
                "Name another with --column, or convert it."
            )
        for name, option in (
            (named.words, "--word-column"),
            (named.texts or None, "--text-column"),
        ):
            if name is not None and not holds_text(kind := type_of(path, schema, name)):
                raise UnslantError(
                    f"{path}: the column {name!r} holds {kind}, not text. "
                    f"Name another with {option}."
                )
        usual = (f.name for f in schema if holds_text(f.type) and _TEXT_NAME.fullmatch(f.name))
        texts = next(usual, None) if named.texts is None else named.texts or None
        applied = Applied.read(path, (notes or {}).get(PARQUET_KEY))
        return cls(path, rows, column, named.words, dimensions, texts, applied)

    def pieces(self) -> list["ParquetPart"]:
        """Runs of whole row groups, which may be rewritten apart and then joined."""
        with parquet_io.opened(self.path) as file:
            sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
        bounds = np.linspace(0, len(sizes), min(len(sizes), _MOST_PIECES) + 1).astype(int).tolist()
        unit = parquet_io.timestamp_unit(self.path)
        return [
            replace(
                self, rows=sum(sizes[start:stop]), groups=range(start, stop), timestamp_unit=unit
            )
            for start, stop in pairwise(bounds)
        ] or [self]

    def blocks(self) -> Iterator[tuple[Words, Floats]]:
        return self._blocks(self.word_column)

    def sample(self, count: int) -> tuple[list[str], Floats]:
        """Texts and their vectors, spread over the first batch that has any."""
        for texts, rows in self._blocks(self.text_column):
            usable = [
                row for row, text in enumerate(texts or ()) if text.strip() and rows[row].any()
            ]
            if texts and usable:
                chosen = usable[:: -(-len(usable) // count)]
                return [texts[row] for row in chosen], rows[chosen]
        return [], np.empty((0, self.dimensions), np.float32)

    def rewrite(self, change: Change, target: Path, report: progress.Report) -> int:
        count = 0

        def edit(first: int, batch: Any) -> Any:
            nonlocal count
            report(min(1, (first + len(batch)) / (self.rows or 1)))
            present, block = self._vectors(batch, first)
            if not len(present):
                return batch
            moved, new = block.changes(change, _strings(batch, self.word_column, present))
            rows, index = block.stored.copy(), batch.schema.get_field_index(self.column)
            rows[moved] = new
            count += len(moved)
            vectors = parquet_io.refilled(batch.column(index), rows)
            return batch.set_column(index, batch.schema.field(index), vectors)

        record = self.applied.model_dump_json()
        parquet_io.rewrite(
            self.path, target, edit, self.dimensions, record, self.groups, self.timestamp_unit
        )
        return count

    def _blocks(self, strings: str | None) -> Iterator[tuple[Words, Floats]]:
        columns = [name for name in (self.column, strings) if name is not None]
        for first, batch in parquet_io.batches(self.path, columns, self.dimensions):
            present, block = self._vectors(batch, first)
            rows = np.zeros((len(batch), self.dimensions), np.float32)
            rows[present] = block.floats()
            yield _strings(batch, strings, np.arange(len(batch))), rows

    def _vectors(self, batch: Any, first: int) -> tuple[np.ndarray, Block]:
        """The rows of a batch that are neither null nor empty, and their vectors."""
        lists = storage(batch.column(self.column))
        if is_untyped(lists.type):
            sizes, numbers = np.zeros(0, int), np.zeros(0)
        else:
            sizes = lists.value_lengths().fill_null(0).to_numpy()
            numbers = lists.flatten().to_numpy(zero_copy_only=False)
        present = np.flatnonzero(sizes)
        if len(odd := present[sizes[present] != self.dimensions]):
            raise UnslantError(
                f"{self.path}, row {first + odd[0] + 1:,} has {sizes[odd[0]]} dimensions and the "
                f"transform {self.dimensions}. Fit one on the model that made these vectors."
            )
        return present, Block(numbers.reshape(-1, self.dimensions), self.path, first + present)


def _strings(batch: Any, column: str | None, rows: np.ndarray) -> Words:
    if column is None:
        return None
    strings = parquet_io.strings(batch.column(column))
    return [strings[row] or "" for row in rows.tolist()]
