"""Words, groups and tables, whether a program gives them as a file or as Python objects."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np

from unslant.core.errors import UnslantError, WrongType
from unslant.core.files import PathLike, user_path
from unslant.core.progress import note
from unslant.core.text import listed
from unslant.inputs.columns import Wanted
from unslant.inputs.sheet import MAX_SHEET_BYTES, Sheet, read_sheet, sheet_of
from unslant.inputs.table import table_of
from unslant.inputs.wordfile import (
    announced,
    names_group_and_word,
    read_sets,
    read_words,
    sets_in,
    words_in,
)


class Frame(Protocol):
    """A data frame of pandas or polars."""

    @property
    def columns(self) -> Any: ...


WordsLike = PathLike | Iterable[str] | Frame
TableLike = PathLike | Mapping[str, Any] | Iterable[Any] | Frame


def is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def as_words(given: Any, what: str, column: str = "word") -> tuple[str, ...]:
    """A string is one word, a `Path` is a file, and a frame gives its only or its named column."""
    if isinstance(given, str):
        return (given,)
    if isinstance(given, os.PathLike):
        return announced(given, read_words(user_path(given)))
    if hasattr(given, "columns"):
        names = list(given.columns)
        if len(names) > 1 and column == "word":
            return words_in(table_of(what, _columns(given, what, ())))
        given = given[names[0]] if len(names) == 1 else as_sheet(given, what, column).filled(column)
    if isinstance(given, bytes) or not isinstance(given, Iterable):
        raise WrongType(what, given, "a list of strings")
    words = list(given)
    for word in words:
        if not isinstance(word, str):
            raise WrongType(f"Each item of {what}", word, "a string")
    # A set has no order of its own, and the saved files must not depend on one.
    return tuple(map(str, sorted(words) if isinstance(given, set | frozenset) else words))


def as_sets(given: Any, what: str) -> dict[str, tuple[str, ...]]:
    """A file, a dict of each group's words, a frame laid out as a file is, or (group, word)s."""
    if is_path(given):
        return announced(given, read_sets(user_path(given)))
    if isinstance(given, Mapping) and not names_group_and_word(list(map(str, given))):
        groups = as_words(list(given), f"the names of {what}")
        return {group: as_words(given[group], f"{what}[{group!r}]") for group in groups}
    return sets_in(table_of(what, _columns(given, what, ("group", "word"))))


def as_sheet(
    given: Any,
    what: str,
    *names: str,
    optional: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
    limit: int = MAX_SHEET_BYTES,
) -> Sheet:
    """The named columns of a file, a frame, a dict of columns, or a list of dicts or tuples.

    With two names, a dict may also lead from each cell of the first column to one of the second.
    An `optional` column that is absent is left out of the result. `aliases` gives other headings
    for a column, and `limit` is the most bytes that a text file may have.
    """
    if is_path(given):
        path = user_path(given)
        sheet = read_sheet(path, *names, optional=optional, aliases=aliases, limit=limit)
        note(f"Read {given}: {len(sheet.lines):,} rows of {listed(list(sheet.columns))}.")
        return sheet
    wanted = Wanted(names, optional, aliases or {})
    columns = {
        h: c if wanted.includes(h) else None for h, c in _columns(given, what, names).items()
    }
    sheet = sheet_of(table_of(what, columns), wanted)
    if not sheet.lines:
        raise UnslantError(f"The columns of {what} are empty. Check them.")
    return sheet


def _columns(given: Any, what: str, names: tuple[str, ...]) -> dict[str, Iterable[Any]]:
    if hasattr(given, "columns"):
        given = {name: given[name] for name in given.columns}
    elif isinstance(given, Mapping) and all(map(np.isscalar, given.values())) and len(names) == 2:
        given = dict(zip(names, (given.keys(), given.values()), strict=True))
    elif isinstance(given, Iterable) and not isinstance(given, Mapping | bytes):
        rows = [_record(row, what, names) for row in given]
        keys = dict.fromkeys(key for row in rows for key in row)
        given = {key: [row.get(key) for row in rows] for key in keys}
    if not isinstance(given, Mapping) or any(map(np.isscalar, given.values())):
        raise WrongType(what, given, "a path, a data frame, a dict of columns or a list of rows")
    return {str(name): cells for name, cells in given.items()}


def _record(row: Any, what: str, names: tuple[str, ...]) -> Mapping[str, Any]:
    if isinstance(row, tuple | list) and len(row) == len(names):
        return dict(zip(names, row, strict=True))
    if not isinstance(row, Mapping):
        raise WrongType(f"Each row of {what}", row, f"a dict or ({', '.join(names)})")
    return row
