"""What a table means as a list: plain words, each group's words, or aligned tuples."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, StringConstraints, TypeAdapter

from unslant.core.errors import UnslantError
from unslant.core.progress import note, tell
from unslant.core.text import listed
from unslant.inputs.cells import (
    are_labels,
    are_numbers,
    cell_at,
    filled_cells,
    filled_columns,
    under_header,
    under_heading_of_numbers,
    width,
)
from unslant.inputs.columns import Wanted, label_key, split_columns
from unslant.inputs.decoding import MAX_LIST_BYTES, parse_json, read_user_text, whole_characters
from unslant.inputs.delimited import Row
from unslant.inputs.table import Table, read_table

_WORD_HEADINGS = {"word", "words", "token", "tokens", "term", "terms", "name", "names"}
_GROUP_HEADINGS = {"group", "groups", "set", "category", "label", "sentiment", "polarity"}
_NOTE_HEADINGS = {"note", "notes", "comment", "comments", "remarks", "source", "description"}

Sets = dict[str, tuple[str, ...]]
Word = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    BeforeValidator(lambda word: whole_characters(word) if isinstance(word, str) else word),
]
T = TypeVar("T")
Read = TypeVar("Read", bound=Mapping[str, Sequence[str]] | Sequence[Any])


def read_words(path: Path) -> tuple[str, ...]:
    """One word or phrase to a line, several with a separator between them, or a table's column."""
    if _is_plain_json(path):
        return read_json(path, tuple[Word, ...], '["word", ...]')
    table, is_chosen = _table(path)
    return (
        _distinct(table, filled_cells(table, range(len(table.header))))
        if is_chosen
        else words_in(table)
    )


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
    table = under_header(_table(path)[0], wanted.are_in)
    places = wanted.places(path, table.header).values() if wanted.are_in(table.header) else None
    rows = (
        filled_cells(replace(table, rows=[row]), places or range(len(row.cells)))
        for row in table.rows
    )
    return tuple(tuple(row) for row in rows if row)


def words_in(table: Table) -> tuple[str, ...]:
    """The column under a heading such as `word`, or the only one that is not numbers."""
    table = under_header(table, lambda cells: _place(cells, _WORD_HEADINGS) is not None)
    place = _place(table.header, _WORD_HEADINGS)
    if place is not None and len(table.header) > 1:
        return _distinct(table, filled_cells(table, [place]))
    columns = filled_columns(table.rows)
    numeric = [place for place, cells in columns.items() if are_numbers(cells)]
    if 0 < len(numeric) < len(columns):
        table = under_heading_of_numbers(table, numeric[0])
        texts = [place for place in filled_columns(table.rows) if place not in numeric]
        if len(texts) != 1:
            raise _ambiguous(table)
        rows = [row._replace(is_mixed=False) for row in table.rows]
        return _distinct(table, filled_cells(replace(table, rows=rows), texts))
    widths = Counter(len(row.cells) for row in table.rows)
    if len(columns) > 1 and (widths.total() > 1 or len(table.header) > 1):
        first = table.header or next(iter(table.rows)).cells
        usual = _place(first, _GROUP_HEADINGS | _NOTE_HEADINGS)
        is_headed = len(table.header) > 1 or usual is not None
        if is_headed or any(map(are_labels, columns.values())):
            raise _ambiguous(table)
        if len(widths) == 1:
            tell(f"{table.name} has no heading `word`, so every cell is a word. {_how(table)}")
    return _distinct(table, filled_cells(table))


def sets_in(table: Table, *, is_chosen: bool = False) -> Sets:
    table = under_header(table, names_group_and_word, after_any_title=True)
    table = under_header(table, lambda cells: width(cells) > 1, after_any_title=True)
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
    """Enough to show a heading that was taken for a word, or a word for a heading."""
    if isinstance(read, Mapping):
        sizes = [f"{name[:40]}, {len(words):,}" for name, words in read.items()]
        if sizes:
            sizes[0] += " word" if sizes[0].endswith(" 1") else " words"
        more = f"; and {len(sizes) - 8:,} more" * (len(sizes) > 8)
        return f"{len(sizes):,} group{'s' * (len(sizes) != 1)}: {'; '.join(sizes[:8])}{more}"
    first = read[0] if read else ""
    noun, first = ("word", first) if isinstance(first, str) else ("row", ", ".join(first))
    return f"{len(read):,} {noun}{'s' * (len(read) != 1)}, starting with {first[:40]!r}"


def read_json(path: Path, shape: type[T], example: str) -> T:
    try:
        validated = TypeAdapter(shape).validate_python(parse_json(path, read_user_text(path)))
    except ValueError as error:
        raise UnslantError(
            f"{path} has the wrong shape or an empty entry. Write it as {example}."
        ) from error
    if not validated:
        raise UnslantError(f"{path} is empty. Write it as {example}.")
    return validated


def _is_plain_json(path: Path) -> bool:
    """Records, and columns named `group` and `word`, make a table like any other."""
    if path.suffix.lower() != ".json":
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
    table = under_header(table, wanted.are_in, after_any_title=True)
    first = next((row.cells for row in table.rows), [])
    places = wanted.places(file, table.header or first)
    rows = [Row(row.line, [cell_at(row, n) for n in places.values()]) for row in table.rows]
    return replace(table, header=list(places), rows=rows), True


def _by_row(table: Table) -> Iterable[tuple[str, str]]:
    group, word = (_place(table.header, names) or 0 for names in (_GROUP_HEADINGS, _WORD_HEADINGS))
    for row in table.rows:
        name, text = cell_at(row, group), cell_at(row, word)
        if row.cells == table.header:  # Files that were joined repeat it.
            continue
        if bool(name) != bool(text):
            raise table.error(row, f"the row of {name or text!r} needs both a group and a word.")
        yield from ((name, text) for text in filled_cells(replace(table, rows=[row]), [word]))


def _by_column(table: Table, is_chosen: bool) -> Iterable[tuple[str, str]]:
    filled_cells(table)
    columns = filled_columns(table.rows)
    has_text = not all(map(are_numbers, columns.values()))
    for place, cells in sorted(columns.items()):
        heading = table.header[place] if place < len(table.header) else ""
        is_index = place == 0 and label_key(heading) in ("", "id", "index", "unnamed: 0")
        if is_index and all(map(str.isdecimal, cells)):
            continue
        if not heading:
            raise UnslantError(
                f"{table.name}: {cells[0]!r} has no heading above it. Name its group."
            )
        if not is_chosen and (doubt := _not_a_group(heading, cells, has_text)):
            option = (
                f" Or write {table.name}:GROUP,GROUP or {table.name}:group=HEADING,word=HEADING."
            )
            raise UnslantError(
                f"{table.name}: the column {heading!r} {doubt}, so it may not be a group's words. "
                "Delete it or, if it labels each row, name the columns group and word."
                + option
                * isinstance(table.name, Path)
            )
        yield from ((heading, cell) for cell in cells)


def _not_a_group(heading: str, cells: list[str], has_text: bool) -> str | None:
    if are_labels(cells):
        return f"repeats {Counter(cells).most_common(1)[0][0][:40]!r}"
    if has_text and are_numbers(cells):
        return "holds numbers"
    return "holds notes" if label_key(heading) in _NOTE_HEADINGS else None


def _place(header: Sequence[str], headings: set[str]) -> int | None:
    return next((n for n, cell in enumerate(header) if label_key(cell) in headings), None)


def _distinct(table: Table, words: list[str]) -> tuple[str, ...]:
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
