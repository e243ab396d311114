"""Whole lines of text in chunks, and the numbers on them."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Self

import numpy as np
import polars as pl

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices
from unslant.vectors.formats.layout import Layout
from unslant.vectors.formats.limits import MAX_EMPTY_LINES, MAX_LINE_BYTES, long_line
from unslant.vectors.formats.origin import BYTE_ORDER_MARK, Origin


@dataclass
class Lines:
    """`lead + b"".join(lines)` gives its bytes back."""

    origin: Origin
    layout: Layout
    lead: bytes
    lines: list[bytes]
    first_line: int
    offsets: Indices | None = None

    @classmethod
    def chunks(
        cls,
        origin: Origin,
        content: IO[bytes],
        layout: Layout,
        size: int,
        is_empty: Callable[[bytes], object] = bytes.isspace,
    ) -> Iterator[Self]:
        number = 1 + layout.header.count(b"\n")
        while data := content.read(size):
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
            if any(map(is_empty, lines)):
                blank, lines = _with_empty_lines_attached(lines, is_empty)
                lead, first = lead + blank, first + blank.count(b"\n")
            yield cls(origin, layout, lead, lines, first)

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, index: int) -> str:
        line = self.first_line + sum(line.count(b"\n") for line in self.lines[:index])
        return f"{self.origin}, line {line:,}"

    def stored_rows(self) -> None:
        return None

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
        """pandas numbers a frame's columns, so its heading would pass for a row."""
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


def _with_empty_lines_attached(
    lines: list[bytes], is_empty: Callable[[bytes], object]
) -> tuple[bytes, list[bytes]]:
    """Empty lines ride along with the row before them, so that they are written back."""
    starts = [index for index, line in enumerate(lines) if not is_empty(line)]
    bounds = zip([0, *starts], [*starts, len(lines)], strict=True)
    lead, *rows = (b"".join(lines[start:stop]) for start, stop in bounds)
    return lead, rows
