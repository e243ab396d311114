"""A table with an edge in each row: two terms and, optionally, a weight and a relation."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from unslant.core import progress
from unslant.core.errors import UnslantError, WrongType
from unslant.inputs.columns import INDEX_HEADINGS, Wanted, heading_key
from unslant.inputs.decoding import open_user_text
from unslant.inputs.delimited import Row, rows_of_a_long_list
from unslant.inputs.table import Table, kind_of, read_table, table_of
from unslant.vectors.formats.origin import Origin
from unslant.words.retrofitting.graph import Edges, Graph, term_of

_MAX_BYTES = 2**30
_MAX_WEIGHT = 1e30
_NUMBERED = ("word", "word ", "term", "term ", "node", "node ", "arg")
_COLUMNS = Wanted(
    ("source", "target"),
    ("weight", "relation"),
    {
        "source": ("from", "start", "head", "subject", "word", *(f"{n}1" for n in _NUMBERED)),
        "target": ("to", "end", "tail", "object", "synonym", *(f"{n}2" for n in _NUMBERED)),
        "weight": ("score", "similarity", "strength"),
        "relation": ("rel", "predicate", "type"),
    },
)
_IN_ORDER = ("source", "target", "weight")
_NAME_THEM = "Put a header above them, with the columns source, target, weight and relation."


def read_edge_file(origin: Origin, named: Sequence[str], edges: Edges, language: str) -> Graph:
    """`named` is what followed the file's name, as in `edges.csv:source=HEADING`."""
    with progress.step(f"Reading {origin.name}"), _table_in(origin) as table:
        return _graph(table, _COLUMNS.choosing(origin.path, named), edges, language)


def read_edge_objects(given: Any, edges: Edges, language: str) -> Graph:
    """A frame, a dict of columns that are named as such, or a list of tuples or of dicts."""
    if isinstance(given, Set):  # networkx's `edges` is a mapping as well.
        given = list(given)
    if isinstance(given, Mapping) and not _COLUMNS.are_in(map(str, given)):
        raise WrongType("graph", given, "a list of edges, or the columns source and target")
    return _graph(table_of(given, "graph", _IN_ORDER), _COLUMNS, edges, language)


@contextmanager
def _table_in(origin: Origin) -> Iterator[Table]:
    path = origin.path
    if kind_of(path) not in ("text", "CSV"):
        yield read_table(path, None, _MAX_BYTES)
    elif not origin.compression:
        yield Table(path, [], rows_of_a_long_list(path, open_user_text(path, _MAX_BYTES)))
    elif b"\0" in origin.start:
        raise UnslantError(f"{origin} does not hold one file of text. Unpack it first.")
    else:
        with origin.opened() as content:
            text = io.TextIOWrapper(content, "utf-8-sig", "replace")
            yield Table(path, [], rows_of_a_long_list(path, text))


def _graph(table: Table, wanted: Wanted, edges: Edges, language: str) -> Graph:
    table, places = _with_places(table, wanted)
    source, target = places["source"], places["target"]
    weight, relation = places.get("weight"), places.get("relation")
    widest = len(table.header) or 3
    for row in table.rows:
        first, second = row.cell(source), row.cell(target)
        if any(row.cells[widest:]):
            raise table.error(row, f"more cells than two terms and a weight. {_NAME_THEM}")
        if not (first and second):
            raise table.error(row, "an edge needs two terms. Fill them in or delete the row.")
        if row.cells == table.header:  # Files that were joined repeat it.
            continue
        if first.startswith("/c/") and second.startswith("/c/"):
            (one, first), (other, second) = term_of(first), term_of(second)
            if one != language or other != language:
                continue
        edges.add(
            first,
            second,
            1.0 if weight is None else _weight(table, row, row.cell(weight)),
            "" if relation is None else row.cell(relation),
        )
    graph = edges.graph()
    # Weights on a small scale, such as probabilities, would otherwise move nothing.
    return replace(graph, weights=graph.weights / min(1, graph.weights.max()))


def _with_places(table: Table, wanted: Wanted) -> tuple[Table, dict[str, int]]:
    """The table below its header, and where each column is: by its heading, or else by order."""
    rows = iter(table.rows)
    top = list(islice(rows, 2))
    header = table.header
    if top and not header and _is_header(top, wanted):
        header = top.pop(0).cells
    table = replace(table, header=header, rows=chain(top, rows))
    if wanted.chosen or wanted.are_in(header):
        return table, wanted.places(table.name, header)
    first = int(len(header) > 2 and heading_key(header[0]) in INDEX_HEADINGS)
    if len(header) > first + 3:
        wanted.places(table.name, header)  # Raises, and says how to name the columns.
    return table, dict(zip(_IN_ORDER, count(first)))


def _is_header(top: list[Row], wanted: Wanted) -> bool:
    """It has known headings, or a gap above pandas' index, or a word above the weights."""
    if wanted.chosen or wanted.are_in(top[0].cells) or not top[0].cells[0]:
        return True
    above, below = (row.cells[-1] for row in (top[0], top[-1]))
    return len(top[0].cells) > 2 and _number(above) is None and _number(below) is not None


def _weight(table: Table, row: Row, cell: str) -> float:
    weight = _number(cell or "1")
    if weight is not None and abs(weight) < _MAX_WEIGHT:
        return weight
    remedy = "Correct it."
    if "weight" not in table.header:
        remedy = "A row is two terms and a weight; for other columns, name them in a header."
        remedy += " Separate phrases with tabs or commas." if isinstance(table.name, Path) else ""
    raise table.error(row, f"the weight {cell[:40]!r} is not a usable number. {remedy}")


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None if cell else math.nan
