"""word2vec binary: a header, then for each row a token, a space and little-endian float32.

The C tool ends each row with a line break and gensim does not. Here a break belongs to the start
of the next record, so both styles are read, and written back, alike.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices
from unslant.vectors.formats import records
from unslant.vectors.formats.format import (
    FLOAT,
    IN_MEMORY_BYTES,
    Format,
    RowStore,
    StoredEmbedding,
    cannot_hold,
    decoded,
    vectors_at,
)
from unslant.vectors.formats.layout import Layout, is_binary, recognise
from unslant.vectors.formats.origin import MAX_TOKEN_BYTES, START_BYTES, Origin

CHUNK_BYTES = 4 * 2**20
_ABSURD, _MINUTE = 1e6, 1e-12
"""Real vectors hold zeros and numbers between these sizes. Stray bytes seldom read as such."""
_NUMBERS_LOOKED_AT = 8
_ROWS_LOOKED_AT = 50
_FEWEST_NUMBERS = 10
_TEXT = re.compile(rb"[^\0-\x1f]{0,200} ")
_OTHER_TYPES = {"<f8": "64-bit floats", "<f2": "16-bit floats", ">f4": "big-endian floats"}


@dataclass
class _Chunk:
    origin: Origin
    dimensions: int
    data: bytearray
    size: int
    """How much of `data` is whole records."""
    names: list[bytes]
    """Each token, with the space after it."""
    starts: Indices
    """Where in `data` each vector starts."""
    offsets: Indices | None
    first_row: int

    def __len__(self) -> int:
        return len(self.names)

    def parse(self) -> tuple[list[str], Floats]:
        # No name holds a space but the one that ends it, so all can be decoded at once.
        text = decoded([b"".join(self.names)])[0]
        tokens = text.split(" ")[:-1]
        if "\n" in text:
            tokens = [token.lstrip("\n") for token in tokens]
        return tokens, self.stored_rows()

    def stored_rows(self) -> Floats:
        return vectors_at(self.data, self.starts, self.dimensions)

    def place(self, index: int) -> str:
        return f"{self.origin}, row {self.first_row + index:,}"

    def holds(self, tokens: list[bytes]) -> bool:
        return tokens == [name[:-1].lstrip(b"\n") for name in self.names]

    def edited(self, tokens: Sequence[str], moved: Indices, rows: Floats) -> bytearray:
        width = self.dimensions * FLOAT.itemsize
        size = self.size if len(tokens) == len(self) else self.starts[len(tokens) - 1] + width
        del self.data[size:]
        if len(moved):
            windows = sliding_window_view(np.frombuffer(self.data, np.uint8), width, writeable=True)
            windows[self.starts[moved]] = np.ascontiguousarray(rows, FLOAT).view(np.uint8)
        return self.data


def _chunks(origin: Origin, content: IO[bytes], layout: Layout) -> Iterator[_Chunk]:
    width = layout.dimensions * FLOAT.itemsize
    # The second branch swallows whatever is not a whole record, and yields one empty name.
    record = re.compile(rb"([^ ]{0,%d}+ ).{%d}|.+" % (MAX_TOKEN_BYTES + 1, width), re.DOTALL)
    row, offset, rest = 1, len(layout.header), bytearray()
    while len(data := _read_after(rest, content)) > len(rest):
        names = list(filter(None, record.findall(data)))
        ends = np.cumsum(np.fromiter(map(len, names), np.intp, len(names)) + width)
        starts, size = ends - width, int(ends[-1]) if names else 0
        rest = data[size:]
        yield _Chunk(origin, layout.dimensions, data, size, names, starts, starts + offset, row)
        row, offset = row + len(names), offset + size
        if len(rest) > MAX_TOKEN_BYTES + 2 + width:
            raise UnslantError(
                f"{origin}, row {row:,}: the token is over the limit of {MAX_TOKEN_BYTES:,} bytes. "
                "The file is damaged or is not word2vec binary; get it again."
            )
    if rest.strip(b"\r\n"):
        raise UnslantError(
            f"{origin} ends inside row {row:,} of the {layout.promised_rows:,} that its header "
            f"gives, with {len(rest.partition(b' ')[2]):,} of the vector's {width:,} bytes. "
            "It was cut short or the header is wrong; get it again."
        )
    yield _Chunk(origin, layout.dimensions, rest, len(rest), [], np.empty(0, np.intp), None, row)


def _read_after(rest: bytearray, content: IO[bytes]) -> bytearray:
    """Read straight into place, since joining the two would copy the whole file once more."""
    data = bytearray(len(rest) + CHUNK_BYTES)
    data[: len(rest)] = rest
    count = cast(BufferedIOBase, content).readinto(memoryview(data)[len(rest) :])
    del data[len(rest) + count :]
    return data


def _checked_chunks(origin: Origin, content: IO[bytes], layout: Layout) -> Iterator[_Chunk]:
    for chunk in _chunks(origin, content, layout):
        _refuse_phrases(chunk)
        yield chunk


def _read(origin: Origin) -> StoredEmbedding:
    layout = recognise(origin)
    in_place = not origin.compression and origin.path.stat().st_size > IN_MEMORY_BYTES
    store = RowStore(origin, layout.dimensions, origin.path if in_place else None)
    try:
        tokens = records.read(_checked_chunks, origin, layout, store)
    except UnslantError:
        _refuse_other_numbers(origin, layout)
        raise
    if store.lengths.max(initial=0) > _ABSURD:
        _refuse_other_numbers(origin, layout)
    after = origin.start.find(b" ", len(layout.header)) + 1 + layout.dimensions * FLOAT.itemsize
    style = C_STYLE if origin.start[after : after + 1] == b"\n" else BINARY
    return StoredEmbedding(origin, style, tokens, store)


def _copy(original: StoredEmbedding, changed: Embedding, path: Path) -> int:
    row_end = b"\n" if original.format is C_STYLE else b""
    return records.copy(_chunks, original, changed, path, after_cut=row_end)


def _write(embedding: Embedding, path: Path, row_end: bytes = b"") -> None:
    def encode(tokens: list[bytes], rows: Floats) -> bytes:
        for token in tokens:
            if b" " in token or b"\n" in token or len(token) > MAX_TOKEN_BYTES:
                raise cannot_hold(
                    BINARY.title,
                    decoded([token])[0],
                    f"It takes no space or line break and at most {MAX_TOKEN_BYTES:,} bytes; "
                    "write text or npy.",
                )
        pairs = zip(tokens, rows.astype(FLOAT, copy=False), strict=True)
        return b"".join([token + b" " + row.tobytes() + row_end for token, row in pairs])

    records.write(embedding, path, encode)


def _believable(numbers: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        sizes = np.abs(numbers.astype(np.float64))
        return np.asarray((sizes == 0) | ((sizes > _MINUTE) & (sizes < _ABSURD)))


def _refuse_phrases(chunk: _Chunk) -> None:
    """gensim writes keys with spaces, and the later words would be read as the first numbers."""
    data, starts, dimensions = chunk.data, chunk.starts, chunk.dimensions
    first = vectors_at(data, starts, min(dimensions, _NUMBERS_LOOKED_AT))
    for index in np.flatnonzero(~_believable(first).all(axis=1)).tolist():
        start = int(starts[index])
        text = _TEXT.match(data, start)
        for space in re.finditer(b" ", text[0] if text else b""):
            rest, after = data[start : start + space.start()], start + space.end()
            count = min(dimensions, (len(data) - after) // FLOAT.itemsize)
            numbers = np.frombuffer(data, FLOAT, count, after)
            is_text = rest.decode(errors="surrogateescape").isprintable()
            if rest and is_text and count > 1 and _believable(numbers).all():
                token = (chunk.names[index].lstrip(b"\n") + rest).decode(errors="replace")
                raise UnslantError(
                    f"{chunk.place(index)}: the token {token!r} holds a space, which word2vec "
                    "binary cannot store. Save the vectors as text, or with _ for each space."
                )


def _refuse_other_numbers(origin: Origin, layout: Layout) -> None:
    """Name the type of number under which the first rows make sense, if there is one."""
    for kind, title in _OTHER_TYPES.items():
        width = layout.dimensions * np.dtype(kind).itemsize
        record = re.compile(rb"\n?([^ \0-\x1f]{1,200}) (.{%d})" % width, re.DOTALL)
        at, rows = len(layout.header), list[bytes]()
        while len(rows) < _ROWS_LOOKED_AT and (row := record.match(origin.start, at)):
            at = row.end()
            rows.append(row[2])
        is_whole = len(rows) == layout.promised_rows and not origin.start[at:].strip()
        goes_on = len(rows) == _ROWS_LOOKED_AT or at + width + 200 > START_BYTES
        numbers = np.frombuffer(b"".join(rows), kind)
        is_varied = len(set(numbers.tolist())) >= _FEWEST_NUMBERS or kind != ">f4"
        if (is_whole or goes_on) and is_varied and _believable(numbers).all():
            raise UnslantError(
                f"{origin} is laid out as word2vec binary, but holds {title}, and the format has "
                "little-endian 32-bit ones. Save the vectors as float32, or as text."
            )


BINARY = Format(
    "word2vec-binary",
    "word2vec binary",
    ".bin",
    _read,
    claims=lambda origin: origin.path.is_file() and is_binary(origin),
    write=_write,
    copy=_copy,
    check=partial(records.check, _chunks),
    covers=("word2vec-binary-c",),
    copy_can_cut=True,
)
C_STYLE = replace(
    BINARY,
    name="word2vec-binary-c",
    title="word2vec binary, C style",
    write=partial(_write, row_end=b"\n"),
    covers=(),
)
