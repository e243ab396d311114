"""Joining Parquet files of one schema into one, with no row decoded.

pyarrow can only join them by decoding and encoding every row again, which is most of the work that
a cluster has just shared out. A row group does not know where it stands, so here its bytes are
copied, and only the offsets in the footer and the page indexes are moved.
"""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from unslant.vectors.stores import thrift

_MAGIC = b"PAR1"
_BUFFER_BYTES = 8 * 2**20
# The numbers of the fields in parquet.thrift.
_FILE_ROWS, _FILE_GROUPS = 3, 4
_GROUP_CHUNKS, _GROUP_OFFSET, _GROUP_BYTES, _GROUP_ORDINAL = 1, 5, 6, 7
_CHUNK_OFFSET, _CHUNK_METADATA, _OFFSET_INDEX, _COLUMN_INDEX = 2, 3, 4, 6
_PAGE_OFFSETS = (9, 10, 11)
_INDEX_PAGES = _PAGE_OFFSET = 1
_MOST_ORDINALS = 2**15


def join(pieces: Sequence[Path], target: Path) -> None:
    """The pieces must come from pyarrow's writer, with no Bloom filters."""
    groups: list[thrift.Struct] = []
    indexes: dict[int, list[tuple[thrift.Struct, bytes]]] = {_COLUMN_INDEX: [], _OFFSET_INDEX: []}
    rows = 0
    with target.open("wb") as output:
        output.write(_MAGIC)
        for piece in pieces:
            with piece.open("rb") as file:
                footer, shift = _footer(file), output.tell() - len(_MAGIC)
                own = _items(footer, _FILE_GROUPS)
                file.seek(len(_MAGIC))
                left = sum(group[_GROUP_BYTES][1] for group in own)
                for start in range(0, left, _BUFFER_BYTES):
                    output.write(file.read(min(_BUFFER_BYTES, left - start)))
                for group in own:
                    _move(group, shift, _GROUP_OFFSET)
                    _set(group, _GROUP_ORDINAL, len(groups) % _MOST_ORDINALS)
                    groups.append(group)
                    for chunk in _items(group, _GROUP_CHUNKS):
                        _move(chunk, shift, _CHUNK_OFFSET)
                        _move(chunk[_CHUNK_METADATA][1], shift, *_PAGE_OFFSETS)
                        for field in indexes.keys() & chunk.keys():
                            indexes[field].append((chunk, _index(file, chunk, field, shift)))
                rows += footer[_FILE_ROWS][1]
        for field, entries in indexes.items():
            for chunk, index in entries:
                _set(chunk, field, output.tell())
                _set(chunk, field + 1, len(index))
                output.write(index)
        _set(footer, _FILE_ROWS, rows)
        _items(footer, _FILE_GROUPS)[:] = groups
        data = thrift.as_bytes(footer)
        output.write(data + len(data).to_bytes(4, "little") + _MAGIC)


def _footer(file: IO[bytes]) -> thrift.Struct:
    end = file.seek(-8, 2)
    size = int.from_bytes(file.read(4), "little")
    file.seek(end - size)
    return thrift.read(io.BytesIO(file.read(size)))


def _index(file: IO[bytes], chunk: thrift.Struct, field: int, shift: int) -> bytes:
    """The field after an index's offset gives its length."""
    file.seek(chunk[field][1])
    data = file.read(chunk[field + 1][1])
    if field == _COLUMN_INDEX:
        return data
    index = thrift.read(io.BytesIO(data))
    for page in _items(index, _INDEX_PAGES):
        _move(page, shift, _PAGE_OFFSET)
    return thrift.as_bytes(index)


def _items(struct: thrift.Struct, field: int) -> Any:
    return struct[field][1][1]


def _set(struct: thrift.Struct, field: int, value: int) -> None:
    if field in struct:
        struct[field] = struct[field][0], value


def _move(struct: thrift.Struct, shift: int, *fields: int) -> None:
    """An offset of zero means that there is none."""
    for field in fields:
        if field in struct and struct[field][1]:
            _set(struct, field, struct[field][1] + shift)
