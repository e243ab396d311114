"""Tables with named columns, as spreadsheets save them and may safely open them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.files import write_text
from unslant.core.progress import note
from unslant.core.text import counted
from unslant.inputs.columns import Wanted, heading_key, split_columns
from unslant.inputs.decoding import (
    MAX_SHEET_BYTES,
    open_user_text,
    read_json,
    read_user_text,
    whole_characters,
)
from unslant.inputs.delimited import Row, is_missing, width
from unslant.inputs.table import Table, kind_of, read_table

SIDES = {
    **dict.fromkeys(("1", "+1", "1.0", "true", "t", "yes", "y", "positive", "pos"), True),
    **dict.fromkeys(("0", "-1", "0.0", "-1.0", "false", "f", "no", "n", "negative", "neg"), False),
}
"""The usual ways to write a binary label."""

Cell = str | float | None

# A text that already starts with apostrophes gets one more, so reading can always remove one.
FORMULA = re.compile(r"['\s]*[=+\-@]")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_POINTED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_HUNDREDS = re.compile(r"[+-]?[1-9]\d\d")


@dataclass(frozen=True)
class Sheet:
    path: Path | str
    """The file, or the name of the argument that gave the table."""
    lines: list[int]
    columns: dict[str, list[str]]
    unit: str = "line"
    other_headings: Sequence[str] = ()

    def error(self, row: int, problem: str) -> UnslantError:
        return UnslantError(f"{self.path}, {self.unit} {self.lines[row]}: {problem}")

    def filled(self, column: str) -> list[str]:
        cells = self.columns[column]
        if "" in cells:
            raise self.error(cells.index(""), f"{column!r} is empty. Fill it in or delete the row.")
        return cells

    def optional(self, column: str) -> list[str]:
        """The cells of a column that may be absent or have gaps, which R writes as NA."""
        cells = self.columns.get(column) or [""] * len(self.lines)
        return ["" if is_missing(cell) else cell for cell in cells]

    def numbers(self, column: str) -> dict[int, float]:
        """The number in each row that has one. Decimal commas and percentages are read."""
        cells = {row: cell for row, cell in enumerate(self.columns[column]) if cell}
        commas = [row for row, cell in cells.items() if "," in cell]
        points = [row for row, cell in cells.items() if "." in cell]
        if commas and (points or all(_THOUSANDS.fullmatch(cells[row]) for row in commas)):
            raise self.error(
                commas[0],
                f"the comma in {cells[commas[0]]!r} may mark decimals or thousands. "
                f"Write every {column!r} with a decimal point and no thousands separator.",
            )
        # In a text file, 1.200 beside 950 is probably twelve hundred.
        are_grouped = points and all(_POINTED_THOUSANDS.fullmatch(cells[n]) for n in points)
        if are_grouped and self.unit == "line" and any(map(_HUNDREDS.fullmatch, cells.values())):
            raise self.error(
                points[0],
                f"the point in {cells[points[0]]!r} may mark decimals or thousands. "
                f"Write every {column!r} with the same decimals and no thousands separator.",
            )
        return {row: self._number(row, cell, column) for row, cell in cells.items()}

    def sides(self, column: str, remedy: str) -> list[bool]:
        cells = self.filled(column)
        for row, cell in enumerate(cells):
            if cell.casefold() not in SIDES:
                raise self.error(row, f"the {column!r} {cell!r} is neither yes nor no. {remedy}")
        if neutral := neutral_label(cells):
            problem = f"{column!r} has both 0 and -1, so 0 may mean neutral. {remedy}"
            raise self.error(cells.index(neutral), problem)
        return [SIDES[cell.casefold()] for cell in cells]

    def _number(self, row: int, cell: str, column: str) -> float:
        plain = cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")
        try:
            value = float(plain.removesuffix("%"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(row, f"the {column!r} {cell!r} is not a number. Correct it.")
        return value / 100 if plain.endswith("%") else value


def neutral_label(labels: Iterable[str]) -> str | None:
    """The label 0, if there is also a -1. It may then mean neutral, and not no."""
    distinct = set(labels)
    return min(distinct & {"0", "0.0"}, default=None) if distinct & {"-1", "-1.0"} else None


def read_sheet(
    path: Path, *columns: str, limit: int = MAX_SHEET_BYTES, may_be_empty: bool = False, **more: Any
) -> Sheet:
    """The named columns of a file or of `FILE:COLUMN=HEADING`. `more` goes to `Wanted`."""
    file, named = split_columns(path)
    wanted = Wanted(columns, **more).choosing(file, named)
    return sheet_of(read_table(file, wanted, limit), wanted, may_be_empty=may_be_empty)


def sheet_of(table: Table, wanted: Wanted, *, may_be_empty: bool = False) -> Sheet:
    places, keys = wanted.places(table.name, table.header), list(map(heading_key, table.header))
    others = [key for place, key in enumerate(keys) if place not in places.values()]
    sheet = Sheet(table.name, [], {column: [] for column in places}, table.unit, others)
    for row in table.rows:
        is_uneven = len(row.cells) != len(keys) and width(row.cells) != width(keys)
        if table.is_header_assumed and is_uneven:
            problem = f"the first line has {width(keys)} fields, and this has {width(row.cells)}."
            raise table.error(row, f"{problem} Write every line in the same way.")
        if any(row.cells[len(keys) :]):
            raise table.error(
                row,
                "more cells than the header has. Put double quotes around a cell that holds the "
                "separator or a quote, and double the quotes inside it.",
            )
        if table.is_header_assumed or _holds_data(row, keys):
            sheet.lines.append(row.line)
            for column, place in places.items():
                cell = row.cell(place)
                sheet.columns[column].append(cell if table.is_header_assumed else _unescaped(cell))
    if not sheet.lines and not may_be_empty:
        problem = "has no rows under its header" if isinstance(table.name, Path) else "is empty"
        raise UnslantError(f"{table.name} {problem}. Check that it is the right table.")
    return sheet


def _holds_data(row: Row, keys: list[str]) -> bool:
    """Files that were joined repeat their header, and a table pasted from a chat ends in ```."""
    is_header = len(row.cells) == len(keys) and all(
        len(cell) <= 2 * len(key) and heading_key(cell) == key
        for cell, key in zip(row.cells, keys, strict=True)
    )
    return not is_header and row.cells != ["```"]


def read_lines(path: Path, column: str) -> list[str]:
    """One column of a table, a .json file's list, or the lines of a text file."""
    file, named = split_columns(path)
    kind = kind_of(file)
    if file.suffix.lower() == ".rtf":
        raise UnslantError(f"Cannot read {path}. Save it as plain text, one {column} on each line.")
    if kind == "JSON" and not named and "{" not in read_user_text(file).lstrip("[ \t\n")[:1]:
        lines = list(map(whole_characters, read_json(file, list[str], f'["{column}", ...]')))
    elif named or kind != "text":
        lines = read_sheet(path, column).columns[column]
    else:
        lines = list(open_user_text(file, MAX_SHEET_BYTES))
    if filled := [line.strip() for line in lines if line.strip()]:
        note(f"Read {path}: {counted(len(filled), column)}.")
        return filled
    raise UnslantError(f"{path} is empty. Put one {column} on each line.")


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    # Without the byte order mark, Excel reads José as JosÃ©.
    write_text(path, "\ufeff" + as_csv([header, *rows]))


def as_csv(rows: Iterable[Sequence[Cell]]) -> str:
    """An apostrophe goes before any text that a spreadsheet would run as a formula."""
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return buffer.getvalue()


def _unescaped(cell: str) -> str:
    return cell[1:].strip() if cell[:1] == "'" and FORMULA.match(cell) else cell
