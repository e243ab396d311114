"""Each benchmark writes its own table into docs/results.md, so that no figure is typed by hand."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/results.md"


def write_table(name: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, and put it between `<!-- table: NAME -->` and `<!-- end -->`."""
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (heading, *rows)]
    table = "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]])
    print(table, end="\n\n", flush=True)
    text, place = _find(name)
    PAGE.write_text(f"{text[: place.start(1)]}{table}\n{text[place.end(1) :]}", encoding="utf-8")


def update_rows(
    name: str, heading: Sequence[str], rows: Iterable[Sequence[object]], keys: int = 1
) -> None:
    """Write some rows and keep the others. A row is known by its first `keys` cells."""
    _, place = _find(name)
    old_rows = [line[2:-2].split(" | ") for line in place[1].splitlines()[2:]]
    by_key = {tuple(map(str, row[:keys])): row for row in (*old_rows, *rows)}
    write_table(name, heading, by_key.values())


def update_column(name: str, heading: Sequence[str], column: str, cells: Mapping[str, str]) -> None:
    """Write one column and keep the others. `cells` are by the first cell of their row."""
    _, place = _find(name)
    old_rows = [line[2:-2].split(" | ") for line in place[1].splitlines()[2:]]
    by_key = {key: [key, *[""] * len(heading[1:])] for key in cells} | {r[0]: r for r in old_rows}
    for key, cell in cells.items():
        by_key[key][heading.index(column)] = cell
    write_table(name, heading, by_key.values())


def _find(name: str) -> tuple[str, re.Match[str]]:
    text = PAGE.read_text(encoding="utf-8")
    if place := re.search(rf"(?s)<!-- table: {re.escape(name)} -->\n(.*?)<!-- end -->", text):
        return text, place
    raise SystemExit(f"{PAGE} has no place for the table {name!r}.")
