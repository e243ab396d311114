"""Tables with named columns, as spreadsheets save them and may safely open them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from unslant.errors import UnslantError
from unslant.files import replacing
from unslant.inputs.records import cell_text, json_lines, parquet_columns
from unslant.inputs.wordfile import is_json, label_key, read_json, read_user_text
from unslant.text import listed

MAX_SHEET_BYTES = 128 * 2**20
SIDES = {
    **dict.fromkeys(("1", "+1", "1.0", "true", "t", "yes", "y", "positive", "pos"), True),
    **dict.fromkeys(("0", "-1", "0.0", "-1.0", "false", "f", "no", "n", "negative", "neg"), False),
}
"""The usual ways to write a binary label."""

Cell = str | float | None

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_TITLE_LINES = 20
# Apostrophes count too, so that the one added on writing can be told from the text's own.
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_POINTED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}\.\d{3}")
_HUNDREDS = re.compile(r"[+-]?[1-9]\d\d")


@dataclass(frozen=True)
class Sheet:
    path: Path | str
    """Or the name of the argument that gave it."""
    lines: list[int]
    columns: dict[str, list[str]]
    unit: str = "line"

    def error(self, row: int, problem: str) -> UnslantError:
        return UnslantError(f"{self.path}, {self.unit} {self.lines[row]}: {problem}")

    def filled(self, column: str) -> list[str]:
        cells = self.columns[column]
        if "" in cells:
            raise self.error(cells.index(""), f"{column!r} is empty. Fill it in or delete the row.")
        return cells

    def numbers(self, column: str) -> dict[int, float]:
        """The number in each row that has one. Decimal commas and percentages are read."""
        cells = {row: cell for row, cell in enumerate(self.columns[column]) if cell}
        commas = [row for row, cell in cells.items() if "," in cell]
        if commas and (
            all(_THOUSANDS.fullmatch(cells[row]) for row in commas)
            or any("." in cell for cell in cells.values())
        ):
            raise self.error(
                commas[0],
                f"the comma in {cells[commas[0]]!r} may mark decimals or thousands. "
                f"Write every {column!r} with a decimal point and no thousands separator.",
            )
        points = [row for row, cell in cells.items() if "." in cell]
        if (
            points
            and self.unit == "line"
            and all(_POINTED_THOUSANDS.fullmatch(cells[row]) for row in points)
            and any(map(_HUNDREDS.fullmatch, cells.values()))
        ):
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
    """How 0 is spelled among labels that also have -1, where it cannot be taken for no."""
    distinct = set(labels)
    return min(distinct & {"0", "0.0"}, default=None) if distinct & {"-1", "-1.0"} else None


@dataclass(frozen=True)
class Wanted:
    """The columns that a caller asks for. Headings match in any letter case."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Other headings for a column, which serve when its own is absent."""

    def keys(self, column: str) -> list[str]:
        return [heading_key(name) for name in (column, *self.aliases.get(column, ()))]

    def includes(self, heading: str) -> bool:
        return any(heading_key(heading) in self.keys(c) for c in (*self.required, *self.optional))

    def are_in(self, headings: Iterable[str]) -> bool:
        header = set(map(heading_key, headings))
        return all(header.intersection(self.keys(column)) for column in self.required)

    def places(self, path: Path | str, headings: Sequence[str]) -> dict[str, int]:
        """Where each column is. An optional one that is absent is left out."""
        if not self.are_in(headings):
            shown = listed([heading[:40] for heading in headings if heading]) or "nothing"
            raise UnslantError(
                f"{path} needs the columns {listed(self.required)}, but has {shown}. "
                "Check the columns' names."
            )
        header, places = list(map(heading_key, headings)), {}
        for column in (*self.required, *self.optional):
            if key := next((key for key in self.keys(column) if key in header), None):
                if header.count(key) > 1:
                    raise UnslantError(f"{path} has two columns named {column!r}. Rename one.")
                places[column] = header.index(key)
        return places


def read_sheet(
    path: Path,
    *columns: str,
    optional: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
    limit: int = MAX_SHEET_BYTES,
    may_be_empty: bool = False,
) -> Sheet:
    """The named columns of a Parquet, JSON Lines or delimited file of at most `limit` bytes."""
    wanted = Wanted(columns, optional, aliases or {})
    if path.suffix.lower() in (".parquet", ".pq"):
        sheet = sheet_of(path, parquet_columns(path, wanted.includes), wanted)
    else:
        lines = io.StringIO(read_user_text(path, limit), newline=None).readlines()
        is_json_lines = path.suffix.lower() in (".jsonl", ".ndjson")
        sheet = (_from_json_lines if is_json_lines else _from_csv)(path, lines, wanted)
    if not sheet.lines and not may_be_empty:
        raise UnslantError(f"{path} has no rows under its header. Check that it is the right file.")
    return sheet


def sheet_of(path: Path | str, columns: Mapping[str, Iterable[Any]], wanted: Wanted) -> Sheet:
    headings = list(columns)
    places = wanted.places(path, headings)
    chosen = {name: list(map(cell_text, columns[headings[n]])) for name, n in places.items()}
    sizes = set(map(len, chosen.values()))
    if len(sizes) > 1 or sizes == {0}:
        raise UnslantError(f"The columns of {path} are empty or differ in length. Check them.")
    return Sheet(path, list(range(sizes.pop())), chosen, unit="row")


def _from_json_lines(path: Path, lines: list[str], wanted: Wanted) -> Sheet:
    numbered = list(json_lines(path, lines))
    keys = dict.fromkeys(key for _, record in numbered for key in record)
    columns = {key: [record.get(key) for _, record in numbered] for key in keys}
    return Sheet(path, [n for n, _ in numbered], sheet_of(path, columns, wanted).columns)


def _from_csv(path: Path, lines: list[str], wanted: Wanted) -> Sheet:
    csv.field_size_limit(2**31 - 1)
    start, separator, headings = _header(lines, wanted)
    places, header = wanted.places(path, headings), list(map(heading_key, headings))
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    sheet = Sheet(path, [], {column: [] for column in places})
    line = start + 1
    try:
        for row in reader:
            if any(map(str.strip, row[len(header) :])):
                raise csv.Error("more cells than the header has")
            if any(map(str.strip, row)) and list(map(heading_key, row)) != header:
                sheet.lines.append(line)
                for column, place in places.items():
                    sheet.columns[column].append(_text(row[place]) if place < len(row) else "")
            line = start + reader.line_num + 1
    except csv.Error as error:
        separator = "," if separator == _NO_SEPARATOR else separator
        raise UnslantError(
            f"{path}, line {line}: {error}. Put double quotes around a cell that holds "
            f"{separator!r} or a quote, and double the quotes inside it."
        ) from error
    return sheet


def read_lines(path: Path, column: str) -> list[str]:
    """One column of a .csv or .tsv file, a .json file's list, or the lines of any other."""
    if path.suffix.lower() in (".csv", ".tsv"):
        lines = read_sheet(path, column).columns[column]
    elif is_json(path):
        lines = read_json(path, list[str], f'["{column}", ...]')
    elif path.suffix.lower() in (".jsonl", ".ndjson", ".rtf"):
        raise UnslantError(f"Cannot read {path}. Save it as plain text, one {column} on each line.")
    else:
        lines = re.split(r"[\r\n]", read_user_text(path, MAX_SHEET_BYTES))
    if filled := [line.strip() for line in lines if line.strip()]:
        return filled
    raise UnslantError(f"{path} is empty. Put one {column} on each line.")


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    with replacing(path) as temporary:
        # Without the byte order mark, Excel reads José as JosÃ©.
        text = as_csv([header, *rows])
        temporary.write_text(text, encoding="utf-8-sig", errors="backslashreplace", newline="")


def as_csv(rows: Iterable[Sequence[Cell]]) -> str:
    """An apostrophe goes before any text that a spreadsheet would run as a formula."""
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return buffer.getvalue()


def _header(lines: list[str], wanted: Wanted) -> tuple[int, str, list[str]]:
    """The line after the header, the separator and the headings, or else the widest row's."""
    widest: list[str] = []
    for number, line in enumerate(lines[:_TITLE_LINES], start=1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if wanted.are_in(cells):
                # A lone column does not show its separator, and its commas may well be unquoted.
                return number, separator if len(cells) > 1 else _NO_SEPARATOR, cells
            widest = max(widest, [cell.strip() for cell in cells if cell], key=len)
    return 0, ",", widest


def heading_key(cell: str) -> str:
    return label_key(cell.replace("_", " "))


def _text(cell: str) -> str:
    return (cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell).strip()
