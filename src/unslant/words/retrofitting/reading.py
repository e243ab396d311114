"""From what the user gives as a graph to its edges, less those that would teach prejudice.

A graph is WordNet, ConceptNet's assertions, or a table with an edge in each row: two terms and,
optionally, a weight and a relation.
"""

import io
import json
import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from unslant.core import progress
from unslant.core.errors import UnslantError, WrongType
from unslant.core.files import note_input, user_path
from unslant.core.progress import note, tell
from unslant.core.text import listed
from unslant.inputs.columns import INDEX_HEADINGS, Wanted, heading_key, split_columns
from unslant.inputs.decoding import open_user_text
from unslant.inputs.delimited import Row, rows_of_a_long_list
from unslant.inputs.given import TableLike, as_names
from unslant.inputs.table import Table, kind_of, read_table, table_of
from unslant.lexicon.builtin import data_toml
from unslant.lexicon.selection import Names
from unslant.lexicon.spec import Spec
from unslant.vectors.formats.origin import BYTE_ORDER_MARK, Origin
from unslant.words.retrofitting import wordnet
from unslant.words.retrofitting.graph import Edges, Graph, term_of
from unslant.words.retrofitting.prejudice import without_prejudice

GraphLike = TableLike

_ASSERTION = re.compile(rb"\s*/a/\[/r/")
_OFFENSIVE_CONTEXTS = set(data_toml("general/graphs.toml")["offensive_contexts"])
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


def read_graph(
    given: GraphLike, language: str = "en", relations: Names = (), specs: Sequence[Spec] = ()
) -> Graph:
    """`specs` are the user's own, whose groups and stereotypes are kept apart too."""
    chosen = as_names(relations, "relations")
    if isinstance(given, str | os.PathLike):
        graph = _read_named(given, language, chosen)
    else:
        graph = _read_objects(given, Edges("graph", chosen), language)
    if language != "en":
        tell(
            f"Few slurs and stereotypes are listed for the language {language!r}, so most edges "
            "with them will stay. Give your own lists with --spec."
        )
    return without_prejudice(graph, language, specs)


def _read_named(given: str | os.PathLike[str], language: str, relations: Iterable[str]) -> Graph:
    path, columns = split_columns(user_path(given))
    is_on_disk = os.path.lexists(path)
    nouns = wordnet.wordnet_in(path) if is_on_disk else wordnet.installed_wordnet(str(given))
    if nouns:
        graph = wordnet.read_wordnet(nouns, Edges("WordNet", relations))
        place = nouns.path if nouns.parts else nouns.path.parent
    elif not is_on_disk or path.is_dir():
        raise _no_graph(path)
    else:
        note_input(place := path)
        if not path.is_file():
            raise UnslantError(f"{path} is not an ordinary file. Save the graph, and name that.")
        origin, edges = Origin(path), Edges(path.name, relations)
        if _ASSERTION.match(origin.start.removeprefix(BYTE_ORDER_MARK)):
            graph = _read_conceptnet(origin, edges, language)
        else:
            with progress.step(f"Reading {origin.name}"), _table_in(origin) as table:
                graph = _read_table(table, _COLUMNS.choosing(path, columns), edges, language)
    first, second = (graph.terms[end][:40] for end in graph.ends[0])
    note(f"Read {place}: {len(graph.ends):,} edges, starting with {first!r} and {second!r}.")
    return graph


def _no_graph(path: Path) -> UnslantError:
    if path.is_dir():
        return UnslantError(
            f"{path} is a folder with no data.noun in it, so it is not WordNet. "
            "Name WordNet's `dict` folder, or a file of edges."
        )
    if str(path).lower() == wordnet.NAME:
        return UnslantError(
            "WordNet is not installed. Get it with `python -m nltk.downloader wordnet` or "
            "`apt install wordnet-base`, or name its folder."
        )
    return UnslantError(
        f"There is no file {path}, and no package of that name holds WordNet. Check the path; a "
        "graph is a list of edges, ConceptNet's assertions, or `wordnet`."
    )


def _read_conceptnet(origin: Origin, edges: Edges, language: str) -> Graph:
    """The edges that have both ends in `language`. A term's senses become one.

    A line has the assertion, its relation, its two ends, and JSON that holds the weight.
    """
    own, disparaging = f"/c/{language}/".encode(), set()
    others, has_own = Counter[bytes](), False
    with progress.step(f"Reading {origin.name}") as report, origin.opened(report) as content:
        for number, line in enumerate(content, start=1):
            try:
                _, relation, start, end, facts = line.split(b"\t")
                if not (start.startswith(own) and end.startswith(own)):
                    if not has_own:
                        others[start[3:].partition(b"/")[0]] += 1
                    continue
                has_own = True
                (_, first), (_, second) = term_of(start.decode()), term_of(end.decode())
                if relation == b"/r/HasContext" and second in _OFFENSIVE_CONTEXTS:
                    disparaging.add(first)
                elif edges.sign(name := relation.decode()):
                    edges.add(first, second, _weight_in(facts), name)
            except (ValueError, KeyError, TypeError, RecursionError) as error:
                if line.strip():
                    raise UnslantError(
                        f"{origin}, line {number:,} is not five fields with tabs between them and "
                        "a weight in the last. Use the assertions of ConceptNet 5.5 or later, and "
                        "download them again if they were cut short."
                    ) from error
    if not has_own:
        codes = listed([code.decode(errors="replace") for code, _ in others.most_common()])
        raise UnslantError(
            f"{origin} has no edge within the language {language!r}. Its terms are in {codes}; "
            "name one with --language."
        )
    return replace(edges.graph(), disparaging=disparaging)


def _weight_in(facts: bytes) -> float:
    weight = float(json.loads(facts)["weight"])
    if not math.isfinite(weight):
        raise ValueError("the weight is not finite")
    return weight


def _read_objects(given: Any, edges: Edges, language: str) -> Graph:
    """A frame, a dict of columns that are named as such, or a list of tuples or of dicts."""
    if isinstance(given, Set):  # networkx's `edges` is a mapping as well.
        given = list(given)
    if isinstance(given, Mapping) and not _COLUMNS.are_in(map(str, given)):
        raise WrongType("graph", given, "a list of edges, or the columns source and target")
    return _read_table(table_of(given, "graph", _IN_ORDER), _COLUMNS, edges, language)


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


def _read_table(table: Table, wanted: Wanted, edges: Edges, language: str) -> Graph:
    table, places = _with_places(table, wanted)
    source, target = places["source"], places["target"]
    weight, relation = places.get("weight"), places.get("relation")
    widest = len(table.header) or 3
    for row in table.rows:
        first, second = row.cell(source), row.cell(target)
        if any(row.cells[widest:]):
            raise table.error(
                row,
                "more cells than two terms and a weight. "
                "Put a header above them, with the columns source, target, weight and relation.",
            )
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
