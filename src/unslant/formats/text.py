"""Rows as text: word2vec text, GloVe, fastText `.vec` and Numberbatch.

A line ends only at 0x0A and fields split only at 0x20. The last fields are the vector, and all
that comes before them is the token.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

import polars as pl

from unslant.embedding import Embedding
from unslant.errors import UnslantError
from unslant.formats import records
from unslant.formats.digits import Digits
from unslant.formats.format import Format, StoredEmbedding, cannot_hold, decoded, tell
from unslant.formats.layout import BYTE_ORDER_MARK, Layout, recognise
from unslant.formats.limits import MAX_EMPTY_LINES, MAX_LINE_BYTES, long_line
from unslant.formats.origin import Origin
from unslant.formats.row_store import RowStore
from unslant.linalg import Floats, Indices
from unslant.text import listed

CHUNK_BYTES = 4 * 2**20


@dataclass
class _Chunk:
    """`lead + b"".join(lines)` gives its bytes back."""

    origin: Origin
    layout: Layout
    lead: bytes
    lines: list[bytes]
    first_line: int
    offsets: Indices | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def parse(self) -> tuple[list[str], Floats]:
        dimensions = self.layout.dimensions
        tokens, numbers = [], []
        for index, line in enumerate(self.lines):
            body = line.rstrip()
            spaces = body.count(b" ")
            if spaces < dimensions:
                raise UnslantError(
                    f"{self.place(index)}: expected {dimensions} numbers after the token but "
                    f"found {spaces}. Repair or remove the row, or get the file again."
                )
            end = body.index(b" ")
            for _ in range(spaces - dimensions):
                end = body.index(b" ", end + 1)
            tokens.append(body[:end])
            numbers.append(body[end + 1 :])
        # With the space as its line ending, polars reads one column, already in the rows' order.
        values = pl.read_csv(
            b" ".join([b"number", *numbers, b""]),
            separator="\n",
            eol_char=" ",
            quote_char=None,
            schema={"number": pl.Float32},
            ignore_errors=True,
            encoding="utf8-lossy",
        )["number"]
        if values.null_count():
            index, field = divmod(int(values.is_null().arg_max() or 0), dimensions)
            culprit = numbers[index].split(b" ")[field][:40].decode(errors="replace")
            raise UnslantError(
                f"{self.place(index)}: expected {dimensions} numbers after the token, but "
                f"{culprit!r} stands where number {field + 1} should. Repair or remove the row."
            )
        return decoded(tokens), values.to_numpy().reshape(len(tokens), dimensions)

    def place(self, index: int) -> str:
        line = self.first_line + sum(line.count(b"\n") for line in self.lines[:index])
        return f"{self.origin}, line {line:,}"

    def holds(self, tokens: list[bytes]) -> bool:
        pairs = zip(self.lines, tokens, strict=True)
        return all(line.startswith(token + b" ") for line, token in pairs)

    def edited(self, tokens: list[bytes], moved: Indices, rows: Floats) -> bytes:
        lines = self.lines[: len(tokens)]
        if len(moved):
            written = self.layout.digits.lines(rows)
            for index, numbers in zip(moved.tolist(), written, strict=True):
                ending = lines[index][len(lines[index].rstrip()) :]
                lines[index] = b"".join((tokens[index], b" ", numbers, ending))
        return b"".join([self.lead, *lines])


def _chunks(origin: Origin, content: IO[bytes], layout: Layout) -> Iterator[_Chunk]:
    number = 1 + layout.header.count(b"\n")
    while data := content.read(CHUNK_BYTES):
        lead = BYTE_ORDER_MARK if number == 1 and data.startswith(BYTE_ORDER_MARK) else b""
        if len(data) >= MAX_LINE_BYTES and b"\n" * MAX_EMPTY_LINES in data:
            raise UnslantError(
                f"{origin} has over {MAX_EMPTY_LINES:,} empty lines in a row after line "
                f"{number:,}. It is damaged; get it again."
            )
        lines = io.BytesIO(data[len(lead) :]).readlines() or [b""]
        if not data.endswith(b"\n"):
            lines[-1] += content.readline(MAX_LINE_BYTES)
        if max(map(len, lines)) >= MAX_LINE_BYTES:
            longest = max(range(len(lines)), key=lambda index: len(lines[index]))
            raise long_line(str(origin), number + longest)
        first, number = number, number + len(lines)
        if any(map(bytes.isspace, lines)):
            blank, lines = _with_empty_lines_attached(lines)
            lead, first = lead + blank, first + blank.count(b"\n")
        yield _Chunk(origin, layout, lead, lines, first)


def _with_empty_lines_attached(lines: list[bytes]) -> tuple[bytes, list[bytes]]:
    """Empty lines ride along with the row before them, so that they are written back."""
    starts = [index for index, line in enumerate(lines) if not line.isspace()]
    bounds = zip([0, *starts], [*starts, len(lines)], strict=True)
    lead, *rows = (b"".join(lines[start:stop]) for start, stop in bounds)
    return lead, rows


def _read(origin: Origin) -> StoredEmbedding:
    layout = recognise(origin)
    store = RowStore(layout.dimensions)
    tokens = records.read(_chunks, origin, layout, store)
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
    records.write(embedding, path, encode, header=header)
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
