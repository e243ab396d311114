"""Tables whose cells have types: JSON Lines, Parquet, and Python's own objects."""

import json
from collections.abc import Callable, Iterable, Iterator
from numbers import Real
from pathlib import Path
from typing import Any

from unslant.errors import UnslantError, WrongType
from unslant.files import note_input


def cell_text(value: Any) -> str:
    """As a file would hold it, so that one set of checks serves both. Missing is empty."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bytes | list | dict):
        raise WrongType("A cell", value, "a string or a number")
    is_missing = value is None or type(value).__name__ == "NAType"
    if is_missing or (isinstance(value, Real) and value != value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def json_lines(path: Path, lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each record, with the number of its line."""
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise UnslantError(
                f"{path}, line {number} is not a whole JSON object. Put one object on each line."
            )
        yield number, record


def parquet_columns(path: Path, is_wanted: Callable[[str], bool]) -> dict[str, list[Any]]:
    """Every column's name, with cells only for those that are wanted."""
    import polars

    note_input(path)
    try:
        scan = polars.scan_parquet(path, glob=False)
        names = scan.collect_schema().names()
        return {
            name: scan.select(polars.nth(n)).collect().to_series().to_list()
            if is_wanted(name)
            else []
            for n, name in enumerate(names)
        }
    except (OSError, polars.exceptions.PolarsError, polars.exceptions.PanicException) as error:
        raise UnslantError(f"Cannot read {path} as Parquet: {error}. Check the file.") from error
