"""The one reader of lists and tables: text with separators, JSON, Parquet and Python's objects."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from numbers import Real
from pathlib import Path
from typing import Any

from unslant.core.errors import UnslantError, WrongType
from unslant.core.files import note_input
from unslant.inputs.columns import Wanted
from unslant.inputs.decoding import open_user_text, parse_json, whole_characters
from unslant.inputs.delimited import Row, header_and_rows, rows_of_a_list

JSON_LINES = (".jsonl", ".ndjson")
PARQUET = (".parquet", ".pq")
_MOST_KEYS = 200


@dataclass(frozen=True)
class Table:
    name: Path | str
    """The file, or the argument that gave it."""
    header: list[str]
    """Empty for a list in which none has been found."""
    rows: Iterable[Row]
    unit: str = "line"

    def error(self, row: Row, problem: str) -> UnslantError:
        return UnslantError(f"{self.name}, {self.unit} {row.line}: {problem}")


def read_table(path: Path, wanted: Wanted | None, limit: int) -> Table:
    """With `wanted`, other columns may be left empty. Without, the file is a list of words."""
    suffix, keeps = path.suffix.lower(), wanted.includes if wanted else lambda heading: True
    if suffix in PARQUET:
        return table_of(path, _parquet_columns(path, keeps))
    text = open_user_text(path, limit)
    if suffix in JSON_LINES:
        return _of_json(path, _json_lines(path, text), keeps, "line")
    if suffix == ".json":
        items = parse_json(path, text.read())
        if isinstance(items, dict) and all(isinstance(cells, list) for cells in items.values()):
            return table_of(path, items)
        return _of_json(
            path, enumerate(items if isinstance(items, list) else [items]), keeps, "row"
        )
    if wanted:
        return Table(path, *header_and_rows(path, text, wanted))
    return Table(path, [], rows_of_a_list(path, text.read()))


def table_of(
    name: Path | str,
    columns: Mapping[Any, Iterable[Any] | None],
    lines: Iterable[int] | None = None,
    unit: str = "row",
) -> Table:
    """Columns of strings and numbers. Those that are not needed may be None."""
    kept = {n: list(cells) for n, cells in enumerate(columns.values()) if cells is not None}
    if len(set(map(len, kept.values()))) > 1:
        raise UnslantError(f"The columns of {name} differ in length. Check them.")
    headings = [str(heading) for heading in columns]
    # The kept columns come first, so that no row has to hold the others' empty cells.
    header = [headings[n] for n in kept] + [h for n, h in enumerate(headings) if n not in kept]

    def rows() -> Iterator[Row]:
        for line, values in zip(lines or count(), zip(*kept.values(), strict=True), strict=False):
            place = f"{name}, {unit} {line}: a cell"
            yield Row(line, [_cell_text(value, place) for value in values])

    return Table(name, header, rows(), unit)


def _cell_text(value: Any, what: str) -> str:
    """As a file would hold it, so that one set of checks serves both. Missing is empty."""
    if isinstance(value, str):
        return whole_characters(value.strip())
    if isinstance(value, Iterable):
        raise WrongType(what, value, "a string or a number")
    is_missing = value is None or type(value).__name__ == "NAType"
    if is_missing or (isinstance(value, Real) and value != value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _json_lines(path: Path, lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, start=1):
        if line.strip() in ("{", "["):
            raise UnslantError(
                f"{path}, line {number}: a record goes on over several lines, so this is not JSON "
                "Lines. Put each on one line, or give the file to --spec if it is a WEAT test."
            )
        if line.strip():
            yield number, parse_json(path, line.rstrip().lstrip("\ufeff"), number)


def _of_json(
    path: Path, items: Iterable[tuple[int, Any]], keeps: Callable[[str], bool], unit: str
) -> Table:
    """Objects make a table with a header, and anything else makes rows with none."""
    columns: dict[str, list[Any] | None] = {}
    kept: dict[str, list[Any]] = {}
    lines, bare = list[int](), list[Row]()
    for line, item in items:
        if not isinstance(item, dict):
            values, place = item if isinstance(item, list) else [item], f"{path}, {unit} {line}"
            bare.append(Row(line, [_cell_text(value, f"{place}: a cell") for value in values]))
            continue
        for key in (key for key in item if key not in columns):
            columns[key] = kept.setdefault(key, [None] * len(lines)) if keeps(key) else None
            if len(kept) > _MOST_KEYS:
                raise UnslantError(
                    f"{path} has over {_MOST_KEYS} keys. Keep those that are needed."
                )
        lines.append(line)
        for key, cells in kept.items():
            cells.append(item.get(key))
    if lines and bare:
        raise UnslantError(f"{path}, {unit} {bare[0].line} is not an object. Write it as the rest.")
    return table_of(path, columns, lines, unit) if lines else Table(path, [], bare, unit)


def _parquet_columns(path: Path, keeps: Callable[[str], bool]) -> dict[str, list[Any] | None]:
    import polars

    note_input(path)
    try:
        with path.open("rb") as file:
            names = list(polars.read_parquet_schema(file))
            file.seek(0)
            frame = polars.read_parquet(file, columns=[n for n, h in enumerate(names) if keeps(h)])
        return {name: frame[name].to_list() if keeps(name) else None for name in names}
    except (OSError, polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise UnslantError(f"Cannot read {path} as Parquet ({cause}). Check the file.") from error
