"""Reading judgements of relevance, in the layouts of BEIR and TREC or as JSON."""

from collections.abc import Mapping, Set
from pathlib import Path
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.files import user_path
from unslant.core.text import listed
from unslant.inputs.columns import INDEX_HEADINGS, Header, Wanted
from unslant.inputs.decoding import MAX_SHEET_BYTES, parse_json, read_user_text
from unslant.inputs.delimited import guess_separator, split_line
from unslant.inputs.given import is_path
from unslant.inputs.sheet import SIDES, Sheet
from unslant.inputs.table import kind_of, suffix_of
from unslant.search import beir

_COLUMNS = {
    "query-id": ("query_id", "qid", "query"),
    "corpus-id": ("corpus_id", "doc_id", "docid", "docno", "document_id", "document"),
    "score": ("relevance", "rel", "label", "grade", "relevant", "is_relevant", "rating"),
}
_NOT_GRADES = {"iteration", "iter", "q0", "query", "document", "text", "title", "notes"}

Qrels = dict[str, dict[str, int]]
"""For each query's id, the relevance of each document that was judged."""


def read_qrels(given: Any) -> Qrels:
    """A dict, or JSON, may give each query's grades by document, or its relevant documents."""
    wanted, what = Wanted(["query-id", "corpus-id"], aliases=_COLUMNS), "qrels"
    if is_path(given) and kind_of(path := user_path(given)) == "JSON":
        tree = parse_json(path, read_user_text(path, MAX_SHEET_BYTES))
        if isinstance(tree, dict) and not wanted.are_in(tree):
            given, what = tree, str(path)
    if isinstance(given, Mapping) and all(isinstance(row, Mapping) for row in given.values()):
        given = [(query, *judged) for query, row in given.items() for judged in row.items()]
    elif (
        isinstance(given, Mapping)
        and all(isinstance(ids, list | tuple | Set) for ids in given.values())
        and not wanted.are_in(map(str, given))  # That would be a dict of columns.
    ):
        given = [(query, document) for query, ids in given.items() for document in ids]
    if isinstance(given, list) and all(isinstance(row, tuple) for row in given):
        given = [dict(zip(_COLUMNS, row, strict=False)) for row in given]
    more = {"optional": ["score"], "aliases": _COLUMNS, "assume_header": _header}
    sheet = beir.read_part(given, what, *wanted.required, **more)
    pairs = zip(sheet.filled("query-id"), sheet.filled("corpus-id"), strict=True)
    grades = _grades(sheet)
    qrels: Qrels = {}
    for row, (query, document) in enumerate(pairs):
        grade = grades.get(row, 1.0)
        if not grade.is_integer() or abs(grade) > 1000:
            raise sheet.error(row, f"the relevance {grade:g} is no grade. Use 0, 1, 2 and so on.")
        if qrels.setdefault(query, {}).setdefault(document, int(grade)) != grade:
            problem = f"{document!r} has another relevance to {query!r} above. Keep one of them."
            raise sheet.error(row, problem)
    return qrels


def _grades(sheet: Sheet) -> dict[int, float]:
    """By row. With no grades, each row is a relevant document."""
    if "score" not in sheet.columns:
        if others := [h for h in sheet.other_headings if h not in {*_NOT_GRADES, *INDEX_HEADINGS}]:
            raise UnslantError(
                f"{sheet.path} has no column `score`, and {listed(others)} may hold the grades. "
                "Name their column `score` or, if every row is relevant, keep only the two of ids."
            )
        return {}
    cells = [cell.casefold() for cell in sheet.filled("score")]
    if all(cell.isalpha() and cell in SIDES for cell in cells):
        return {row: float(SIDES[cell]) for row, cell in enumerate(cells)}
    return sheet.numbers("score")


def _header(path: Path, first_line: str) -> Header | None:
    """TREC's `query 0 document relevance`, or BEIR's three columns without their header."""
    is_csv = suffix_of(path) == ".csv"
    separator = (guess_separator([first_line], "\t;,") if is_csv else None) or " "
    cells = split_line(first_line, separator) if is_csv else first_line.split()
    first = [cell.strip() for cell in cells if cell.strip()]
    if len(first) == 6 and first[1] == "Q0":
        raise UnslantError(
            f"{path} is a TREC run, which holds a search's results. Give the judgements of "
            "relevance, as lines of `QUERY 0 DOCUMENT RELEVANCE`."
        )
    if len(first) not in (3, 4) or not first[-1].lstrip("-").replace(".", "").isdigit():
        return None
    headings = iter(["query-id", *["iteration"] * (len(first) - 3), "corpus-id", "score"])
    header = [next(headings) if cell.strip() else "" for cell in cells]
    return Header(0, separator, header, has_quoting=is_csv)
