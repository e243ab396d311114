"""A copy of a user's table in which some cells of text are changed, and every other is kept."""

import csv
import io
import json
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from unslant.core.errors import UnslantError
from unslant.core.files import replacing
from unslant.core.progress import Report
from unslant.inputs.columns import Wanted
from unslant.inputs.decoding import MAX_CORPUS_BYTES, open_user_text
from unslant.inputs.delimited import find_header, records
from unslant.inputs.sheet import sheet_of
from unslant.inputs.table import json_lines, kind_of, read_table

Edit = Callable[[Mapping[str, str]], Mapping[str, str]]
"""From a row's wanted cells, by their column, to those that change."""
_Changes = Callable[[Sequence[str], Sequence[Any]], dict[int, str]]
"""From a row's headings and cells to its new texts, by their place."""


def copy_edited(path: Path, output: Path, wanted: Wanted, edit: Edit, report: Report) -> None:
    kind = kind_of(path)
    if kind not in ("CSV", "JSON Lines", "Parquet"):
        raise UnslantError(f"{path} is not a .csv, .tsv, .jsonl or .parquet file. Save it as one.")
    if kind_of(output) != kind:
        raise UnslantError(f"The copy of {path} is {kind} too. End {output} in {path.suffix}.")
    # Reading it whole first refuses a faulty file before any time is spent on editing.
    rows = len(sheet_of(read_table(path, wanted, MAX_CORPUS_BYTES), wanted).lines)
    done = count(1)

    def changes(headings: Sequence[str], cells: Sequence[Any]) -> dict[int, str]:
        report(next(done) / rows)
        places = wanted.places(path, headings) if wanted.are_in(headings) else {}
        row = {
            column: cells[place]
            for column, place in places.items()
            if place < len(cells) and isinstance(cells[place], str)
        }
        return {places[column]: text for column, text in edit(row).items() if text != row[column]}

    with replacing(output) as temporary:
        if kind == "Parquet":
            _edited_frame(path, wanted, changes).write_parquet(temporary)
            return
        text = _edited_csv(path, wanted, changes) if kind == "CSV" else _edited_json(path, changes)
        # Without the byte order mark, Excel reads José as JosÃ©.
        is_for_excel = kind == "CSV" and not text.isascii() and not _is_plain_utf8(path)
        encoding = "utf-8-sig" if is_for_excel else "utf-8"
        temporary.write_text(text, encoding, "backslashreplace", newline="")


def _edited_frame(path: Path, wanted: Wanted, changes: _Changes) -> pl.DataFrame:
    frame = pl.read_parquet(path, glob=False)
    headings = list(filter(wanted.includes, frame.columns))
    columns = [frame[heading].to_list() for heading in headings]
    for row, cells in enumerate(zip(*columns, strict=True)):
        for place, text in changes(headings, cells).items():
            columns[place][row] = text
    return frame.with_columns(map(pl.Series, headings, columns, frame[headings].dtypes))


def _edited_json(path: Path, changes: _Changes) -> str:
    lines = list(open_user_text(path, MAX_CORPUS_BYTES))
    for number, record in json_lines(path, lines):
        keys = list(record)
        if record and (changed := changes(keys, list(record.values()))):
            record |= {keys[place]: text for place, text in changed.items()}
            lines[number - 1] = json.dumps(record, ensure_ascii=lines[number - 1].isascii()) + "\n"
    return "".join(lines)


def _edited_csv(path: Path, wanted: Wanted, changes: _Changes) -> str:
    lines = list(open_user_text(path, MAX_CORPUS_BYTES))
    header = find_header(lines, wanted)
    assert header
    written = io.StringIO(newline="")
    written.writelines(lines[: header.line])
    # R quotes all text, and without the quotes its spaces could not separate cells.
    is_from_r = header.lacks_a_cell or header.separator == " "
    writer = csv.writer(
        written,
        delimiter=header.separator if len(header.columns) > 1 else ",",
        lineterminator="\n",
        quoting=csv.QUOTE_ALL if is_from_r else csv.QUOTE_MINIMAL,
    )
    below = enumerate(lines[header.line :], start=header.line + 1)
    for _, cells, _ in records(path, below, header.separator):
        for place, text in changes(header.columns, cells).items() if cells else ():
            # What followed a name must not become a spreadsheet's formula.
            cells[place] = text if text[:1] == cells[place][:1] else text.lstrip("=+-@ \t")
        writer.writerow(cells)
    return written.getvalue()


def _is_plain_utf8(path: Path) -> bool:
    text = path.read_bytes().decode(errors="replace")
    return not text.startswith("\ufeff") and "\ufffd" not in text
