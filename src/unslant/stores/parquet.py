"""A Parquet file with a column of vectors. Unlike polars, pyarrow writes back the types it read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from unslant import progress
from unslant.errors import UnslantError
from unslant.extras import optional
from unslant.linalg import Floats
from unslant.stores.part import Block, Change, Words
from unslant.text import listed

_BATCH_BYTES = 32 * 2**20
_READ_BUFFER_BYTES = 2**20
_YEARS_IN_NANOSECONDS = range(1678, 2262)


def is_parquet(path: Path) -> bool:
    """A file with the suffix counts whatever it holds, so that a damaged one is not passed over."""
    if path.suffix.lower() == ".parquet":
        return not path.is_dir()
    if not path.is_file():
        return False
    with path.open("rb") as file:
        # The fifth byte opens a Thrift record. Text may start with the word PAR1.
        return file.read(5) == b"PAR1\x15"


def arrow(module: str = "pyarrow") -> Any:
    return optional(module, "parquet", "Parquet")


@dataclass(frozen=True)
class ParquetPart:
    path: Path
    rows: int
    column: str
    word_column: str | None
    dimensions: int

    @classmethod
    def open(
        cls, path: Path, column: str | None, word_column: str | None, dimensions: int
    ) -> "ParquetPart":
        """Check the columns. With none named, the file's one column of vectors is meant."""
        with _opened(path) as file:
            schema, rows = file.schema_arrow, file.metadata.num_rows
        vectors = [field.name for field in schema if _holds_vectors(field.type)]
        if column is None:
            if len(vectors) != 1:
                raise UnslantError(
                    f"{path} has {len(vectors)} columns of lists of floats "
                    f"({listed(vectors or schema.names)}). Name the vectors with --column."
                )
            column = vectors[0]
        kind = _type_of(path, schema, column)
        if column not in vectors and not _is_untyped(kind):
            raise UnslantError(
                f"{path}: the column {column!r} holds {kind}, not lists of floats. "
                "Name another with --column, or convert it."
            )
        if word_column is not None and not _holds_text(kind := _type_of(path, schema, word_column)):
            raise UnslantError(
                f"{path}: the column {word_column!r} holds {kind}, not text. "
                "Name another with --word-column."
            )
        return cls(path, rows, column, word_column, dimensions)

    def blocks(self) -> Iterator[tuple[Words, Floats]]:
        columns = [name for name in (self.column, self.word_column) if name is not None]
        for first, batch in self._batches(columns):
            present, block = self._vectors(batch, first)
            rows = np.zeros((len(batch), self.dimensions), np.float32)
            rows[present] = block.floats()
            yield self._words(batch, np.arange(len(batch))), rows

    def rewrite(self, change: Change, target: Path, report: progress.Report) -> int:
        parquet, count = arrow("pyarrow.parquet"), 0
        unit = self._timestamp_unit()
        with _opened(self.path, unit) as file:
            schema, metadata = file.schema_arrow, file.metadata
        with (
            target.open("wb") as output,
            parquet.ParquetWriter(output, schema, **_style(metadata)) as writer,
        ):
            # This carries the stored Arrow schema over too, exactly if there was one.
            writer.add_key_value_metadata(metadata.metadata or {})
            for first, batch in self._batches(None, unit):
                present, block = self._vectors(batch, first)
                if len(present):
                    moved, new = block.changes(change, self._words(batch, present))
                    rows = block.stored.copy()
                    rows[moved] = new
                    index = schema.get_field_index(self.column)
                    vectors = _refilled(batch.column(index), rows)
                    batch = batch.set_column(index, schema.field(index), vectors)
                    count += len(moved)
                writer.write_batch(batch)
                report((first + len(batch)) / self.rows)
        with _opened(target, unit) as file:
            if file.metadata.num_rows != self.rows or not file.schema_arrow.equals(schema):
                raise UnslantError(
                    f"A copy of {self.path} does not read back with the same rows and types. "
                    "Save the file again with pyarrow, and apply the transform to that."
                )
        return count

    def _batches(self, columns: list[str] | None, unit: str = "ns") -> Iterator[tuple[int, Any]]:
        """Each row group, in pieces if it is large, with the count of rows before it."""
        first = 0
        with _opened(self.path, unit) as file:
            for number in range(file.num_row_groups):
                group = file.metadata.row_group(number)
                row_bytes = max(group.total_byte_size // (group.num_rows or 1), 4 * self.dimensions)
                for batch in file.iter_batches(_BATCH_BYTES // row_bytes + 1, [number], columns):
                    yield first, batch
                    first += len(batch)

    def _vectors(self, batch: Any, first: int) -> tuple[np.ndarray, Block]:
        """The rows of a batch that are neither null nor empty, and their vectors."""
        lists = _storage(batch.column(self.column))
        if _is_untyped(lists.type):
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

    def _words(self, batch: Any, rows: np.ndarray) -> Words:
        if self.word_column is None:
            return None
        words = batch.column(self.word_column).to_pylist()
        return [words[row] or "" for row in rows.tolist()]

    def _timestamp_unit(self) -> str:
        """Read as nanoseconds, Spark's INT96 dates such as 9999-12-31 silently wrap around."""
        with _opened(self.path, "us") as file:
            columns = [leaf.path for leaf in file.schema if leaf.physical_type == "INT96"]
            for batch in file.iter_batches(columns=columns) if columns else ():
                for times in (leaf for column in batch.columns for leaf in _leaves(column)):
                    years = arrow("pyarrow.compute").year(times).drop_null().unique().to_pylist()
                    if any(year not in _YEARS_IN_NANOSECONDS for year in years):
                        return "us"
        return "ns"


@contextmanager
def _opened(path: Path, timestamp_unit: str = "ns") -> Iterator[Any]:
    parquet = arrow("pyarrow.parquet")
    try:
        with path.open("rb") as file:
            yield parquet.ParquetFile(
                file,
                buffer_size=_READ_BUFFER_BYTES,
                pre_buffer=False,
                coerce_int96_timestamp_unit=timestamp_unit,
                page_checksum_verification=True,
            )
    except (OSError, UnicodeDecodeError, arrow().ArrowException) as error:
        cause = os.strerror(code) if (code := getattr(error, "errno", None)) else str(error).strip()
        raise UnslantError(
            f"Cannot read {path} as Parquet ({cause}). Check that the file is whole and readable."
        ) from error


def _style(metadata: Any) -> dict[str, Any]:
    """The writer's settings that give a file like this one."""
    leaves = list(metadata.schema)
    style: dict[str, Any] = {
        "store_schema": False,
        "use_compliant_nested_type": not any(".list.item" in leaf.path for leaf in leaves),
        "use_deprecated_int96_timestamps": any(leaf.physical_type == "INT96" for leaf in leaves),
        "store_decimal_as_integer": any(
            leaf.converted_type == "DECIMAL" and leaf.physical_type.startswith("INT")
            for leaf in leaves
        ),
    }
    if metadata.num_row_groups:
        group = metadata.row_group(0)
        chunks = [group.column(index) for index in range(group.num_columns)]
        codec = max(chunks, key=lambda chunk: chunk.total_compressed_size).compression
        style["compression"] = {"UNCOMPRESSED": "NONE", "UNKNOWN": "LZ4"}.get(codec, codec)
        style["sorting_columns"] = group.sorting_columns or None
        style["write_page_index"] = chunks[0].has_offset_index
    return style


def _type_of(path: Path, schema: Any, column: str) -> Any:
    if (count := schema.names.count(column)) != 1:
        raise UnslantError(
            f"{path} has {count or 'no'} column{'s' * bool(count)} named {column!r}. "
            f"Its columns are {listed(schema.names, 20)}."
        )
    return schema.field(column).type


def _is_list(kind: Any) -> bool:
    library = arrow()
    return isinstance(kind, library.ListType | library.LargeListType | library.FixedSizeListType)


def _holds_vectors(kind: Any) -> bool:
    kind = getattr(kind, "storage_type", kind)
    return _is_list(kind) and bool(arrow().types.is_floating(kind.value_type))


def _is_untyped(kind: Any) -> bool:
    """As pandas writes a partition in which every value is missing."""
    return bool(arrow().types.is_null(kind.value_type if _is_list(kind) else kind))


def _holds_text(kind: Any) -> bool:
    kind = kind.value_type if arrow().types.is_dictionary(kind) else kind
    return str(kind) in ("string", "large_string", "string_view", "null")


def _storage(array: Any) -> Any:
    return getattr(array, "storage", array)


def _leaves(array: Any) -> list[Any]:
    """The arrays of timestamps inside a nested one."""
    types = arrow().types
    if types.is_struct(array.type):
        return [leaf for child in array.flatten() for leaf in _leaves(child)]
    if types.is_nested(array.type):
        return _leaves(array.values)
    return [array] if types.is_timestamp(array.type) else []


def _refilled(column: Any, rows: np.ndarray) -> Any:
    """A column with the same type and nulls, whose vectors are now `rows`."""
    library, lists = arrow(), _storage(column)
    nulls = lists.flatten().is_null().to_numpy(zero_copy_only=False)
    values = library.array(rows.ravel(), mask=nulls if nulls.any() else None)
    sizes = lists.value_lengths().fill_null(0).to_numpy()
    offsets = library.array(np.concatenate([[0], sizes.cumsum()]))
    refilled = library.LargeListArray.from_arrays(offsets, values, mask=lists.is_null())
    return refilled.cast(lists.type).cast(column.type)
