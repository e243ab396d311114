"""One file of a corpus's vectors, and how a transformed copy of it is written."""

import hashlib
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices
from unslant.core.text import listed
from unslant.vectors.formats import parquet_io
from unslant.vectors.formats.applied import Applied
from unslant.vectors.formats.matrix import matrix_in
from unslant.vectors.formats.origin import Origin
from unslant.vectors.formats.parquet_io import holds_text, holds_vectors, is_untyped, type_of
from unslant.vectors.stores.reading import Block, Change, npy_blocks, parquet_block, parquet_blocks

_MOST_PIECES = 256
_TEXT_NAME = re.compile(r"text|content|page_content|document|passage|chunk|sentence|body", re.I)


@dataclass(frozen=True)
class Part(ABC):
    """It is sent to workers, so it holds no open file."""

    path: Path
    rows: int
    dimensions: int
    applied: Applied
    """The transforms that its vectors have been through. A copy records these."""

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """Every row in order, labelled with its word if it has one."""

    @abstractmethod
    def rewrite(self, change: Change, target: Path, report: progress.Report) -> int:
        """Write a copy with changed vectors, and count the rows that differ."""

    def pieces(self) -> Sequence["Part"]:
        """Parts that workers may rewrite separately."""
        return [self]

    def join(self, copies: Sequence[Path], target: Path) -> None:
        """Put the copies of the pieces together as `target`."""
        (copy,) = copies
        copy.rename(target)


class NpyPart(Part):
    """A `.npy` matrix with no vocabulary."""

    @classmethod
    def open(cls, path: Path) -> "NpyPart":
        matrix, beside = matrix_in(Origin(path)), _record_of(path)
        applied = Applied.read(beside, beside.read_bytes() if beside.is_file() else None)
        is_current = applied.matrix_sha256 == _start_sha256(path)
        return cls(path, matrix.rows, matrix.dimensions, applied if is_current else Applied())

    def record(self, copy: Path) -> None:
        """Write `applied` beside the copy, since readers refuse extra keys in a `.npy` header."""
        applied = self.applied.model_copy(update={"matrix_sha256": _start_sha256(copy)})
        _record_of(copy).write_text(applied.model_dump_json(), encoding="utf-8")

    def blocks(self) -> Iterator[Block]:
        return npy_blocks(self.path)

    def rewrite(self, change: Change, target: Path, report: progress.Report) -> int:
        def edits() -> Iterator[tuple[Indices, Floats]]:
            for block in self.blocks():
                moved, rows = block.changes(change)
                yield block.first + moved, rows
                report(block.first / self.rows)

        origin = Origin(self.path)
        return matrix_in(origin).copy(origin, edits(), target)


def _record_of(path: Path) -> Path:
    return path.parent / f"{path.name}.unslant.json"


def _start_sha256(path: Path) -> str:
    return hashlib.sha256(Origin(path).start).hexdigest()


@dataclass(frozen=True)
class Columns:
    """The names that the user gave for the columns of a Parquet file."""

    vectors: str | None = None
    words: str | None = None
    texts: str | None = None


@dataclass(frozen=True)
class ParquetPart(Part):
    """A Parquet file with a column of vectors."""

    column: str
    word_column: str | None
    text_column: str | None
    groups: range | None = None
    """In a piece of a file, its row groups."""
    timestamp_unit: str | None = None
    """In a piece, the whole file's unit, which takes a pass over the file to find."""

    @classmethod
    def open(cls, path: Path, named: Columns, dimensions: int) -> "ParquetPart":
        """Check the named columns. The vectors' may be left out if only one column can be it."""
        with parquet_io.opened(path) as file:
            schema, rows = file.schema_arrow, file.metadata.num_rows
            applied = Applied.in_footer(path, file)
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
        return cls(path, rows, dimensions, applied, column, named.words, texts)

    def pieces(self) -> list["ParquetPart"]:
        """Runs of whole row groups."""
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

    def join(self, copies: Sequence[Path], target: Path) -> None:
        if len(copies) == 1:
            super().join(copies, target)
            return
        unit = self.timestamp_unit or parquet_io.timestamp_unit(self.path)
        with parquet_io.writing_like(self.path, target, unit, self.applied) as write:
            for copy in copies:
                with parquet_io.opened(copy, unit) as file:
                    for number in range(file.num_row_groups):
                        write(file.read_row_group(number))
                copy.unlink()

    def blocks(self) -> Iterator[Block]:
        return parquet_blocks(self.path, self.column, self.word_column, self.dimensions)

    def sample(self, count: int) -> tuple[list[str], Floats]:
        """Texts and their vectors, spread over the first block that has any."""
        for block in parquet_blocks(self.path, self.column, self.text_column, self.dimensions):
            texts, rows = block.labels or (), block.floats()
            if usable := [n for n, text in enumerate(texts) if text.strip() and rows[n].any()]:
                chosen = usable[:: math.ceil(len(usable) / count)]
                return [texts[row] for row in chosen], rows[chosen]
        return [], np.empty((0, self.dimensions), np.float32)

    def rewrite(self, change: Change, target: Path, report: progress.Report) -> int:
        path, unit = self.path, self.timestamp_unit or parquet_io.timestamp_unit(self.path)
        count = 0
        with parquet_io.writing_like(path, target, unit, self.applied) as write:
            for first, batch in parquet_io.batches(path, None, self.dimensions, self.groups, unit):
                block = parquet_block(
                    path, first, batch, self.column, self.word_column, self.dimensions
                )
                moved, new = block.changes(change)
                rows = block.stored.copy()
                rows[moved] = new
                write(parquet_io.with_vectors(batch, self.column, rows) if len(moved) else batch)
                count += len(moved)
                report(min(1, (first + len(batch)) / (self.rows or 1)))
        return count
