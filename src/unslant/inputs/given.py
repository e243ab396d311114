"""Words, groups and tables, whether a program gives them as a file or as Python objects."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from unslant.core.errors import WrongType
from unslant.core.files import PathLike, user_path
from unslant.core.progress import note
from unslant.core.text import listed
from unslant.inputs import wordfile
from unslant.inputs.columns import Wanted
from unslant.inputs.decoding import MAX_SHEET_BYTES
from unslant.inputs.sheet import Sheet, read_sheet, sheet_of
from unslant.inputs.table import is_collection, is_frame, table_of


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
        return wordfile.announced(given, wordfile.read_words(user_path(given)))
    if is_frame(given):
        names = list(given.columns)
        if len(names) > 1 and column == "word":
            return wordfile.words_in(table_of(given, what))
        given = given[names[0]] if len(names) == 1 else as_sheet(given, what, column).filled(column)
    if not is_collection(given):
        raise WrongType(what, given, "a list of strings")
    words = list(given)
    for word in words:
        if not isinstance(word, str):
            raise WrongType(f"Each item of {what}", word, "a string")
    # A set has no order of its own, and the saved files must not depend on one.
    return tuple(map(str, sorted(words) if isinstance(given, set | frozenset) else words))


def as_names(given: Any, what: str) -> list[str]:
    """Names in a list, or with commas between them as an option takes them."""
    names = (name.strip() for text in as_words(given, what) for name in text.split(","))
    return list(filter(None, names))


def as_sets(given: Any, what: str) -> dict[str, tuple[str, ...]]:
    """A file, a dict of each group's words, a frame laid out as a file is, or (group, word)s."""
    if is_path(given):
        return wordfile.announced(given, wordfile.read_sets(user_path(given)))
    if isinstance(given, Mapping) and not wordfile.names_group_and_word(list(map(str, given))):
        groups = as_words(list(given), f"the names of {what}")
        return {group: as_words(given[group], f"{what}[{group!r}]") for group in groups}
    return wordfile.sets_in(table_of(given, what, ("group", "word")))


def as_sheet(
    given: Any, what: str, *columns: str, limit: int = MAX_SHEET_BYTES, **more: Any
) -> Sheet:
    """The named columns of a file, or of what `table_of` takes. `more` goes to `Wanted`."""
    if is_path(given):
        sheet = read_sheet(user_path(given), *columns, limit=limit, **more)
        note(f"Read {given}: {len(sheet.lines):,} rows of {listed(list(sheet.columns))}.")
        return sheet
    wanted = Wanted(columns, **more)
    return sheet_of(table_of(given, what, columns, wanted.includes), wanted)
