"""Word vectors in Parquet: a column of words, and a column of lists or one for each dimension."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.linalg import differing
from unslant.core.progress import tell
from unslant.core.text import listed
from unslant.vectors.formats import parquet_io
from unslant.vectors.formats.applied import Applied
from unslant.vectors.formats.columns import left_out_warning, numbered_alike, token_column
from unslant.vectors.formats.format import Format, RowStore, StoredEmbedding, transform_behind
from unslant.vectors.formats.origin import Origin, check_expansion, check_shape
from unslant.vectors.formats.parquet_io import arrow, holds_text, holds_vectors

_SPACES_IN_A_TEXT = 5


@dataclass(frozen=True)
class _Columns:
    word: str
    vector: tuple[str, ...]
    is_list: bool
    left_out: tuple[str, ...]

    @classmethod
    def of(cls, origin: Origin) -> "_Columns":
        if origin.compression:
            raise UnslantError(f"{origin} is a Parquet file in an archive. Unpack it first.")
        path, choices = origin.path, origin.choices
        with parquet_io.opened(path) as file:
            schema = file.schema_arrow
        for name in (*choices, *schema.names[:100]):
            parquet_io.type_of(path, schema, name)
        texts = [field.name for field in schema if holds_text(field.type)]
        lists = [field.name for field in schema if holds_vectors(field.type)]
        lists = [name for name in lists if name in choices] or lists
        floats = [field.name for field in schema if arrow().types.is_floating(field.type)]
        if len(lists) > 1:
            raise UnslantError(
                f"{path} has the columns of vectors {listed(lists)}. "
                f"Name one, as in {origin}:{lists[0]}"
            )
        word = token_column(str(origin), texts, range(len(texts)), choices)
        if word is None or not (lists or floats):
            raise UnslantError(
                f"{path} needs a column of words, and either one of lists of floats or one for "
                f"each dimension. Its columns are {listed(schema.names, 12)}. For stored vectors "
                "of documents, use `unslant apply`."
            )
        vector = lists or [floats[index] for index in numbered_alike(floats)]
        left_out = () if lists else tuple(sorted(set(floats) - set(vector)))
        return cls(texts[word], tuple(vector), bool(lists), left_out)

    def rows(self, batch: Any, origin: Origin, first: int, dimensions: int | None) -> np.ndarray:
        """In their stored type. A null number is NaN."""
        if not self.is_list:
            columns = (batch.column(name).to_numpy(zero_copy_only=False) for name in self.vector)
            return np.column_stack(list(columns))
        rows, sizes = parquet_io.vectors_in(batch.column(self.vector[0]), dimensions)
        if len(odd := np.flatnonzero(sizes != rows.shape[1])):
            raise UnslantError(
                f"{origin}, row {first + odd[0] + 1:,}: expected {rows.shape[1]} numbers but found "
                f"{sizes[odd[0]]}. Repair or remove the row."
            )
        return rows

    def filled(self, batch: Any, rows: np.ndarray) -> Any:
        if self.is_list:
            return parquet_io.with_vectors(batch, self.vector[0], rows)
        arrays = dict(zip(batch.schema.names, batch.columns, strict=True))
        for name, column in zip(self.vector, rows.T, strict=True):
            arrays[name] = arrow().array(column).cast(arrays[name].type)
        return arrow().RecordBatch.from_arrays(list(arrays.values()), schema=batch.schema)


def _read(origin: Origin) -> StoredEmbedding:
    columns, tokens, store = _Columns.of(origin), list[str](), None
    if columns.left_out:
        tell(left_out_warning(origin, columns.left_out, len(columns.vector)))
    wanted, unpacked, size = [columns.word, *columns.vector], 0, origin.path.stat().st_size
    with progress.step(f"Reading {origin.name}"):
        for first, batch in parquet_io.batches(origin.path, wanted, None):
            unpacked += batch.nbytes
            check_expansion(str(origin), unpacked, size)
            rows = columns.rows(batch, origin, first, None if store is None else store.dimensions)
            check_shape(str(origin), first + len(rows), rows.shape[1])
            store = RowStore(origin, rows.shape[1]) if store is None else store
            store.add(rows)
            tokens.extend(_words(origin, batch.column(columns.word), first))
    if 2 * sum(token.count(" ") >= _SPACES_IN_A_TEXT for token in tokens) > len(tokens):
        raise UnslantError(
            f"{origin}: the column {columns.word!r} holds texts, not words. Name the model that "
            "made the vectors, and pass this file through its transform with `unslant apply`."
        )
    return StoredEmbedding(origin, PARQUET, tokens, store or RowStore(origin, 1))


def _words(origin: Origin, column: Any, first: int) -> list[str]:
    words = parquet_io.strings(column)
    if None in words:
        raise UnslantError(
            f"{origin}, row {first + words.index(None) + 1:,} has no word. pandas drops words "
            "such as `null` and `nan` unless it reads them with keep_default_na=False. Repair "
            "or remove the row."
        )
    return [word or "" for word in words]


def _copy(original: StoredEmbedding, changed: Embedding, path: Path) -> int:
    origin, count = original.origin, 0
    if changed is original:
        shutil.copyfile(origin.path, path)
        return 0
    columns, unit, applied = _Columns.of(origin), parquet_io.timestamp_unit(origin.path), None
    if transform := transform_behind(changed):
        with parquet_io.opened(origin.path) as file:
            applied = Applied.in_footer(origin.path, file).then(transform)
    with (
        progress.step(f"Writing {path.name}"),
        parquet_io.writing_like(origin.path, path, unit, applied) as write,
    ):
        for first, whole in parquet_io.batches(origin.path, None, original.dimensions, unit=unit):
            if first >= len(changed):
                break
            batch = whole.slice(0, len(changed) - first)
            rows = columns.rows(batch, origin, first, original.dimensions).copy()
            new = changed.span(first, first + len(batch))
            moved = differing(original.span(first, first + len(batch)), new)
            with np.errstate(over="ignore"):  # Reading the file back refuses what overflowed.
                rows[moved] = new[moved]
            write(columns.filled(batch, rows))
            count += len(moved)
    return count


PARQUET = Format(
    "parquet",
    "Parquet",
    ".parquet",
    _read,
    claims=lambda origin: origin.start.startswith(parquet_io.MAGIC),
    copy=_copy,
    takes_choices=True,
    copy_can_cut=True,
)
