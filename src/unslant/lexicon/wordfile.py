"""Word lists as people type them and spreadsheets save them: text, CSV or JSON."""

import csv
import json
import re
from pathlib import Path
from typing import TypeVar

from charset_normalizer import from_bytes
from pydantic import TypeAdapter, ValidationError

from unslant.errors import UnslantError

MAX_LIST_BYTES = 8 * 2**20
_WORD_HEADINGS = {"word", "words", "token", "tokens", "term", "terms", "name", "names"}
_GROUP_HEADINGS = {"group", "groups", "set", "category", "label"}
_SEPARATOR = re.compile(r"[,;\t|]")
_TITLE_ROWS = 3

T = TypeVar("T")


def read_user_text(path: Path, limit: int = MAX_LIST_BYTES) -> str:
    """A file in UTF-8, UTF-16 or Windows-1252, with or without a byte order mark."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(content) > limit:
        raise UnslantError(
            f"{path} is over the limit of {limit >> 20} MB. Check that it is the right file."
        )
    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise UnslantError(f"{path} is not plain text. Save it as UTF-8 text or CSV.")
    return str(text)


def read_words(path: Path) -> tuple[str, ...]:
    """One word or phrase to a line, or several with commas, semicolons or tabs between them.

    Lines that start with `#` are comments. A heading such as `word` is dropped, with any title
    above it.
    """
    if _is_json(path):
        return _from_json(path, tuple[str, ...], '["word", ...]')
    rows = [_filled(row) for row in _rows(path)]
    for index, row in enumerate(rows[:_TITLE_ROWS]):
        if len(row) == 1 and row[0].casefold() in _WORD_HEADINGS and rows[index + 1 :]:
            rows = rows[index + 1 :]
            break
    return tuple(dict.fromkeys(word for row in rows for word in row))


def read_tuples(path: Path, groups: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """A tuple to a row. A header, if there is one, names the groups in any order."""
    if _is_json(path):
        return _from_json(path, tuple[tuple[str, ...], ...], '[["she", "he"], ...]')
    rows = [_filled(row) for row in _table(path)]
    header, names = [cell.casefold() for cell in rows[0]], [name.casefold() for name in groups]
    if sorted(header) != sorted(names):
        return tuple(map(tuple, rows))
    order = [header.index(name) for name in names]
    return tuple(
        tuple(row[column] for column in order) if len(row) == len(order) else tuple(row)
        for row in rows[1:]
    )


def read_sets(path: Path) -> dict[str, tuple[str, ...]]:
    """A column for each group under its name, or the two columns `group` and `word`."""
    if _is_json(path):
        return _from_json(path, dict[str, tuple[str, ...]], '{"group": ["word", ...], ...}')
    header, *rows = _table(path)
    records = [dict(zip(header, row, strict=False)) for row in rows]
    for row in rows:
        if stray := [cell for n, cell in enumerate(row) if cell and not "".join(header[n : n + 1])]:
            raise UnslantError(f"{path}: {stray[0]!r} has no heading above it. Name its group.")
    group = next((cell for cell in header if cell.casefold() in _GROUP_HEADINGS), None)
    word = next((cell for cell in header if cell.casefold() in _WORD_HEADINGS), None)
    if group and word:
        entries = [(record.get(group, ""), record.get(word, "")) for record in records]
        if half := next((name or text for name, text in entries if not (name and text)), None):
            raise UnslantError(f"{path}: the row of {half!r} needs both a group and a word.")
    else:
        entries = [(name, record.get(name, "")) for name in header for record in records]
    sets: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for name, text in entries:
        if text:
            sets.setdefault(spellings.setdefault(name.casefold(), name), []).append(text)
    return {name: tuple(words) for name, words in sets.items()}


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _from_json(path: Path, shape: type[T], example: str) -> T:
    try:
        return TypeAdapter(shape).validate_python(json.loads(read_user_text(path)))
    except json.JSONDecodeError as error:
        raise UnslantError(f"{path}, line {error.lineno}: {error.msg}. Repair the JSON.") from error
    except (ValidationError, RecursionError) as error:
        raise UnslantError(f"{path} has the wrong shape. Write it as {example}.") from error


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell]


def _rows(path: Path) -> list[list[str]]:
    lines = read_user_text(path).splitlines()
    kept = (line for line in lines if not line.lstrip(' "').startswith(("#", "sep=")))
    cells = csv.reader((_SEPARATOR.sub(",", line) for line in kept), skipinitialspace=True)
    try:
        rows = [stripped for row in cells if any(stripped := [cell.strip() for cell in row])]
    except csv.Error as error:
        raise UnslantError(f"{path} is not a list of words ({error}). Check its quotes.") from error
    if not rows:
        raise UnslantError(f"{path} holds no words. Put one word on each line.")
    return rows


def _table(path: Path) -> list[list[str]]:
    """The rows of a file with several columns, less any title above them."""
    rows = _rows(path)
    for index, row in enumerate(rows[: _TITLE_ROWS + 1]):
        if len(_filled(row)) > 1:
            return rows[index:]
    raise UnslantError(f"{path} has one column. Separate the groups' words with commas or tabs.")
