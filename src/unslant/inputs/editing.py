"""A copy of a user's table in which some cells of text are changed, and every other is kept."""

import csv
import io
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from unslant.core.errors import UnslantError
from unslant.core.files import replacing
from unslant.inputs.columns import Wanted
from unslant.inputs.decoding import read_user_text
from unslant.inputs.delimited import find_header
from unslant.inputs.sheet import read_sheet
from unslant.search.documents import MAX_CORPUS_BYTES

Edit = Callable[[Mapping[str, str]], Mapping[str, str]]
"""From a row's wanted cells, by their column, to those that change."""

_KINDS = {
    ".csv": "CSV",
    ".tsv": "CSV",
    ".jsonl": "JSON Lines",
    ".ndjson": "JSON Lines",
    ".parquet": "Parquet",
    ".pq": "Parquet",
}


def copy_edited(path: Path, output: Path, wanted: Wanted, edit_of: Callable[[int], Edit]) -> None:
    """`edit_of` is given the number of rows."""
    kind = _KINDS.get(path.suffix.lower())
    if kind is None:
        raise UnslantError(f"{path} is not a .csv, .tsv, .jsonl or .parquet file. Save it as one.")
    if _KINDS.get(output.suffix.lower()) != kind:
        raise UnslantError(f"The copy of {path} is {kind} too. End {output} in {path.suffix}.")
    # This refuses a faulty file with the place of its fault.
    sheet = read_sheet(path, *wanted.required, optional=wanted.optional, limit=MAX_CORPUS_BYTES)
    edit = edit_of(len(sheet.lines))

    def changes(headings: Sequence[str], cells: Sequence[Any]) -> dict[int, str]:
        places = wanted.places(path, headings) if wanted.are_in(headings) else {}
        row = {
            column: cells[place]
            for column, place in places.items()
            if place < len(cells) and isinstance(cells[place], str)
        }
        return {places[column]: text for column, text in edit(row).items() if text != row[column]}

    with replacing(output) as temporary:
        if kind == "Parquet":
            _parquet(path, wanted, changes).write_parquet(temporary)
            return
        lines = io.StringIO(read_user_text(path, MAX_CORPUS_BYTES), newline=None).readlines()
        text = _csv(lines, wanted, changes) if kind == "CSV" else _json_lines(lines, changes)
        # Without the byte order mark, Excel reads José as JosÃ©.
        is_for_excel = kind == "CSV" and not text.isascii() and not _is_plain_utf8(path)
        encoding = "utf-8-sig" if is_for_excel else "utf-8"
        temporary.write_text(text, encoding, "backslashreplace", newline="")


_Changes = Callable[[Sequence[str], Sequence[Any]], dict[int, str]]


def _parquet(path: Path, wanted: Wanted, changes: _Changes) -> pl.DataFrame:
    frame = pl.read_parquet(path, glob=False)
    headings = list(filter(wanted.includes, frame.columns))
    rows = [list(row) for row in frame[headings].rows()]
    for row in rows:
        for place, text in changes(headings, row).items():
            row[place] = text
    return frame.with_columns(
        pl.Series(heading, cells, frame.schema[heading])
        for heading, cells in zip(headings, zip(*rows, strict=True), strict=True)
    )


def _json_lines(lines: list[str], changes: _Changes) -> str:
    for number, line in enumerate(lines):
        record = json.loads(line.lstrip("\ufeff")) if line.strip() else {}
        keys = list(record)
        if record and (changed := changes(keys, list(record.values()))):
            record |= {keys[place]: text for place, text in changed.items()}
            lines[number] = json.dumps(record, ensure_ascii=line.isascii()) + "\n"
    return "".join(lines)


def _csv(lines: list[str], wanted: Wanted, changes: _Changes) -> str:
    header = find_header(lines, wanted)
    assert header
    written, headings, separator = io.StringIO(newline=""), header.columns, header.separator
    written.writelines(lines[: header.line])
    # Spaces part cells only where all text is quoted.
    is_from_r = header.lacks_a_cell or separator == " "
    writer = csv.writer(
        written,
        delimiter=separator if len(headings) > 1 else ",",
        lineterminator="\n",
        quoting=csv.QUOTE_ALL if is_from_r else csv.QUOTE_MINIMAL,
    )
    for cells in csv.reader(lines[header.line :], delimiter=separator, skipinitialspace=True):
        for place, text in changes(headings, cells).items() if cells else ():
            # What followed a name must not become a spreadsheet's formula.
            cells[place] = text if text[:1] == cells[place][:1] else text.lstrip("=+-@ \t")
        writer.writerow(cells)
    return written.getvalue()


def _is_plain_utf8(path: Path) -> bool:
    text = path.read_bytes().decode(errors="replace")
    return not text.startswith("\ufeff") and "\ufffd" not in text
