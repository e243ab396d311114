"""Text with separators, parsed by the `csv` module. A file has one separator."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import AnyStr, NamedTuple

from unslant.core.errors import UnslantError
from unslant.inputs.columns import Header, Wanted

# In order of preference, as notes and numbers often hold the later ones.
_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"
TITLE_LINES = 20
_LINES_THAT_SHOW_A_SEPARATOR = 200
_COMMENT = re.compile(r'^[\s"]*(#(?!N/A)|sep=|```).*|\s#\s[^"#]*$')
_QUOTED = re.compile(r'"[^"]*"')
# A quote in a comment opens no cell.
_LINE_OR_QUOTED = re.compile(r'^( *"?[#;].*)|"[^"]*"', re.MULTILINE)
_NOT_A_LIST = re.compile(r"""\s*([\[{]\s*["'\[{]|\{\\rtf|<!doctype|<html|<\?xml)""", re.IGNORECASE)
# R's write.table puts spaces between cells, and quotes around all text.
_R_ROW = re.compile(r'"[^"]*+"(?: (?:"[^"]*+"|[-+.\w]++))++')
_R_ROW_NUMBER = re.compile(r'"\d+"([\t;|, ])')
_MISSING = frozenset({"NA", "N/A", "#N/A", "<NA>", "NaN", "NULL"})

Lines = Iterable[tuple[int, str]]
"""Each with its number."""

csv.field_size_limit(2**31 - 1)


class Missing(str):
    """What R, pandas or Excel write, without quotes, in a cell that has no value."""


class Row(NamedTuple):
    line: int
    cells: list[str]
    is_mixed: bool = False
    """It holds a separator other than the file's, outside quotes."""

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""


def width(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def guess_separator(
    lines: Sequence[AnyStr],
    candidates: Iterable[AnyStr],
    score: Callable[[AnyStr], float] | None = None,
) -> AnyStr | None:
    """The candidate that best splits a sample of lines, or None if none splits them.

    The best is the one that most lines hold, unless `score` says how well each fits. Only those
    that occur in the sample are scored, a score of 0 rules one out, and the earlier wins a tie.
    """
    scores = {}
    for candidate in candidates:
        if holding := sum(candidate in line for line in lines):
            scores[candidate] = score(candidate) if score else holding
    return max(filter(scores.get, scores), key=scores.__getitem__, default=None)


def find_header(lines: Sequence[str], wanted: Wanted) -> Header | None:
    """The first line that has the wanted columns. It shows the separator."""
    for number, line in enumerate(lines[:TITLE_LINES], start=1):
        for separator, cells in _splits(line):
            if not wanted.are_in(cells):
                continue
            below = "".join(lines[number : number + 1])
            if (row_number := _R_ROW_NUMBER.match(below)) and line.startswith('"'):
                with suppress(csv.Error):
                    rows = csv.reader(lines[number:], delimiter=row_number[1])
                    if len(next(rows)) == len(cells) + 1:
                        return Header(number, row_number[1], cells, lacks_a_cell=True)
            # A lone column does not show its separator, and its commas may well be unquoted.
            return Header(number, separator if len(cells) > 1 else _NO_SEPARATOR, cells)
    return None


def _splits(line: str) -> Iterator[tuple[str, list[str]]]:
    for separator in " " if _R_ROW.fullmatch(line.strip()) else reversed(_SEPARATORS):
        yield separator, split_line(line, separator)


def split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def header_and_rows(
    path: Path, text: Iterable[str], wanted: Wanted
) -> tuple[Header, Iterator[Row]]:
    """If the columns are not found, the header is the likeliest line, for an error to show."""
    lines = iter(text)
    top = list(islice(lines, TITLE_LINES))
    first = next(filter(None, map(str.strip, top)), "")
    header = None
    if first and wanted.assume_header and not find_header([first], wanted):
        header = wanted.assume_header(path, first)
    header = header or find_header(top, wanted)
    if not header:
        # A line that opens a quote, and those after it, may lie inside someone's document.
        outside = takewhile(lambda line: line.count('"') % 2 == 0, filter(str.strip, top))
        splits = [max((cells for _, cells in _splits(line)), key=width) for line in outside]
        likeliest = max(splits, key=lambda cells: min(width(cells), 2), default=[])
        return Header(0, ",", [cell.strip() for cell in likeliest if cell]), iter(())
    below = enumerate(chain(top[header.line :], lines), start=header.line + 1)
    if header.has_quoting:
        return header, _rows(path, below, header.separator)
    return header, _unquoted_rows(below, header.separator, len(header.cells))


def is_missing(cell: str) -> bool:
    """Whether this is what R, pandas or Excel write in a cell that has no value."""
    return cell in _MISSING


def rows_of_a_list(path: Path, text: str) -> list[Row]:
    """A list may have comments, and need have no header."""
    _refuse_markup(path, text, "put one word on each line")
    # Files that were joined with `cat` have a byte order mark at each seam.
    lines = text.replace("\ufeff", "").splitlines()
    for number, line in enumerate(lines):
        # At the top, `; Text` is a comment even if semicolons separate the cells below.
        if line.strip("; \t") and not re.fullmatch(r";+ [^;]*", line):
            break
        lines[number] = ""
    separator = _separator("\n".join(lines))
    other_separator = re.compile(f"[{_SEPARATORS.replace(separator, '')}]")
    rows = []
    for number, raw, typed in records(path, enumerate(lines, start=1), separator, is_list=True):
        cells = [cell.strip() for cell in raw]
        unquoted = {cell for cell in cells if is_missing(cell) and f'"{cell}"' not in typed}
        parts = _QUOTED.sub("x", typed).split(separator)
        is_mixed = any(other_separator.search(part.strip()) for part in parts)
        rows.append(Row(number, [Missing(c) if c in unquoted else c for c in cells], is_mixed))
    return [row for row in rows if any(row.cells)]


def rows_of_a_long_list(path: Path, text: Iterable[str]) -> Iterator[Row]:
    """Rows as they are read. If the first lines show no separator, it is the space."""
    numbered = enumerate(text, start=1)
    lines = ((number, line) for number, line in numbered if not line.startswith(("# ", "#\n")))
    top = list(islice(lines, _LINES_THAT_SHOW_A_SEPARATOR))
    sample = "".join(line for _, line in top)
    _refuse_markup(path, sample, "save it as CSV")
    separator = _separator(sample)
    if 2 * sum(separator in line for _, line in top) <= sum(bool(line.strip()) for _, line in top):
        separator = " "
    if separator in ",;" or re.search(r'(?m)^".*"\s', sample):
        return _rows(path, chain(top, lines), separator)
    # Programs that write tabs or spaces seldom quote, and a quote may be a term of its own.
    return _unquoted_rows(chain(top, lines), separator)


def _refuse_markup(path: Path, text: str, remedy: str) -> None:
    if _NOT_A_LIST.match(text):
        raise UnslantError(f"{path} holds JSON or markup. End its name in .json, or {remedy}.")


def _separator(text: str) -> str:
    """The separator that most lines have, outside quotes and comments."""
    typed = [line.strip() for line in text.split("\n") if line.strip()]
    if typed[1:] and all(map(_R_ROW.fullmatch, typed[1:])):
        return " "
    unquoted = _LINE_OR_QUOTED.sub(lambda match: match[1] or "x", text)
    lines = (_COMMENT.sub("", line).strip() for line in unquoted.split("\n"))
    filled = list(filter(None, lines))
    plain = [line for line in filled if line[0] != ";"]
    # A line that starts with `;` is a comment, unless all do: the first column is then empty.
    counted = plain if len(plain) > 1 or len(filled) < 3 else filled
    return guess_separator(counted, _SEPARATORS) or ","


def _unquoted_rows(lines: Lines, separator: str, most_cells: int = 0) -> Iterator[Row]:
    """A space stands for any white space. Else the last of `most_cells` takes the line's rest."""
    for number, line in lines:
        cells = line.split() if separator == " " else line.split(separator, most_cells - 1)
        if any(stripped := [cell.strip() for cell in cells]):
            yield Row(number, stripped)


def _rows(path: Path, lines: Lines, separator: str) -> Iterator[Row]:
    for number, cells, _ in records(path, lines, separator):
        if any(stripped := [cell.strip() for cell in cells]):
            yield Row(number, stripped)


def records(
    path: Path, lines: Lines, separator: str, *, is_list: bool = False
) -> Iterator[tuple[int, list[str], str]]:
    """Each record's first line number, its cells, and its text. A list loses its comments."""
    record: list[tuple[int, str]] = []
    space_after_quote = re.compile(rf'(?<!")" ++(?={re.escape(separator)}|$)')

    def feed() -> Iterator[str]:
        for number, line in lines:
            if is_list:
                # Inside a quoted cell, no line is a comment.
                if not record:
                    is_comment = separator != ";" and line.lstrip().startswith(";")
                    line = "" if is_comment else _COMMENT.sub("", line)
                line = space_after_quote.sub('"', line) + "\n"
            record.append((number, line))
            yield line

    try:
        for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
            yield record[0][0], cells, "".join([line for _, line in record])
            record.clear()
    except csv.Error as error:
        shown = "," if separator == _NO_SEPARATOR else separator
        raise UnslantError(
            f"{path}, line {record[0][0]}: a quote is not closed at the end of its cell ({error}). "
            f"Put double quotes around a cell that holds {shown!r} or a quote, and double the "
            "quotes inside it."
        ) from error
