"""Text with separators, parsed by the `csv` module. A file has one separator."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import AnyStr, NamedTuple

from unslant.core.errors import UnslantError
from unslant.inputs.columns import Wanted

# In order of preference, as notes and numbers often hold the later ones.
_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"
_TITLE_LINES = 20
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

csv.field_size_limit(2**31 - 1)


class Missing(str):
    """What R, pandas or Excel write, without quotes, in a cell that has no value."""


class Row(NamedTuple):
    line: int
    cells: list[str]
    is_mixed: bool = False
    """It holds a separator other than the file's, outside quotes."""


class Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]
    lacks_a_cell: bool = False
    """R's write.table gives the column of row numbers no heading, not even an empty one."""

    @property
    def columns(self) -> list[str]:
        return [""] * self.lacks_a_cell + self.cells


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
    for number, line in enumerate(lines[:_TITLE_LINES], start=1):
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
        yield separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def header_and_rows(
    path: Path, text: Iterable[str], wanted: Wanted
) -> tuple[list[str], Iterator[Row]]:
    """With no header, the widest of the first lines stands for one, for an error to show."""
    lines = iter(text)
    top = list(islice(lines, _TITLE_LINES))
    if header := find_header(top, wanted):
        below = enumerate(chain(top[header.line :], lines), start=header.line + 1)
        return header.columns, _rows(path, below, header.separator)
    rows = ([cell.strip() for cell in cells if cell] for line in top for _, cells in _splits(line))
    return max(rows, key=len, default=[]), iter(())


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
    return list(_rows(path, enumerate(lines, start=1), separator, is_list=True))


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
    split = (
        (number, line.split(separator.strip(" ") or None)) for number, line in chain(top, lines)
    )
    rows = (Row(number, [cell.strip() for cell in cells]) for number, cells in split)
    return (row for row in rows if any(row.cells))


def _refuse_markup(path: Path, text: str, remedy: str) -> None:
    if _NOT_A_LIST.match(text):
        raise UnslantError(f"{path} holds JSON or markup. End its name in .json, or {remedy}.")


def _separator(text: str) -> str:
    """The one that most lines have outside quotes."""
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


def _rows(
    path: Path, lines: Iterable[tuple[int, str]], separator: str, *, is_list: bool = False
) -> Iterator[Row]:
    record: list[tuple[int, str]] = []
    other_separator = re.compile(f"[{_SEPARATORS.replace(separator, '')}]")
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
            row = Row(record[0][0], [cell.strip() for cell in cells])
            if is_list:
                typed = "".join(line for _, line in record)
                marked = _MISSING.intersection(row.cells)
                bare = {cell for cell in marked if f'"{cell}"' not in typed}
                parts = _QUOTED.sub("x", typed).split(separator)
                row = Row(
                    row.line,
                    [Missing(cell) if cell in bare else cell for cell in row.cells],
                    any(other_separator.search(part.strip()) for part in parts),
                )
            if any(row.cells):
                yield row
            record.clear()
    except csv.Error as error:
        shown = "," if separator == _NO_SEPARATOR else separator
        raise UnslantError(
            f"{path}, line {record[0][0]}: a quote is not closed at the end of its cell ({error}). "
            f"Put double quotes around a cell that holds {shown!r} or a quote, and double the "
            "quotes inside it."
        ) from error
