"""Word lists as people type them and spreadsheets save them: text, CSV or JSON."""

import csv
import json
import math
import re
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, TypeVar

from charset_normalizer import from_bytes
from pydantic import StringConstraints, TypeAdapter

from unslant.errors import UnslantError
from unslant.files import note_input

MAX_LIST_BYTES = 8 * 2**20
_WORD_HEADINGS = {"word", "words", "token", "tokens", "term", "terms", "name", "names"}
_GROUP_HEADINGS = {"group", "groups", "set", "category", "label", "sentiment", "polarity"}
_SEPARATOR = re.compile(r"[,;\t|]")
_COMMENT = re.compile(r'^[\s"]*(#|sep=|```).*|\s#\s[^"#]*$')
_TITLE_ROWS = 3
_FEWEST_LABELS = 4

_Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
T = TypeVar("T")


def read_user_text(path: Path, limit: int = MAX_LIST_BYTES) -> str:
    """A file in UTF-8, UTF-16 or Windows-1252, with or without a byte order mark."""
    note_input(path)
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(content) > limit:
        raise UnslantError(
            f"{path} is over the limit of {limit >> 20} MB. Check that it is the right file."
        )
    # Almost any bytes are valid Windows-1252, so it comes last however likely the text looks.
    encodings = ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(
        content, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False
    )
    text = min(matches, key=lambda match: encodings.index(match.encoding), default=None)
    if text is None or "\0" in str(text):
        raise UnslantError(f"{path} is not plain text. Save it as UTF-8 text or CSV.")
    return str(text)


def label_key(label: str) -> str:
    """What the spellings of a heading or a group's name share."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def read_words(path: Path) -> tuple[str, ...]:
    """One word or phrase to a line, or several with commas, semicolons or tabs between them.

    `#` starts a comment. Under a heading such as `word`, only that column is read.
    """
    if is_json(path):
        return read_json(path, tuple[_Word, ...], '["word", ...]')
    rows = _rows(path)
    for index, row in enumerate(rows[: _TITLE_ROWS + 1]):
        column, below = _column(row, _WORD_HEADINGS), rows[index + 1 :]
        if column is not None and below:
            if len(_filled(row)) == 1 and column == 0:
                rows = below
            elif not any(any(cells[len(row) :]) for cells in below):
                rows = [cells[column : column + 1] for cells in below]
            break
        # `nurse` above `name` is no title: both are words of the list.
        if "".join(row).islower():
            break
    if words := tuple(dict.fromkeys(word for row in rows for word in _filled(row))):
        return words
    raise _no_words(path)


def read_tuples(path: Path, groups: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """A tuple to a row. A header, if there is one, names the groups in any order."""
    if is_json(path):
        return read_json(path, tuple[tuple[_Word, ...], ...], '[["she", "he"], ...]')
    rows, names = _table(path), list(map(label_key, groups))
    for index, row in enumerate(rows[: _TITLE_ROWS + 1]):
        header = list(map(label_key, row))
        if set(names) <= set(header):
            # A pair such as `female, male` may also stand among the first rows of a bare list.
            if any("".join(above).islower() for above in rows[:index]):
                break
            order = [header.index(name) for name in names]
            rows = [
                [cell for n in order for cell in cells[n : n + 1]] + cells[len(header) :]
                for cells in rows[index + 1 :]
            ]
            break
    return tuple(tuple(_filled(row)) for row in rows if any(row))


def read_sets(path: Path) -> dict[str, tuple[str, ...]]:
    """A column for each group under its name, or the two columns `group` and `word`."""
    if is_json(path):
        return read_json(path, dict[_Word, tuple[_Word, ...]], '{"group": ["word", ...], ...}')
    return sets_in(path, _table(path))


def sets_in(path: Path | str, table: list[list[str]]) -> dict[str, tuple[str, ...]]:
    start = next((n for n, row in enumerate(table[: _TITLE_ROWS + 1]) if _names_both(row)), 0)
    header, *rows = table[start:]
    for row in rows:
        if stray := [cell for n, cell in enumerate(row) if cell and not "".join(header[n : n + 1])]:
            raise UnslantError(f"{path}: {stray[0]!r} has no heading above it. Name its group.")
    columns = [["".join(row[n : n + 1]) for row in rows] for n in range(len(header))]
    group, word = _column(header, _GROUP_HEADINGS), _column(header, _WORD_HEADINGS)
    if group is not None and word is not None:
        entries = list(zip(columns[group], columns[word], strict=True))
        if half := next((name or text for name, text in entries if not (name and text)), None):
            raise UnslantError(f"{path}: the row of {half!r} needs both a group and a word.")
    else:
        entries = []
        for name, cells in zip(header, map(_filled, columns), strict=True):
            _refuse_labels(path, name, cells)
            entries += [(name, cell) for cell in cells]
    sets: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for name, text in entries:
        sets.setdefault(spellings.setdefault(label_key(name), name), []).append(text)
    if not sets:
        raise _no_words(path)
    return {name: tuple(words) for name, words in sets.items()}


def is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def read_json(path: Path, shape: type[T], example: str) -> T:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if twice := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
            raise UnslantError(f"{path} has the key {twice[0]!r} twice. Merge the two lists.")
        return dict(pairs)

    try:
        document = json.loads(read_user_text(path), object_pairs_hook=without_repeats)
        validated = TypeAdapter(shape).validate_python(document)
    except json.JSONDecodeError as error:
        raise UnslantError(
            f"{path}, line {error.lineno}, column {error.colno}: {error.msg}. JSON takes straight "
            "double quotes, no comments and no comma after the last item."
        ) from error
    except (ValueError, RecursionError) as error:
        raise UnslantError(
            f"{path} has the wrong shape or an empty entry. Write it as {example}."
        ) from error
    if not validated:
        raise UnslantError(f"{path} is empty. Write it as {example}.")
    return validated


def _refuse_labels(path: Path | str, heading: str, cells: list[str]) -> None:
    """A column of labels or notes would otherwise pass for a group."""
    counts = Counter(cells)
    if len(cells) >= _FEWEST_LABELS and len(counts) <= len(cells) / 2:
        raise UnslantError(
            f"{path}: the column {heading!r} repeats {counts.most_common(1)[0][0]!r}, so it is not "
            "a group's words. Delete it or, if it labels each row, name the columns group and word."
        )


def _column(header: list[str], headings: set[str]) -> int | None:
    return next((n for n, cell in enumerate(header) if label_key(cell) in headings), None)


def _names_both(header: list[str]) -> bool:
    return None not in (_column(header, _GROUP_HEADINGS), _column(header, _WORD_HEADINGS))


def _filled(row: list[str]) -> list[str]:
    return [cell for cell in row if cell]


def _no_words(path: Path | str) -> UnslantError:
    return UnslantError(f"{path} holds no words. Put one word on each line.")


def _rows(path: Path) -> list[list[str]]:
    # Files that were joined with `cat` have a byte order mark at each seam.
    lines = read_user_text(path).replace("\ufeff", "").splitlines()
    kept = (_SEPARATOR.sub(",", _COMMENT.sub("", line)) + "\n" for line in lines)
    reader = csv.reader(kept, skipinitialspace=True)
    rows, line = [], 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any("\n" in cell for cell in cells):
                raise csv.Error("a quote is not closed on its line")
            if any(cells):
                rows.append(cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnslantError(
            f"{path}, line {line}: {error}. Check its quotes, and give each word its own cell."
        ) from error
    if not rows:
        raise _no_words(path)
    return rows


def _table(path: Path) -> list[list[str]]:
    """The rows of a file with several columns, less any title above them."""
    rows = _rows(path)
    for index, row in enumerate(rows[: _TITLE_ROWS + 1]):
        if len(_filled(row)) > 1:
            return rows[index:]
    raise UnslantError(f"{path} has one column. Separate the groups' words with commas or tabs.")
