"""The one reader of lists and tables: text with separators, JSON, Parquet, Excel and objects."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from unslant.core.errors import UnslantError, WrongType
from unslant.core.files import note_input
from unslant.inputs.columns import Wanted
from unslant.inputs.decoding import open_user_text, parse_json, whole_characters
from unslant.inputs.delimited import TITLE_LINES, Row, header_and_rows, rows_of_a_list

KINDS = {
    ".csv": "CSV",
    ".tsv": "CSV",
    ".json": "JSON",
    ".jsonl": "JSON Lines",
    ".ndjson": "JSON Lines",
    ".parquet": "Parquet",
    ".pq": "Parquet",
    ".xlsx": "Excel",
    ".xlsm": "Excel",
}
_MAX_WORKBOOK_BYTES = 256 * 2**20
# The reader makes room for every cell up to the last, which may be a stray one far down and right.
_FAR_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]{3}\d{5,}|[A-Z]{2}\d{7})"')
_MOST_KEYS = 200

Keeps = Callable[[str], bool]
"""Whether the column under a heading is needed."""


@dataclass(frozen=True)
class Table:
    name: Path | str
    """The file, or the argument that gave it."""
    header: list[str]
    """Empty for a list in which none has been found."""
    rows: Iterable[Row]
    unit: str = "line"
    is_header_assumed: bool = False
    """The file has no header, and its layout showed what the columns are."""

    def error(self, row: Row, problem: str) -> UnslantError:
        return UnslantError(f"{self.name}, {self.unit} {row.line}: {problem}")


def suffix_of(path: Path) -> str:
    """In lower case, and without any .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def kind_of(path: Path) -> str:
    return KINDS.get(suffix_of(path), "text")


def read_table(path: Path, wanted: Wanted | None, limit: int) -> Table:
    """With `wanted`, other columns may be left empty. Without, the file is a list of words."""
    kind, keeps = kind_of(path), wanted.includes if wanted else _keep_all
    if kind == "Parquet":
        return _of_columns(path, _parquet_columns(path, keeps), keeps)
    if kind == "Excel":
        return _workbook_table(path, wanted)
    text = open_user_text(path, limit)
    if kind == "JSON Lines":
        return _of_records(path, json_lines(path, text), keeps, "line")
    if kind == "JSON":
        items = parse_json(path, text.read())
        if isinstance(items, dict) and all(isinstance(cells, list) for cells in items.values()):
            return _of_columns(path, items, keeps)
        if wanted and isinstance(items, list) and all(isinstance(item, str) for item in items):
            return _of_columns(path, {"text": items}, keeps)
        return _of_records(path, enumerate(items if isinstance(items, list) else [items]), keeps)
    if not wanted:
        return Table(path, [], rows_of_a_list(path, text.read()))
    header, rows = header_and_rows(path, text, wanted)
    return Table(path, header.columns, rows, is_header_assumed=not header.line)


def _keep_all(heading: str) -> bool:
    return True


def table_of(given: Any, what: str, names: Sequence[str] = (), keeps: Keeps = _keep_all) -> Table:
    """A frame, a dict of columns, or a list of dicts or of tuples in the order of `names`.

    With two names, a dict may also lead from each cell of the first column to one of the second.
    """
    if is_frame(given):
        given = {heading: given[heading] for heading in given.columns}
    elif isinstance(given, Mapping) and len(names) == 2 and all(map(np.isscalar, given.values())):
        given = dict(zip(names, (given.keys(), given.values()), strict=True))
    elif is_collection(given) and not isinstance(given, Mapping):
        return _of_records(what, enumerate(_record(row, what, names) for row in given), keeps)
    if not isinstance(given, Mapping) or not all(map(is_collection, given.values())):
        raise WrongType(what, given, "a path, a data frame, a dict of columns or a list of rows")
    return _of_columns(what, given, keeps)


def is_frame(given: object) -> bool:
    return hasattr(given, "columns")


def is_collection(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str | bytes)


def _record(row: Any, what: str, names: Sequence[str]) -> dict[str, Any]:
    if isinstance(row, Mapping):
        return {str(key): cell for key, cell in row.items()}
    cells = list(row) if is_collection(row) else []
    # A tuple may stop after two cells, as an edge with no weight does.
    if not min(2, len(names)) <= len(cells) <= len(names):
        raise WrongType(f"Each row of {what}", row, f"a dict or ({', '.join(names)})")
    return dict(zip(names, cells, strict=False))


def _of_columns(
    name: Path | str,
    columns: Mapping[Any, Iterable[Any]],
    keeps: Keeps,
    lines: Iterable[int] | None = None,
    unit: str = "row",
) -> Table:
    kept = {heading: list(cells) for heading, cells in columns.items() if keeps(str(heading))}
    if len(set(map(len, kept.values()))) > 1:
        raise UnslantError(f"The columns of {name} differ in length. Check them.")
    # The kept columns come first, so that no row has to hold the others' empty cells.
    header = [*kept, *(heading for heading in columns if heading not in kept)]
    numbered = zip(lines or count(), zip(*kept.values(), strict=True), strict=False)
    rows = (_row(name, unit, line, values) for line, values in numbered)
    return Table(name, list(map(str, header)), rows, unit)


def _of_records(
    name: Path | str, items: Iterable[tuple[int, Any]], keeps: Keeps, unit: str = "row"
) -> Table:
    """Dicts make a table with a header, and anything else makes rows with none."""
    columns: dict[str, list[Any]] = {}
    kept: dict[str, list[Any]] = {}
    lines, bare = list[int](), list[Row]()
    for line, item in items:
        if not isinstance(item, dict):
            bare.append(_row(name, unit, line, item if isinstance(item, list) else [item]))
            continue
        for key in (key for key in item if key not in columns):
            columns[key] = kept.setdefault(key, [None] * len(lines)) if keeps(key) else []
            if len(kept) > _MOST_KEYS:
                raise UnslantError(
                    f"{name} has over {_MOST_KEYS} keys. Keep those that are needed."
                )
        lines.append(line)
        for key, cells in kept.items():
            cells.append(item.get(key))
    if lines and bare:
        raise UnslantError(f"{name}, {unit} {bare[0].line} is not an object. Write it as the rest.")
    return _of_columns(name, columns, keeps, lines, unit) if lines else Table(name, [], bare, unit)


def _row(name: Path | str, unit: str, line: int, values: Iterable[Any]) -> Row:
    place = f"{name}, {unit} {line}: a cell"
    return Row(line, [_cell_text(value, place) for value in values])


def _cell_text(value: Any, what: str) -> str:
    """A value as a text file would hold it, so that the same checks serve every kind of table."""
    if isinstance(value, str):
        return whole_characters(value.strip())
    if isinstance(value, Iterable):
        raise WrongType(what, value, "a string or a number")
    is_missing = value is None or type(value).__name__ == "NAType"
    if is_missing or (isinstance(value, Real) and value != value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def json_lines(path: Path, lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    """The number and the value of each line that is not blank."""
    for number, line in enumerate(lines, start=1):
        if line.strip() in ("{", "["):
            raise UnslantError(
                f"{path}, line {number}: a record goes on over several lines, so this is not JSON "
                "Lines. Put each on one line, or give the file to --spec if it is a WEAT test."
            )
        if line.strip():
            yield number, parse_json(path, line.rstrip().lstrip("\ufeff"), number)


def _workbook_table(path: Path, wanted: Wanted | None) -> Table:
    """The one sheet that has the wanted columns."""
    tables = [_sheet_table(path, cells, wanted) for cells in _workbook_cells(path)]
    fitting = [table for table in tables if not wanted or wanted.are_in(table.header)]
    if len(fitting) > 1:
        raise UnslantError(f"{path} has several sheets that could be meant. Save the one alone.")
    return (fitting or tables or [Table(path, [], [])])[0]


def _sheet_table(path: Path, cells: Iterable[Sequence[Any]], wanted: Wanted | None) -> Table:
    numbered = (_row(path, "row", line, values) for line, values in enumerate(cells, start=1))
    rows = [row for row in numbered if any(row.cells)]
    if not wanted or not rows:
        return Table(path, [], rows, "row")
    top = next((n for n, row in enumerate(rows[:TITLE_LINES]) if wanted.are_in(row.cells)), 0)
    return Table(path, rows[top].cells, rows[top + 1 :], "row")


def _workbook_cells(path: Path) -> list[list[tuple[Any, ...]]]:
    """The rows of each sheet that is not empty, as text."""
    import fastexcel
    import polars

    note_input(path)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MAX_WORKBOOK_BYTES:
                limit = f"the limit of {_MAX_WORKBOOK_BYTES >> 20} MB"
                raise UnslantError(f"{path} unpacks past {limit}. Save the sheet as CSV.")
            if any(
                _FAR_CORNER.search(archive.open(name).read(2048)) for name in archive.namelist()
            ):
                raise UnslantError(f"{path} has a cell far outside its table. Delete that cell.")
        book = fastexcel.read_excel(path.read_bytes())
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in book.sheet_names
        ]
        return [polars.DataFrame(sheet).rows() for sheet in sheets if sheet.height]
    except (OSError, zipfile.BadZipFile, zlib.error, fastexcel.FastExcelError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or has a password"
        raise UnslantError(f"Cannot read {path}: {cause}. Check the workbook.") from error


def _parquet_columns(path: Path, keeps: Keeps) -> dict[str, list[Any]]:
    import polars

    note_input(path)
    try:
        with path.open("rb") as file:
            names = list(polars.read_parquet_schema(file))
            file.seek(0)
            frame = polars.read_parquet(file, columns=[n for n, h in enumerate(names) if keeps(h)])
        return {name: frame[name].to_list() if keeps(name) else [] for name in names}
    except (OSError, polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise UnslantError(f"Cannot read {path} as Parquet ({cause}). Check the file.") from error
