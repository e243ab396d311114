"""Which columns of a table are wanted, by the caller or by the user's `FILE:COLUMN`."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from unslant.core.errors import UnslantError
from unslant.core.text import listed

INDEX_HEADINGS = ("", "id", "index", "unnamed: 0")
"""What stands above a first column of row numbers."""
_MOST_COLONS = 8
_HEADING = re.compile(r"(?!\d)[^\s@]{1,30}( [^\s@]{1,20}){0,2}(?<![.,])")


def label_key(label: str) -> str:
    """A heading or a group's name, without differences of case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def heading_key(cell: str) -> str:
    return label_key(cell.replace("_", " "))


def split_columns(path: Path) -> tuple[Path, list[str]]:
    """The file and the columns of `FILE:COLUMN,COLUMN`. A file of that whole name comes first."""
    pieces = str(path).split(":", _MOST_COLONS)
    for count in range(len(pieces), 0, -1):
        if os.path.lexists(file := ":".join(pieces[:count])):
            named = map(str.strip, ":".join(pieces[count:]).split(","))
            return Path(file), list(filter(None, named))
    return path, []


def is_on_disk(path: Path) -> bool:
    return os.path.lexists(split_columns(path)[0])


class Header(NamedTuple):
    """A text table's headings, and how to split the lines below them."""

    line: int
    """0 if the file has no header, so that these headings are assumed."""
    separator: str
    cells: list[str]
    lacks_a_cell: bool = False
    """R's write.table gives the column of row numbers no heading, not even an empty one."""
    has_quoting: bool = True
    """False where a quote is a character like any other."""

    @property
    def columns(self) -> list[str]:
        return [""] * self.lacks_a_cell + self.cells


@dataclass(frozen=True)
class Wanted:
    """The columns to read. Headings match in any letter case."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Other headings for a column, which serve when its own is absent."""
    chosen: Mapping[str, str] = field(default_factory=dict)
    """The heading that the user gave for a column."""
    assume_header: Callable[[Path, str], Header | None] | None = None
    """Recognises, by a file's first line, a layout that has no header."""

    @classmethod
    def named(cls, entries: Iterable[str]) -> "Wanted":
        """The columns that the user lists, each as `HEADING` or `NEW_NAME=HEADING`."""
        chosen = {entry.split("=")[0].strip(): entry.split("=")[-1] for entry in entries}
        return cls(list(chosen), chosen=chosen)

    def choosing(self, path: Path, entries: Sequence[str]) -> "Wanted":
        """With the user's headings. A lone one stands for the first column that is required."""
        if not entries:
            return self
        if len(entries) == 1 and "=" not in entries[0]:
            entries = [f"{self.required[0]}={entries[0]}"]
        columns = {heading_key(column): column for column in (*self.required, *self.optional)}
        named = {heading_key(name): heading for name, heading in self.named(entries).chosen.items()}
        if unknown := named.keys() - columns.keys():
            raise UnslantError(
                f"{path} is read for {listed(list(columns.values()))}, and not {min(unknown)!r}. "
                f"Name a column as in {path}:{self.required[0]}=HEADING."
            )
        chosen = {columns[name]: heading for name, heading in named.items()}
        return Wanted(
            [*dict.fromkeys([*self.required, *chosen])], self.optional, self.aliases, chosen
        )

    def includes(self, heading: str) -> bool:
        return any(heading_key(heading) in self._keys(c) for c in (*self.required, *self.optional))

    def are_in(self, headings: Iterable[str]) -> bool:
        header = set(map(heading_key, headings))
        return all(header.intersection(self._keys(column)) for column in self.required)

    def places(self, table: Path | str, headings: Sequence[str]) -> dict[str, int]:
        """Where each column is. An optional one that is absent is left out."""
        header, places = list(map(heading_key, headings)), {}
        for column in (*self.required, *self.optional):
            if key := next((key for key in self._keys(column) if key in header), None):
                if header.count(key) > 1:
                    raise UnslantError(f"{table} has two columns named {column!r}. Rename one.")
                places[column] = header.index(key)
            elif column in self.required:
                raise self._lacking(table, headings, column)
        return places

    def _lacking(self, table: Path | str, headings: Sequence[str], column: str) -> UnslantError:
        needed = listed([self.chosen.get(name, name) for name in self.required])
        filled = list(filter(None, headings))
        # In a file with no header, these are the cells of a row, which may be someone's CV.
        shown = (
            listed(filled) if filled and all(map(_HEADING.fullmatch, filled)) else "no such header"
        )
        can_choose = isinstance(table, Path) and column not in self.chosen
        return UnslantError(
            f"{table} needs the columns {needed}, but has {shown}. Check the columns' names"
            + (f", or write {table}:{column}=HEADING." if can_choose else ".")
        )

    def _keys(self, column: str) -> list[str]:
        if column in self.chosen:
            return [heading_key(self.chosen[column])]
        return [heading_key(name) for name in (column, *self.aliases.get(column, ()))]
