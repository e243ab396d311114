"""Reading a Parquet file in batches, and writing it again in the same style.

Unlike polars, pyarrow writes back the types that it read.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.core.text import listed
from unslant.vectors.formats.applied import PARQUET_KEY, Applied

MAGIC = b"PAR1\x15"
"""The fifth byte tells Parquet from a text file whose first word is PAR1."""
BATCH_BYTES = 32 * 2**20
_USUAL_DIMENSIONS = 300
"""Sizes the batches if the true count is not known."""
_READ_BUFFER_BYTES = 2**20
_YEARS_IN_NANOSECONDS = range(1678, 2262)


def arrow(module: str = "pyarrow") -> Any:
    return optional(module, "parquet", "Parquet")


def is_parquet(path: Path) -> bool:
    """A file with the suffix counts whatever it holds, so that a damaged one is not passed over."""
    if path.suffix.lower() == ".parquet":
        return not path.is_dir()
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


@contextmanager
def opened(path: Path, unit: str = "ns") -> Iterator[Any]:
    parquet = arrow("pyarrow.parquet")
    try:
        with path.open("rb") as file:
            yield parquet.ParquetFile(
                file,
                buffer_size=_READ_BUFFER_BYTES,
                pre_buffer=False,
                coerce_int96_timestamp_unit=unit,
                page_checksum_verification=True,
            )
    except (OSError, ValueError, arrow().ArrowException) as error:
        cause = os.strerror(code) if (code := getattr(error, "errno", None)) else str(error).strip()
        raise UnslantError(
            f"Cannot read {path} as Parquet ({cause}). Check that the file is whole and readable."
        ) from error


def batches(
    path: Path,
    columns: Sequence[str] | None,
    dimensions: int | None,
    groups: range | None = None,
    unit: str = "ns",
) -> Iterator[tuple[int, Any]]:
    """Each row group, in pieces if it is large, with the count of the file's rows before it."""
    vector_bytes = 4 * (dimensions or _USUAL_DIMENSIONS)
    with opened(path, unit) as file:
        metadata, groups = file.metadata, groups or range(file.num_row_groups)
        first = sum(metadata.row_group(number).num_rows for number in range(groups.start))
        for number in groups:
            group = metadata.row_group(number)
            row_bytes = max(group.total_byte_size // (group.num_rows or 1), vector_bytes)
            for batch in file.iter_batches(BATCH_BYTES // row_bytes + 1, [number], columns):
                yield first, batch
                first += len(batch)


@contextmanager
def writing_like(
    path: Path, target: Path, unit: str, applied: Applied | None
) -> Iterator[Callable[[Any], None]]:
    """Yields a function that adds a row group to `target`, which gets the style of `path`."""
    with opened(path, unit) as file:
        schema, metadata = file.schema_arrow, file.metadata
    record = {PARQUET_KEY: applied.model_dump_json().encode()} if applied else {}
    rows = 0

    def write(batch: Any) -> None:
        nonlocal rows
        rows += len(batch)
        writer.write(batch)

    with (
        target.open("wb") as output,
        arrow("pyarrow.parquet").ParquetWriter(output, schema, **_style(metadata)) as writer,
    ):
        # The metadata includes the stored Arrow schema, if the original has one.
        writer.add_key_value_metadata((metadata.metadata or {}) | record)
        yield write
    with opened(target, unit) as file:
        if file.metadata.num_rows != rows or not file.schema_arrow.equals(schema):
            raise UnslantError(
                f"A copy of {path} does not read back with the same rows and types. "
                "Save the file again with pyarrow, and use that."
            )


def timestamp_unit(path: Path) -> str:
    """Nanoseconds, unless an INT96 date such as Spark's 9999-12-31 would wrap around in them."""
    with opened(path, "us") as file:
        columns = [leaf.path for leaf in file.schema if leaf.physical_type == "INT96"]
        for batch in file.iter_batches(columns=columns) if columns else ():
            for times in (leaf for column in batch.columns for leaf in _leaves(column)):
                years = arrow("pyarrow.compute").year(times).drop_null().unique().to_pylist()
                if any(year not in _YEARS_IN_NANOSECONDS for year in years):
                    return "us"
    return "ns"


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


def type_of(path: Path, schema: Any, column: str) -> Any:
    if (count := schema.names.count(column)) != 1:
        raise UnslantError(
            f"{path} has {count or 'no'} column{'s' * bool(count)} named {column!r}. "
            f"Its columns are {listed(schema.names, 20)}."
        )
    return schema.field(column).type


def is_list(kind: Any) -> bool:
    library, kind = arrow(), getattr(kind, "storage_type", kind)
    return isinstance(kind, library.ListType | library.LargeListType | library.FixedSizeListType)


def holds_vectors(kind: Any) -> bool:
    kind = getattr(kind, "storage_type", kind)
    return is_list(kind) and bool(arrow().types.is_floating(kind.value_type))


def is_untyped(kind: Any) -> bool:
    """pandas gives this type to a column in which every value is missing."""
    return bool(arrow().types.is_null(kind.value_type if is_list(kind) else kind))


def holds_text(kind: Any) -> bool:
    kind = kind.value_type if arrow().types.is_dictionary(kind) else kind
    return str(kind) in ("string", "large_string", "string_view", "null")


def strings(column: Any) -> list[str | None]:
    """Bytes that are not UTF-8 are kept, as surrogates."""
    cells = column.cast("large_string").cast("large_binary").to_pylist()
    return [None if cell is None else cell.decode("utf-8", "surrogateescape") for cell in cells]


def _leaves(array: Any) -> list[Any]:
    """The arrays of timestamps inside a nested one."""
    types = arrow().types
    if types.is_struct(array.type):
        return [leaf for child in array.flatten() for leaf in _leaves(child)]
    if types.is_nested(array.type):
        return _leaves(array.values)
    return [array] if types.is_timestamp(array.type) else []


def vectors_in(column: Any, dimensions: int | None) -> tuple[np.ndarray, np.ndarray]:
    """A column of lists as a matrix of the stored type, and the size of each list.

    `dimensions` is by default the median size. A row of any other size is all NaN.
    """
    lists = getattr(column, "storage", column)
    if is_untyped(lists.type):
        return np.full((len(lists), dimensions or 1), np.nan), np.zeros(len(lists), np.intp)
    sizes = lists.value_lengths().fill_null(0).to_numpy()
    dimensions = dimensions or int(np.sort(sizes)[len(sizes) // 2]) or 1
    fits = sizes == dimensions
    numbers = (lists if fits.all() else lists.filter(fits)).flatten()
    rows = numbers.to_numpy(zero_copy_only=False).reshape(-1, dimensions)
    if fits.all():
        return rows, sizes
    filled = np.full((len(lists), dimensions), np.nan, np.result_type(rows, np.float16))
    filled[fits] = rows
    return filled, sizes


def with_vectors(batch: Any, name: str, rows: np.ndarray) -> Any:
    """The batch with `rows` in a column of lists, which keeps its type and its missing values."""
    library, column = arrow(), batch.column(name)
    lists = getattr(column, "storage", column)
    sizes = lists.value_lengths().fill_null(0).to_numpy()
    nulls = lists.flatten().is_null().to_numpy(zero_copy_only=False)
    numbers = (rows if sizes.all() else rows[sizes > 0]).ravel()
    values = library.array(numbers, mask=nulls if nulls.any() else None)
    offsets = library.array(np.concatenate([[0], sizes.cumsum()]))
    new = library.LargeListArray.from_arrays(offsets, values, mask=lists.is_null())
    index = batch.schema.get_field_index(name)
    return batch.set_column(index, batch.field(index), new.cast(lists.type).cast(column.type))
