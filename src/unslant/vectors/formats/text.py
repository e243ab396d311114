"""Rows as text: word2vec text, GloVe, fastText `.vec` and Numberbatch.

A line ends only at 0x0A and fields split only at 0x20. The last fields are the vector, and all
that comes before them is the token.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.linalg import Floats, Indices
from unslant.core.progress import tell
from unslant.core.text import listed
from unslant.vectors.formats import records
from unslant.vectors.formats.digits import Digits
from unslant.vectors.formats.format import Format, StoredEmbedding, cannot_hold, decoded, encoded
from unslant.vectors.formats.layout import Layout, recognise
from unslant.vectors.formats.lines import Lines
from unslant.vectors.formats.misreading import check_tokens
from unslant.vectors.formats.origin import Origin
from unslant.vectors.formats.quoting import are_quoted
from unslant.vectors.formats.row_store import RowStore
from unslant.vectors.formats.table import read_table

CHUNK_BYTES = 4 * 2**20


class _Chunk(Lines):
    def parse(self) -> tuple[list[str], Floats]:
        dimensions = self.layout.dimensions
        tokens, numbers = [], []
        bodies = [line.rstrip() for line in self.lines]
        for index, (body, spaces) in enumerate(zip(bodies, _spaces_in(bodies), strict=True)):
            if spaces < dimensions:
                raise self.misfit(index, spaces)
            end = body.index(b" ")
            for _ in range(spaces - dimensions):
                end = body.index(b" ", end + 1)
            tokens.append(body[:end])
            numbers.append(body[end + 1 :])
        rows, words = self.numbers(numbers), decoded(tokens)
        check_tokens(words, self.layout, self.place)
        return words, rows

    def holds(self, tokens: list[bytes]) -> bool:
        pairs = zip(self.lines, tokens, strict=True)
        return all(line.startswith(token + b" ") for line, token in pairs)

    def edited(self, tokens: Sequence[str], moved: Indices, rows: Floats) -> bytes:
        lines = self.lines[: len(tokens)]
        if len(moved):
            written, names = self.layout.digits.lines(rows), encoded(tokens)
            for index, numbers in zip(moved.tolist(), written, strict=True):
                ending = lines[index][len(lines[index].rstrip()) :]
                lines[index] = b"".join((names[index], b" ", numbers, ending))
        return b"".join([self.lead, *lines])


def _spaces_in(lines: list[bytes]) -> list[int]:
    """Several times as fast as `bytes.count`: the spaces become bits, counted 64 at a time."""
    text = np.frombuffer(b"".join([*lines, bytes(64)]), np.uint8)
    bits = np.packbits(text[: len(text) // 64 * 64] == ord(" "), bitorder="little").view("<u8")
    word, bit = np.divmod(np.cumsum([len(line) for line in lines], dtype=np.uint64), 64)
    up_to_end = np.bitwise_count(bits).cumsum()[word] - np.bitwise_count(bits[word] >> bit)
    return list(np.diff(up_to_end.astype(np.intp), prepend=0).tolist())


def _chunks(origin: Origin, content: IO[bytes], layout: Layout) -> Iterator[_Chunk]:
    return _Chunk.chunks(origin, content, layout, CHUNK_BYTES)


def _read(origin: Origin) -> StoredEmbedding:
    layout = recognise(origin)
    store = RowStore(layout.dimensions)
    tokens = records.read(_chunks, origin, layout, store)
    # Only all the tokens together can show that the quotes are a table's, and not their own.
    if are_quoted(tokens, " ") and (not layout.header or tokens[0].startswith('"')):
        return read_table(origin)
    if not layout.header:
        kind = GLOVE
    elif origin.suffix == VEC.suffix:
        kind = VEC
    else:
        kind = NUMBERBATCH if "numberbatch" in origin.name.lower() else TEXT
    return StoredEmbedding(origin, kind, tokens, store)


def _copy(original: StoredEmbedding, changed: Embedding, path: Path) -> int:
    return records.copy(_chunks, original, changed, path)


def _write(
    embedding: Embedding,
    path: Path,
    *,
    header: bool = True,
    row_end: bytes = b"\n",
    decimals: int | None = None,
) -> None:
    def encode(tokens: list[bytes], rows: Floats) -> bytes:
        pairs = zip(tokens, Digits(decimals).lines(rows), strict=True)
        return b"".join([part for token, line in pairs for part in (token, b" ", line, row_end)])

    if broken := next((token for token in embedding.tokens if "\n" in token), None):
        raise cannot_hold("A text file", broken, "It takes no line break; write npy.")
    records.write(embedding, path, encode, header=None if header else b"")
    if spaced := [token for token in embedding.tokens if " " in token]:
        tell(f"gensim will not read {path.name}, as some tokens hold spaces: {listed(spaced, 3)}.")


_WITH_HEADER = ("word2vec-text", "fasttext-vec", "numberbatch")
TEXT = Format(
    "word2vec-text",
    "word2vec text",
    ".txt",
    _read,
    claims=lambda origin: origin.path.is_file(),
    write=_write,
    copy=_copy,
    check=partial(records.check, _chunks),
    check_copy=partial(records.check, _chunks, only_start=True),
    covers=_WITH_HEADER,
    copy_can_cut=True,
)
GLOVE = replace(
    TEXT, name="glove", title="GloVe text", write=partial(_write, header=False), covers=()
)
VEC = replace(
    TEXT,
    name="fasttext-vec",
    title="fastText .vec",
    suffix=".vec",
    write=partial(_write, row_end=b" \n"),
)
NUMBERBATCH = replace(
    TEXT, name="numberbatch", title="Numberbatch text", write=partial(_write, decimals=4)
)
