"""Rows as word2vec binary: a token, a space, then little-endian float32.

The C tool ends each row with a line break and gensim does not. Here a break belongs to the start
of the next record, so both styles are read, and written back, alike.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np

from unslant.errors import UnslantError
from unslant.formats.layout import Chunk, Layout
from unslant.linalg import Floats

CHUNK_BYTES = 4 * 2**20
MAX_TOKEN_BYTES = 4096
_FLOAT = np.dtype("<f4")


def chunks(path: Path, content: IO[bytes], layout: Layout) -> Iterator[Chunk]:
    lead = content.read(len(layout.header))
    width = layout.dimensions * _FLOAT.itemsize
    row, rest = 1, b""
    while data := content.read(CHUNK_BYTES):
        data, start, records = rest + data, 0, []
        while (space := data.find(b" ", start, start + MAX_TOKEN_BYTES)) >= 0:
            stop = space + 1 + width
            if stop > len(data):
                break
            records.append(data[start:stop])
            start = stop
        yield Chunk(lead, records, row)
        lead, row, rest = b"", row + len(records), data[start:]
        if space < 0 and len(rest) >= MAX_TOKEN_BYTES:
            raise UnslantError(
                f"{path}, row {row:,}: the token is over the limit of {MAX_TOKEN_BYTES:,} bytes. "
                "The file is damaged or is not word2vec binary; get it again."
            )
    if rest.strip(b"\r\n"):
        raise UnslantError(
            f"{path} ends inside row {row:,} of the {layout.promised_rows:,} that its header "
            f"gives, with {len(rest.partition(b' ')[2]):,} of the vector's {width:,} bytes. "
            "It was cut short or the header is wrong; get it again."
        )
    yield Chunk(rest, [], row)


def parse(path: Path, chunk: Chunk, layout: Layout) -> tuple[list[bytes], Floats]:
    width = layout.dimensions * _FLOAT.itemsize
    tokens = [record[: -width - 1].lstrip(b"\n") for record in chunk.records]
    numbers = b"".join([record[-width:] for record in chunk.records])
    return tokens, np.frombuffer(numbers, _FLOAT).reshape(len(tokens), layout.dimensions)


def rewrite(records: list[bytes], rows: Floats, layout: Layout) -> list[bytes]:
    width = layout.dimensions * _FLOAT.itemsize
    stored = rows.astype(_FLOAT, copy=False)
    return [record[:-width] + row.tobytes() for record, row in zip(records, stored, strict=True)]


def place(path: Path, chunk: Chunk, index: int) -> str:
    return f"{path}, row {chunk.position + index:,}"


def encode(tokens: Sequence[str], rows: Floats) -> bytes:
    """New records, in gensim's style."""
    records = []
    for token, row in zip(tokens, rows.astype(_FLOAT, copy=False), strict=True):
        if " " in token or "\n" in token:
            raise UnslantError(
                f"word2vec binary cannot hold the token {token!r}. "
                "Replace its spaces and line breaks, usually with `_`."
            )
        records.append(token.encode("utf-8", "surrogateescape") + b" " + row.tobytes())
    return b"".join(records)
