"""An audit or a comparison as a table for a paper: CSV, Markdown or LaTeX."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.files import write_text
from unslant.core.results.audit import Audit, Comparison
from unslant.core.text import printable
from unslant.inputs.sheet import as_csv
from unslant.report import findings, summary
from unslant.report.summary import Row

_MARKDOWN, _LATEX = (".md", ".markdown"), (".tex", ".latex")
_ROWS_A_PAGE = 40
_LATEX_NAMES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a row's closing \\, a bracket or a star would be read as that command's option.
    "[": "{[}",
    "*": "{*}",
}
_COLUMNS = (
    *("id", "measure", "source", "unit", "value", "low", "high", "no_bias", "p", "items"),
    *("verdict", "change", "change_low", "change_high", "change_verdict", "reason"),
)


def check_table(path: Path | None) -> None:
    if path and path.suffix.lower() not in (".csv", *_MARKDOWN, *_LATEX):
        raise UnslantError(f"--table goes by the file's ending. End {path} in .csv, .md or .tex.")


def write_table(result: Audit | Comparison, path: Path) -> None:
    """CSV has every measure in full. The others are rounded, and as long as the terminal's."""
    measures = summary.lines_of(result)
    if isinstance(result, Comparison):
        names, full = result.names, result.full
    else:
        names = ["Before", "After"] if result.after else [result.before.source.name]
        full = bool(result.settings.get("full"))
        measures += [[Row(measurement)] for measurement in result.damage]
    if path.suffix.lower() == ".csv":
        records = (
            list(_record(name, row))
            for rows in measures
            for name, row in zip(names[-len(rows) :], rows, strict=True)
        )
        write_text(path, as_csv([_COLUMNS, *records]).replace("\r\n", "\n"))
        return
    shown = [rows for rows in measures if full or summary.is_on_first_screen(rows[-1].before)]
    headings = ["Measure", names[0], *(text for name in names[1:] for text in (name, "Change"))]
    lines = [_cells(rows, len(names)) for rows in shown]
    if isinstance(result, Audit):
        headings.append("Verdict")
        for line, rows in zip(lines, shown, strict=True):
            line.append(findings.verdict(rows[-1]))
    layout = markdown_table if path.suffix.lower() in _MARKDOWN else _latex_table
    write_text(path, layout(headings, lines) + "\n")


def _cells(rows: Sequence[Row], sources: int) -> list[str]:
    first, *later = rows
    label = summary.label(first.before)
    if len(rows) < sources:
        return [label, "", summary.with_interval(first.before), ""]
    pairs = ((summary.with_interval(row.sides[-1]), findings.change(row)) for row in later)
    return [label, summary.with_interval(first.before), *(cell for pair in pairs for cell in pair)]


def _record(source: str, row: Row) -> Iterator[Any]:
    side, change = row.sides[-1], row.change
    yield from (side.id, side.title, source, side.unit, side.value, *(side.interval or ("", "")))
    yield from (side.null, side.tested_p, side.coverage and side.coverage.found, side.verdict)
    yield from (change and change.value, *((change and change.interval) or ("", "")))
    yield from (change and change.verdict, side.reason)


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = ([markdown_text(cell) for cell in row] for row in (headings, *rows))
    return "\n".join(f"| {' | '.join(line)} |" for line in (head, ["---"] * len(head), *body))


def markdown_text(text: str) -> str:
    """A user's name for a model or a group stays text in Markdown."""
    return re.sub(r"([\\`*_\[\]<>|&#~$])", r"\\\1", printable(text))


def _latex_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head, *body = (" & ".join(map(_latex_text, row)) + r" \\" for row in (headings, *rows))
    kind = "longtable" if len(body) > _ROWS_A_PAGE else "tabular"
    needs = [r"% Needs \usepackage{longtable}."] if kind == "longtable" else []
    start = rf"\begin{{{kind}}}{{l{'r' * (len(headings) - 1)}}}"
    return "\n".join(
        [*needs, start, r"\hline", head, r"\hline", *body, r"\hline", rf"\end{{{kind}}}"]
    )


def _latex_text(text: str) -> str:
    return re.sub(
        r"[\\~^<>|[*&%$#_{}]", lambda c: _LATEX_NAMES.get(c[0], f"\\{c[0]}"), printable(text)
    )
