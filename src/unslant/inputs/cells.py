"""Finding the header of a list, and the words below it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from unslant.inputs.delimited import Missing, Row
from unslant.inputs.table import Table

_NUMBER = re.compile(r"[+\-\N{MINUS SIGN}]?(\d++[.,]?\d*+|[.,]\d++)(e[+-]?\d++)?%?", re.IGNORECASE)
_TITLE_ROWS = 3
_FEWEST_LABELS = 4


def under_header(
    table: Table, is_header: Callable[[list[str]], bool], *, after_any_title: bool = False
) -> Table:
    """The rows below the header, if one of the first rows is a header."""
    rows = list(table.rows)
    for index, row in enumerate(() if table.header else rows[: _TITLE_ROWS + 1]):
        if is_header(row.cells) and (after_any_title or rows[index + 1 :]):
            # `nurse` above `name` is no title: both are words of the list.
            peers = (
                above.cells for above in rows[:index] if width(above.cells) >= width(row.cells)
            )
            if after_any_title or not any("".join(cells).islower() for cells in peers):
                return _with_header(table, row.cells, rows[index + 1 :])
    return replace(table, rows=rows)


def _with_header(table: Table, header: list[str], rows: list[Row]) -> Table:
    # R gives its column of row numbers no cell in the header.
    if rows and all(len(row.cells) == len(header) + 1 and row.cells[0].isdecimal() for row in rows):
        header = ["", *header]
    if header[0] and not any(header[1:]):
        header = header[:1]
    for row in rows if len(header) > 1 else ():
        if stray := next(filter(None, row.cells[len(header) :]), None):
            raise table.error(
                row,
                f"{stray[:40]!r} has no heading above it. Name its column, or put double quotes "
                "around a cell that holds the separator.",
            )
    return replace(table, header=header, rows=rows)


def under_heading_of_numbers(table: Table, place: int) -> Table:
    """Text above a column of numbers is a heading, and so is the gap above pandas' index."""
    rows = list(table.rows)
    first = next(n for n, row in enumerate(rows) if _NUMBER.fullmatch(cell_at(row, place)))
    for index in reversed(range(0 if table.header else min(first, _TITLE_ROWS + 1))):
        above = cell_at(rows[index], place)
        is_text = any(map(str.isalpha, above)) and above.upper() not in ("NA", "N/A", "NAN", "NULL")
        if is_text or (place == 0 and not above):
            return _with_header(table, rows[index].cells, rows[index + 1 :])
    return table


def filled_cells(table: Table, places: Iterable[int] | None = None) -> list[str]:
    """The filled cells, row by row. Under a header, `NA` is an empty cell."""
    cells = []
    for row in table.rows:
        if row.is_mixed and min(len(row.cells), len(table.header)) < 2:
            raise table.error(
                row,
                "it has another separator than the rest. Keep to one of comma, semicolon, tab and "
                "bar, or put double quotes around a word that holds one.",
            )
        for cell in row.cells if places is None else (cell_at(row, place) for place in places):
            if "\n" in cell:
                raise table.error(row, "a quote is not closed on its line. Check its quotes.")
            if cell and not (isinstance(cell, Missing) and (table.header or cell == "#N/A")):
                cells.append(str(cell))
    return cells


def width(cells: list[str]) -> int:
    return sum(map(bool, cells))


def cell_at(row: Row, place: int) -> str:
    return row.cells[place] if place < len(row.cells) else ""


def filled_columns(rows: Iterable[Row]) -> dict[int, list[str]]:
    """The filled cells of each column that has any."""
    columns = defaultdict(list)
    for row in rows:
        for place, cell in enumerate(row.cells):
            if cell and not isinstance(cell, Missing):
                columns[place].append(cell)
    return columns


def are_numbers(cells: list[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > max(1, len(cells) / 2)


def are_labels(cells: list[str]) -> bool:
    return len(cells) >= _FEWEST_LABELS and len(set(cells)) <= len(cells) / 2
