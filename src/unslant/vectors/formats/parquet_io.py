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
from unslant.vectors.formats.applied import PARQUET_KEY

MAGIC = b"PAR1\x15"
"""The fifth byte opens a Thrift record. Text may start with the word PAR1."""
BATCH_BYTES = 32 * 2**20
_READ_BUFFER_BYTES = 2**20
_YEARS_IN_NANOSECONDS = range(1678, 2262)


def arrow(module: str = "pyarrow") -> Any:
    return optional(module, "parquet", "Parquet")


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
    dimensions: int,
    groups: range | None = None,
    unit: str = "ns",
) -> Iterator[tuple[int, Any]]:
    """Each row group, in pieces if it is large, with the count of the file's rows before it."""
    with opened(path, unit) as file:
        metadata, groups = file.metadata, groups or range(file.num_row_groups)
        first = sum(metadata.row_group(number).num_rows for number in range(groups.start))
        for number in groups:
            group = metadata.row_group(number)
            row_bytes = max(group.total_byte_size // (group.num_rows or 1), 4 * dimensions)
            for batch in file.iter_batches(BATCH_BYTES // row_bytes + 1, [number], columns):
                yield first, batch
                first += len(batch)


def rewrite(
    path: Path,
    target: Path,
    edit: Callable[[int, Any], Any],
    dimensions: int,
    applied: str | None,
    groups: range | None = None,
    unit: str | None = None,
) -> None:
    """Pass each batch through `edit`, and note in the footer which transforms were `applied`."""
    unit, rows = unit or timestamp_unit(path), 0
    with opened(path, unit) as file:
        schema, metadata = file.schema_arrow, file.metadata
    with (
        target.open("wb") as output,
        arrow("pyarrow.parquet").ParquetWriter(output, schema, **_style(metadata)) as writer,
    ):
        # This carries the stored Arrow schema over too, exactly if there was one.
        record = {PARQUET_KEY: applied.encode()} if applied else {}
        writer.add_key_value_metadata((metadata.metadata or {}) | record)
        for first, batch in batches(path, None, dimensions, groups, unit):
            if len(edited := edit(first, batch)):
                writer.write_batch(edited)
                rows += len(edited)
    with opened(target, unit) as file:
        if file.metadata.num_rows != rows or not file.schema_arrow.equals(schema):
            raise UnslantError(
                f"A copy of {path} does not read back with the same rows and types. "
                "Save the file again with pyarrow, and use that."
            )


def timestamp_unit(path: Path) -> str:
    """Read as nanoseconds, Spark's INT96 dates such as 9999-12-31 silently wrap around."""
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


def _is_list(kind: Any) -> bool:
    library = arrow()
    return isinstance(kind, library.ListType | library.LargeListType | library.FixedSizeListType)


def holds_vectors(kind: Any) -> bool:
    kind = getattr(kind, "storage_type", kind)
    return _is_list(kind) and bool(arrow().types.is_floating(kind.value_type))


def is_untyped(kind: Any) -> bool:
    """As pandas writes a partition in which every value is missing."""
    return bool(arrow().types.is_null(kind.value_type if _is_list(kind) else kind))


def holds_text(kind: Any) -> bool:
    kind = kind.value_type if arrow().types.is_dictionary(kind) else kind
    return str(kind) in ("string", "large_string", "string_view", "null")


def strings(column: Any) -> list[str | None]:
    """Bytes that are not UTF-8 are kept, as surrogates."""
    cells = column.cast("large_string").cast("large_binary").to_pylist()
    return [None if cell is None else cell.decode("utf-8", "surrogateescape") for cell in cells]


def storage(array: Any) -> Any:
    return getattr(array, "storage", array)


def _leaves(array: Any) -> list[Any]:
    """The arrays of timestamps inside a nested one."""
    types = arrow().types
    if types.is_struct(array.type):
        return [leaf for child in array.flatten() for leaf in _leaves(child)]
    if types.is_nested(array.type):
        return _leaves(array.values)
    return [array] if types.is_timestamp(array.type) else []


def refilled(column: Any, rows: np.ndarray) -> Any:
    """A column with the same type and nulls, whose vectors are now `rows`."""
    library, lists = arrow(), storage(column)
    nulls = lists.flatten().is_null().to_numpy(zero_copy_only=False)
    values = library.array(rows.ravel(), mask=nulls if nulls.any() else None)
    sizes = lists.value_lengths().fill_null(0).to_numpy()
    offsets = library.array(np.concatenate([[0], sizes.cumsum()]))
    new = library.LargeListArray.from_arrays(offsets, values, mask=lists.is_null())
    return new.cast(lists.type).cast(column.type)
