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
from unslant.vectors.formats.binary_faults import ABSURD, refuse_other_numbers, refuse_phrases
from unslant.vectors.formats.format import Format, StoredEmbedding, cannot_hold, decoded
from unslant.vectors.formats.layout import Layout, is_binary, recognise
from unslant.vectors.formats.limits import MAX_TOKEN_BYTES
from unslant.vectors.formats.origin import Origin
from unslant.vectors.formats.row_store import FLOAT, IN_MEMORY_BYTES, RowStore, vectors_at

CHUNK_BYTES = 4 * 2**20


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


def _watched_chunks(origin: Origin, content: IO[bytes], layout: Layout) -> Iterator[_Chunk]:
    for chunk in _chunks(origin, content, layout):
        refuse_phrases(chunk.data, chunk.starts, chunk.names, layout.dimensions, chunk.place)
        yield chunk


def _read(origin: Origin) -> StoredEmbedding:
    layout = recognise(origin)
    in_place = not origin.compression and origin.path.stat().st_size > IN_MEMORY_BYTES
    store = RowStore(layout.dimensions, origin.path if in_place else None)
    try:
        tokens = records.read(_watched_chunks, origin, layout, store)
    except UnslantError:
        refuse_other_numbers(origin, layout)
        raise
    if store.lengths.max(initial=0) > ABSURD:
        refuse_other_numbers(origin, layout)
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


BINARY = Format(
    "word2vec-binary",
    "word2vec binary",
    ".bin",
    _read,
    claims=lambda origin: origin.path.is_file() and is_binary(origin),
    write=_write,
    copy=_copy,
    check=partial(records.check, _chunks),
    check_copy=partial(records.check, _chunks, only_start=True),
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
