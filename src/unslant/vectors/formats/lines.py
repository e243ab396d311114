"""Whole lines of text in chunks: parsing their tokens and numbers, and editing them."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Self

import numpy as np
import polars as pl

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices
from unslant.vectors.formats.format import decoded, encoded
from unslant.vectors.formats.layout import EMPTY_ROW, Layout
from unslant.vectors.formats.misreading import check_tokens
from unslant.vectors.formats.origin import (
    BYTE_ORDER_MARK,
    MAX_EMPTY_LINES,
    MAX_LINE_BYTES,
    Origin,
    long_line,
)

CHUNK_BYTES = 4 * 2**20


@dataclass
class Lines:
    """A chunk of whole lines in the plain dialect. `lead + b"".join(lines)` gives its bytes."""

    origin: Origin
    layout: Layout
    lead: bytes
    lines: list[bytes]
    first_line: int
    offsets: Indices | None = None

    @staticmethod
    def is_empty(line: bytes) -> bool:
        return line.isspace()

    @classmethod
    def chunks(cls, origin: Origin, content: IO[bytes], layout: Layout) -> Iterator[Self]:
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
            if any(map(cls.is_empty, lines)):
                blank, lines = _with_empty_lines_attached(lines, cls.is_empty)
                lead, first = lead + blank, first + blank.count(b"\n")
            yield cls(origin, layout, lead, lines, first)

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, index: int) -> str:
        line = self.first_line + sum(line.count(b"\n") for line in self.lines[:index])
        return f"{self.origin}, line {line:,}"

    def stored_rows(self) -> None:
        return None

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

    def misfit(self, index: int, found: int) -> UnslantError:
        is_first = (index, self.first_line) == (0, 1)
        remedy = "Remove it if it is a title." if is_first else "Repair or remove the row."
        return UnslantError(
            f"{self.place(index)}: expected {self.layout.dimensions} numbers after the token but "
            f"found {found}. {remedy} If the file was cut short, get it again."
        )

    def numbers(self, rows: list[bytes]) -> Floats:
        """Each row must have as many fields as there are dimensions, with a space between."""
        dimensions = self.layout.dimensions
        # With the space as its line ending, polars reads one column, already in the rows' order.
        values = pl.read_csv(
            b" ".join([b"number", *rows, b""]),
            separator="\n",
            eol_char=" ",
            quote_char=None,
            schema={"number": pl.Float64},  # polars parses it faster than Float32.
            ignore_errors=True,
            encoding="utf8-lossy",
        )["number"]
        if values.null_count():
            index, field = divmod(int(values.is_null().arg_max() or 0), dimensions)
            culprit = rows[index].split(b" ")[field][:40]
            if self.layout.dialect.mark == b",":
                culprit = self.layout.dialect.plain(culprit)
            raise UnslantError(
                f"{self.place(index)}: expected {dimensions} numbers after the token, but "
                f"{culprit.decode(errors='replace')!r} stands where number {field + 1} should. "
                "Repair or remove the row."
            )
        matrix = values.cast(pl.Float32).to_numpy().reshape(len(rows), dimensions)
        self._refuse_heading(matrix)
        return matrix

    def _refuse_heading(self, rows: Floats) -> None:
        """pandas numbers a frame's columns, so its heading would be mistaken for a row."""
        layout = self.layout
        if layout.promised_rows or layout.dimensions < 4:
            return
        for index in np.flatnonzero(rows[:, -1] >= layout.dimensions - 1).tolist():
            first, columns = rows[index, 0], np.arange(layout.dimensions)
            counts_up = first in (0, 1) and np.array_equal(rows[index], first + columns)
            if counts_up and layout.digits.decimals != 0:
                raise UnslantError(
                    f"{self.place(index)} is a heading, and not the first line. "
                    "Remove it if two files were joined, or else the title above it."
                )


class TableLines(Lines):
    """Lines in any other dialect, as pandas, R, Excel and the TensorFlow projector save them."""

    @staticmethod
    def is_empty(line: bytes) -> bool:
        return bool(EMPTY_ROW.fullmatch(line))

    def parse(self) -> tuple[list[str], Floats]:
        cells, numbers = [], []
        for index, line in enumerate(self.lines):
            token, span = self._split(index)
            cells.append(token)
            numbers.append(self.layout.dialect.plain(line[span]))
        rows, tokens = self.numbers(numbers), decoded(cells)
        check_tokens(tokens, self.layout, self.place)
        return tokens, rows

    def edited(self, tokens: Sequence[str], moved: Indices, rows: Floats) -> bytes:
        lines = self.lines[: len(tokens)]
        written = self.layout.digits.lines(rows) if len(moved) else []
        for index, numbers in zip(moved.tolist(), written, strict=True):
            line, (_, span) = lines[index], self._split(index)
            styled = self.layout.dialect.styled(numbers)
            lines[index] = b"".join((line[: span.start], styled, line[span.stop :]))
        return b"".join([self.lead, *lines])

    def _split(self, index: int) -> tuple[bytes, slice]:
        dialect, row = self.layout.dialect, self.lines[index].partition(b"\n")[0].rstrip(b"\r")
        if parts := dialect.split(row, self.layout.dimensions):
            return parts
        if row.count(b'"') % 2 and dialect.separator not in row.rpartition(b'"')[2]:
            raise UnslantError(
                f"{self.place(index)}: a quote is not closed. If the token holds a line break, "
                "remove the row, or save the table as Parquet."
            )
        beside = dialect.left + dialect.right if dialect.between == dialect.separator else 0
        cells = row.rstrip(dialect.separator).count(dialect.separator) + 1
        raise self.misfit(index, max(cells - beside, 0))


def _with_empty_lines_attached(
    lines: list[bytes], is_empty: Callable[[bytes], object]
) -> tuple[bytes, list[bytes]]:
    """Attach empty lines to the row before them, so that they are written back."""
    starts = [index for index, line in enumerate(lines) if not is_empty(line)]
    bounds = zip([0, *starts], [*starts, len(lines)], strict=True)
    lead, *rows = (b"".join(lines[start:stop]) for start, stop in bounds)
    return lead, rows


def _spaces_in(lines: list[bytes]) -> list[int]:
    """Several times as fast as `bytes.count`: the spaces become bits, counted 64 at a time."""
    text = np.frombuffer(b"".join([*lines, bytes(64)]), np.uint8)
    bits = np.packbits(text[: len(text) // 64 * 64] == ord(" "), bitorder="little").view("<u8")
    word, bit = np.divmod(np.cumsum([len(line) for line in lines], dtype=np.uint64), 64)
    up_to_end = np.bitwise_count(bits).cumsum()[word] - np.bitwise_count(bits[word] >> bit)
    return list(np.diff(up_to_end.astype(np.intp), prepend=0).tolist())
