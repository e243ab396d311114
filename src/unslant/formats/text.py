"""Rows as text: word2vec text, GloVe and fastText `.vec`.

A line ends only at 0x0A and fields split only at 0x20. The last fields are the vector, and all
that comes before them is the token.
"""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

from unslant.errors import UnslantError
from unslant.formats.layout import BYTE_ORDER_MARK, MAX_LINE_BYTES, Chunk, Layout
from unslant.linalg import Floats, lengths

CHUNK_BYTES = 8 * 2**20
_ROUNDING = 2e-4
"""The last decimal written is worth at most this share of the row's length."""


def chunks(path: Path, content: IO[bytes], layout: Layout) -> Iterator[Chunk]:
    lead = content.read(len(layout.header))
    line = 1 + lead.count(b"\n")
    while data := content.read(CHUNK_BYTES):
        if line == 1 and data.startswith(BYTE_ORDER_MARK):
            lead, data = BYTE_ORDER_MARK, data.removeprefix(BYTE_ORDER_MARK)
        lines = io.BytesIO(data + content.readline(MAX_LINE_BYTES)).readlines()
        records: list[bytes] = []
        first = line
        for record in lines:
            if len(record) >= MAX_LINE_BYTES:
                raise UnslantError(
                    f"{path}, line {line:,} is over the limit of {MAX_LINE_BYTES:,} bytes. "
                    "Check that each row ends with a line break."
                )
            line += 1
            # Empty lines ride along with their neighbours, so that they are written back.
            if not record.isspace():
                records.append(record)
            elif records:
                records[-1] += record
            else:
                lead += record
                first = line
        yield Chunk(lead, records, first)
        lead = b""


def parse(path: Path, chunk: Chunk, layout: Layout) -> tuple[list[bytes], Floats]:
    tokens, numbers = [], []
    for index, record in enumerate(chunk.records):
        body = record.rstrip()
        spaces = body.count(b" ")
        if spaces < layout.dimensions:
            raise UnslantError(
                f"{place(path, chunk, index)}: expected {layout.dimensions} numbers after the "
                f"token but found {spaces}. Repair or remove the row, or get the file again."
            )
        end = _token_end(body, spaces - layout.dimensions)
        tokens.append(body[:end])
        numbers.append(body[end + 1 :])
    # One number to a line makes a single column, which is already in the order of the rows.
    column = b"\n".join(numbers).replace(b" ", b"\n")
    values = pl.read_csv(
        b"number\n" + column,
        separator=" ",
        quote_char=None,
        schema={"number": pl.Float32},
        ignore_errors=True,
        encoding="utf8-lossy",
    )["number"]
    if values.null_count():
        index, field = divmod(int(values.is_null().arg_max() or 0), layout.dimensions)
        found = numbers[index].split(b" ")[field][:40].decode(errors="replace")
        raise UnslantError(
            f"{place(path, chunk, index)}: expected {layout.dimensions} numbers after the token, "
            f"but {found!r} stands where number {field + 1} should. Repair or remove the row."
        )
    return tokens, values.to_numpy().reshape(len(tokens), layout.dimensions)


def rewrite(records: list[bytes], rows: Floats, layout: Layout) -> list[bytes]:
    """The same tokens and line endings around new numbers."""
    rewritten = []
    for record, numbers in zip(records, _formatted(rows, layout.decimals), strict=True):
        body = record.rstrip()
        end = _token_end(body, body.count(b" ") - layout.dimensions)
        rewritten.append(body[: end + 1] + numbers + record[len(body) :])
    return rewritten


def place(path: Path, chunk: Chunk, index: int) -> str:
    line = chunk.position + sum(record.count(b"\n") for record in chunk.records[:index])
    return f"{path}, line {line:,}"


def _token_end(body: bytes, spaces_in_token: int) -> int:
    end = body.index(b" ")
    for _ in range(spaces_in_token):
        end = body.index(b" ", end + 1)
    return end


def _formatted(rows: Floats, decimals: int | None) -> list[bytes]:
    """Rows in the file's count of decimals, or with more where rounding would bring bias back."""
    if decimals is None:
        return _lines(rows, None)
    length = lengths(rows)[:, 0]
    needed = np.ceil(-np.log10(_ROUNDING * np.where(length > 0, length, 1.0)))
    precisions = np.maximum(decimals, needed).astype(int)
    lines = [b""] * len(rows)
    for precision in np.unique(precisions):
        chosen = np.flatnonzero(precisions == precision)
        for index, line in zip(chosen, _lines(rows[chosen], int(precision)), strict=True):
            lines[index] = line
    return lines


def _lines(rows: Floats, decimals: int | None) -> list[bytes]:
    buffer = io.BytesIO()
    pl.from_numpy(rows, orient="row").write_csv(
        buffer, include_header=False, separator=" ", float_precision=decimals
    )
    return buffer.getvalue().splitlines()
