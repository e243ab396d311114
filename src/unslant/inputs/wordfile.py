"""What a table means as a list: plain words, each group's words, or aligned tuples."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, StringConstraints

from unslant.core.errors import UnslantError
from unslant.core.progress import note, tell
from unslant.core.text import counted, listed
from unslant.inputs.columns import INDEX_HEADINGS, Wanted, label_key, split_columns
from unslant.inputs.decoding import (
    MAX_LIST_BYTES,
    parse_json,
    read_json,
    read_user_text,
    whole_characters,
)
from unslant.inputs.delimited import Missing, Row, width
from unslant.inputs.table import Table, kind_of, read_table

_WORD_HEADINGS = {"word", "words", "token", "tokens", "term", "terms", "name", "names"}
_GROUP_HEADINGS = {"group", "groups", "set", "category", "label", "sentiment", "polarity"}
_NOTE_HEADINGS = {"note", "notes", "comment", "comments", "remarks", "source", "description"}
_NUMBER = re.compile(r"[+\-\N{MINUS SIGN}]?(\d++[.,]?\d*+|[.,]\d++)(e[+-]?\d++)?%?", re.IGNORECASE)
_TITLE_ROWS = 3
_FEWEST_LABELS = 4

Sets = dict[str, tuple[str, ...]]
Word = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    BeforeValidator(lambda word: whole_characters(word) if isinstance(word, str) else word),
]
Read = TypeVar("Read", bound=Mapping[str, Sequence[str]] | Sequence[Any])


def read_words(path: Path) -> tuple[str, ...]:
    """One word or phrase to a line, several with a separator between them, or a table's column."""
    if _is_plain_json(path):
        return read_json(path, tuple[Word, ...], '["word", ...]')
    table, is_chosen = _table(path)
    return _words(table, range(len(table.header))) if is_chosen else words_in(table)


def read_sets(path: Path) -> Sets:
    """A column for each group under its name, or the two columns `group` and `word`."""
    if _is_plain_json(path):
        return read_json(path, dict[Word, tuple[Word, ...]], '{"group": ["word", ...], ...}')
    table, is_chosen = _table(path)
    return sets_in(table, is_chosen=is_chosen)


def read_tuples(path: Path, groups: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """A tuple to a row. A header, if there is one, names the groups in any order."""
    if _is_plain_json(path):
        return read_json(path, tuple[tuple[Word, ...], ...], '[["she", "he"], ...]')
    wanted = Wanted(groups)
    table = _under_header(_table(path)[0], wanted.are_in)
    places = wanted.places(path, table.header).values() if wanted.are_in(table.header) else None
    rows = (_filled_cells(table, row, places) for row in table.rows)
    return tuple(tuple(row) for row in rows if row)


def words_in(table: Table) -> tuple[str, ...]:
    """The column under a heading such as `word`, or the only one that is not numbers."""
    table = _under_header(table, lambda cells: _place(cells, _WORD_HEADINGS) is not None)
    place = _place(table.header, _WORD_HEADINGS)
    if place is not None and len(table.header) > 1:
        return _words(table, [place])
    columns = _filled_columns(table.rows)
    numeric = [place for place, cells in columns.items() if _are_numbers(cells)]
    if 0 < len(numeric) < len(columns):
        table = _under_heading_of_numbers(table, numeric[0])
        texts = [place for place in _filled_columns(table.rows) if place not in numeric]
        if len(texts) != 1:
            raise _ambiguous(table)
        rows = [row._replace(is_mixed=False) for row in table.rows]
        return _words(replace(table, rows=rows), texts)
    widths = Counter(len(row.cells) for row in table.rows)
    if len(columns) > 1 and (widths.total() > 1 or len(table.header) > 1):
        first = table.header or next(iter(table.rows)).cells
        usual = _place(first, _GROUP_HEADINGS | _NOTE_HEADINGS)
        is_headed = len(table.header) > 1 or usual is not None
        if is_headed or any(map(_are_labels, columns.values())):
            raise _ambiguous(table)
        if len(widths) == 1:
            tell(f"{table.name} has no heading `word`, so every cell is a word. {_how(table)}")
    return _words(table)


def sets_in(table: Table, *, is_chosen: bool = False) -> Sets:
    table = _under_header(table, names_group_and_word, after_any_title=True)
    table = _under_header(table, lambda cells: width(cells) > 1, after_any_title=True)
    if not table.header:
        problem = "has one column. Separate the groups' words with commas or tabs."
        raise UnslantError(f"{table.name} {problem}") if table.rows else _no_words(table)
    sets: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    is_long = names_group_and_word(table.header)
    for name, word in _by_row(table) if is_long else _by_column(table, is_chosen):
        sets.setdefault(spellings.setdefault(label_key(name), str(name)), []).append(word)
    if not sets:
        raise _no_words(table)
    return {name: tuple(words) for name, words in sets.items()}


def names_group_and_word(header: Sequence[str]) -> bool:
    return None not in (_place(header, _GROUP_HEADINGS), _place(header, _WORD_HEADINGS))


def announced(path: object, read: Read) -> Read:
    note(f"Read {path}: {summary(read)}.")
    return read


def summary(read: Mapping[str, Sequence[str]] | Sequence[Any]) -> str:
    """What was read, in enough detail for the user to notice a heading taken for a word."""
    if isinstance(read, Mapping):
        sizes = [f"{name[:40]}, {len(words):,}" for name, words in read.items()]
        if sizes:
            sizes[0] += " word" if sizes[0].endswith(" 1") else " words"
        more = f"; and {len(sizes) - 8:,} more" if len(sizes) > 8 else ""
        return f"{counted(len(sizes), 'group')}: {'; '.join(sizes[:8])}{more}"
    first = read[0] if read else ""
    noun, first = ("word", first) if isinstance(first, str) else ("row", ", ".join(first))
    return f"{counted(len(read), noun)}, starting with {first[:40]!r}"


def _is_plain_json(path: Path) -> bool:
    """Records, and columns named `group` and `word`, make a table like any other."""
    if kind_of(path) != "JSON":
        return False
    document = parse_json(path, read_user_text(path))
    if isinstance(document, dict):
        return not names_group_and_word(list(document))
    return not (isinstance(document, list) and document and isinstance(document[0], dict))


def _table(path: Path) -> tuple[Table, bool]:
    """The file's table, and whether it was cut down to columns that the user named."""
    file, named = split_columns(path)
    table = read_table(file, None, MAX_LIST_BYTES)
    table = replace(table, rows=list(table.rows))
    if not named:
        return table, False
    wanted = Wanted.named(named)
    table = _under_header(table, wanted.are_in, after_any_title=True)
    first = next((row.cells for row in table.rows), [])
    places = wanted.places(file, table.header or first)
    rows = [Row(row.line, [row.cell(n) for n in places.values()]) for row in table.rows]
    return replace(table, header=list(places), rows=rows), True


def _by_row(table: Table) -> Iterable[tuple[str, str]]:
    group, word = (_place(table.header, names) or 0 for names in (_GROUP_HEADINGS, _WORD_HEADINGS))
    for row in table.rows:
        name, text = row.cell(group), row.cell(word)
        if row.cells == table.header:  # Files that were joined repeat it.
            continue
        if bool(name) != bool(text):
            raise table.error(row, f"the row of {name or text!r} needs both a group and a word.")
        yield from ((name, text) for text in _filled_cells(table, row, [word]))


def _by_column(table: Table, is_chosen: bool) -> Iterable[tuple[str, str]]:
    for row in table.rows:
        _filled_cells(table, row)  # This refuses stray quotes and separators.
    name, columns = table.name, _filled_columns(table.rows)
    has_text = not all(map(_are_numbers, columns.values()))
    for place, cells in sorted(columns.items()):
        heading = table.header[place] if place < len(table.header) else ""
        is_index = place == 0 and label_key(heading) in INDEX_HEADINGS
        if is_index and all(map(str.isdecimal, cells)):
            continue
        if not heading:
            raise UnslantError(f"{name}: {cells[0]!r} has no heading above it. Name its group.")
        if not is_chosen and (doubt := _not_a_group(heading, cells, has_text)):
            option = f" Or write {name}:GROUP,GROUP or {name}:group=HEADING,word=HEADING."
            raise UnslantError(
                f"{name}: the column {heading!r} {doubt}, so it may not be a group's words. "
                "Delete it or, if it labels each row, name the columns group and word."
                + (option if isinstance(name, Path) else "")
            )
        yield from ((heading, cell) for cell in cells)


def _not_a_group(heading: str, cells: list[str], has_text: bool) -> str | None:
    if _are_labels(cells):
        return f"repeats {Counter(cells).most_common(1)[0][0][:40]!r}"
    if has_text and _are_numbers(cells):
        return "holds numbers"
    return "holds notes" if label_key(heading) in _NOTE_HEADINGS else None


def _place(header: Sequence[str], headings: set[str]) -> int | None:
    return next((n for n, cell in enumerate(header) if label_key(cell) in headings), None)


def _words(table: Table, places: Sequence[int] | None = None) -> tuple[str, ...]:
    words = [word for row in table.rows for word in _filled_cells(table, row, places)]
    if not words:
        raise _no_words(table)
    return tuple(dict.fromkeys(words))


def _no_words(table: Table) -> UnslantError:
    return UnslantError(f"{table.name} holds no words. Put one word on each line.")


def _ambiguous(table: Table) -> UnslantError:
    first = table.header or next(iter(table.rows)).cells
    columns = listed([cell[:40] for cell in first if cell])
    return UnslantError(f"{table.name} has several columns of text ({columns}). {_how(table)}")


def _how(table: Table) -> str:
    option = f", or write {table.name}:HEADING" if isinstance(table.name, Path) else ""
    return f"To read one column, head it `word`{option}."


def _under_header(
    table: Table, is_header: Callable[[list[str]], bool], *, after_any_title: bool = False
) -> Table:
    """The rows below the header, if one of the first rows is a header."""
    rows = list(table.rows)
    for index, row in enumerate(() if table.header else rows[: _TITLE_ROWS + 1]):
        if is_header(row.cells) and (after_any_title or rows[index + 1 :]):
            # A lower-case row as wide as the header is no title: `nurse` and `name` are both words.
            peers = [each.cells for each in rows[:index] if width(each.cells) >= width(row.cells)]
            if after_any_title or not any("".join(cells).islower() for cells in peers):
                return _with_header(table, row.cells, rows[index + 1 :])
    return replace(table, rows=rows)


def _with_header(table: Table, header: list[str], rows: list[Row]) -> Table:
    # R gives its column of row numbers no cell in the header.
    if rows and all(len(row.cells) == len(header) + 1 and row.cells[0].isdecimal() for row in rows):
        header = ["", *header]
    if header[0] and not any(header[1:]):
        header = header[:1]
    for row in rows if len(header) > 1 else ():
        if stray := next(filter(None, row.cells[len(header) :]), None):
            raise table.error(
                row,
                f"{stray[:40]!r} has no heading above it. Name its column, or put double quotes "
                "around a cell that holds the separator.",
            )
    return replace(table, header=header, rows=rows)


def _under_heading_of_numbers(table: Table, place: int) -> Table:
    """Text above a column of numbers is a heading, and so is the gap above pandas' index."""
    rows = list(table.rows)
    first = next(n for n, row in enumerate(rows) if _NUMBER.fullmatch(row.cell(place)))
    for index in reversed(range(0 if table.header else min(first, _TITLE_ROWS + 1))):
        above = rows[index].cell(place)
        is_text = any(map(str.isalpha, above)) and above.upper() not in ("NA", "N/A", "NAN", "NULL")
        if is_text or (place == 0 and not above):
            return _with_header(table, rows[index].cells, rows[index + 1 :])
    return table


def _filled_cells(table: Table, row: Row, places: Iterable[int] | None = None) -> list[str]:
    """Under a header, `NA` is an empty cell."""
    if row.is_mixed and min(len(row.cells), len(table.header)) < 2:
        raise table.error(
            row,
            "it has another separator than the rest. Keep to one of comma, semicolon, tab and "
            "bar, or put double quotes around a word that holds one.",
        )
    cells = row.cells if places is None else list(map(row.cell, places))
    if any("\n" in cell for cell in cells):
        raise table.error(row, "a quote is not closed on its line. Check its quotes.")
    return [
        str(cell)
        for cell in cells
        if cell and not (isinstance(cell, Missing) and (table.header or cell == "#N/A"))
    ]


def _filled_columns(rows: Iterable[Row]) -> dict[int, list[str]]:
    """The filled cells of each column that has any."""
    columns = defaultdict(list)
    for row in rows:
        for place, cell in enumerate(row.cells):
            if cell and not isinstance(cell, Missing):
                columns[place].append(cell)
    return columns


def _are_numbers(cells: list[str]) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > max(1, len(cells) / 2)


def _are_labels(cells: list[str]) -> bool:
    return len(cells) >= _FEWEST_LABELS and len(set(cells)) <= len(cells) / 2
