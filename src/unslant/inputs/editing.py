"""A copy of a user's table in which some cells of text are changed, and every other is kept."""

import csv
import gzip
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
from unslant.inputs.decoding import MAX_CORPUS_BYTES, open_user_text, parse_json
from unslant.inputs.delimited import find_header, records
from unslant.inputs.sheet import FORMULA, sheet_of
from unslant.inputs.table import Table, json_lines, kind_of, read_table, suffix_of, table_of

Edit = Callable[[Mapping[str, str]], Mapping[str, str]]
"""From a row's wanted cells, by their column, to those that change."""
_Changes = Callable[[Sequence[str], Sequence[Any]], dict[int, str]]
"""From a row's headings and cells to its new texts, by their place."""


def check_copy(path: Path, output: Path) -> None:
    """A file is copied in its own format. A folder or a workbook becomes a plain table."""
    kind, new_kind = kind_of(path), kind_of(output)
    if path.is_dir() or kind == "Excel":
        if new_kind not in ("CSV", "JSON Lines", "Parquet"):
            raise UnslantError(
                f"The copy of {path} is one table. End {output} in .jsonl, .csv or .parquet."
            )
    elif kind == "text":
        raise UnslantError(f"{path} is not a folder, or a table such as .csv or .jsonl. Give one.")
    elif new_kind != kind:
        raise UnslantError(f"The copy of {path} is {kind} too. End {output} in {suffix_of(path)}.")


def copy_edited(
    source: Path | pl.DataFrame, output: Path, wanted: Wanted, edit: Edit, report: Report
) -> None:
    if isinstance(source, Path):
        table = read_table(source, wanted, MAX_CORPUS_BYTES)
    else:
        table = table_of(source, "the folder", keeps=wanted.includes)
    # Reading it whole first refuses a faulty file before any time is spent on editing.
    rows = len(sheet_of(table, wanted).lines)
    done = count(1)

    def changes(headings: Sequence[str], cells: Sequence[Any]) -> dict[int, str]:
        report(next(done) / rows)
        places = wanted.places(table.name, headings) if wanted.are_in(headings) else {}
        row = {
            column: cells[place]
            for column, place in places.items()
            if place < len(cells) and isinstance(cells[place], str)
        }
        return {places[column]: text for column, text in edit(row).items() if text != row[column]}

    if isinstance(source, Path) and kind_of(source) not in ("Parquet", "Excel"):
        _write(output, _edited_text(source, wanted, changes))
    else:
        write_frame(output, _edited_frame(_frame(source, table), wanted, changes))


def _frame(source: Path | pl.DataFrame, table: Table) -> pl.DataFrame:
    if not isinstance(source, Path):
        return source
    if kind_of(source) == "Parquet":
        return pl.read_parquet(source, glob=False)
    columns = zip(table.header, zip(*(row.cells for row in table.rows), strict=True), strict=True)
    return pl.DataFrame({heading: list(cells) for heading, cells in columns if heading})


def write_frame(output: Path, frame: pl.DataFrame, *, for_excel: bool = True) -> None:
    """As the suffix says. In a CSV, an apostrophe goes before what would be run as a formula."""
    # Python writes the file, since polars has errors of its own for a full disk.
    buffer = io.BytesIO()
    if kind_of(output) == "JSON Lines":
        frame.write_ndjson(buffer)
    elif kind_of(output) == "CSV":
        frame = frame.with_columns(pl.col(pl.String).str.replace(f"^{FORMULA.pattern}", "'${0}"))
        separator = "\t" if suffix_of(output) == ".tsv" else ","
        frame.write_csv(buffer, separator=separator, include_bom=for_excel)
    else:
        frame.write_parquet(buffer)
    _write(output, buffer.getvalue())


def _write(output: Path, content: bytes) -> None:
    with replacing(output) as temporary:
        temporary.write_bytes(gzip.compress(content) if output.suffix == ".gz" else content)


def _edited_text(path: Path, wanted: Wanted, changes: _Changes) -> bytes:
    kind = kind_of(path)
    if kind == "JSON":
        text = _edited_array(path, changes)
    else:
        text = _edited_csv(path, wanted, changes) if kind == "CSV" else _edited_json(path, changes)
    # Without the byte order mark, Excel reads José as JosÃ©.
    is_for_excel = kind == "CSV" and not text.isascii() and not _is_plain_utf8(path)
    return text.encode("utf-8-sig" if is_for_excel else "utf-8", "backslashreplace")


def _edited_frame(frame: pl.DataFrame, wanted: Wanted, changes: _Changes) -> pl.DataFrame:
    headings = list(filter(wanted.includes, frame.columns))
    columns = [frame[heading].to_list() for heading in headings]
    for row, cells in enumerate(zip(*columns, strict=True)):
        for place, text in changes(headings, cells).items():
            columns[place][row] = text
    kinds = [pl.String if kind == pl.Enum else kind for kind in frame[headings].dtypes]
    return frame.with_columns(map(pl.Series, headings, columns, kinds))


def _edited_json(path: Path, changes: _Changes) -> str:
    lines = list(open_user_text(path, MAX_CORPUS_BYTES))
    for number, record in json_lines(path, lines):
        if record and (new := _edited_record(record, changes)) != record:
            lines[number - 1] = json.dumps(new, ensure_ascii=lines[number - 1].isascii()) + "\n"
    return "".join(lines)


def _edited_array(path: Path, changes: _Changes) -> str:
    items = parse_json(path, open_user_text(path, MAX_CORPUS_BYTES).read())
    if not isinstance(items, list):
        raise UnslantError(f'{path} is not an array. Write it as [{{"text": "..."}}, ...].')
    return json.dumps([_edited_record(item, changes) for item in items], ensure_ascii=False) + "\n"


def _edited_record(record: Any, changes: _Changes) -> Any:
    if isinstance(record, str):
        return changes(["text"], [record]).get(0, record)
    keys = list(record)
    return record | {keys[n]: text for n, text in changes(keys, list(record.values())).items()}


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
