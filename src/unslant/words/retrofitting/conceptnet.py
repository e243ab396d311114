"""ConceptNet's dump of assertions, from version 5.5 on.

A line has five fields with tabs between them: the assertion, its relation, its two ends, and JSON
that holds the weight.
"""

import json
import math
import re
from collections import Counter
from dataclasses import replace

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.text import listed
from unslant.vectors.formats.origin import BYTE_ORDER_MARK, Origin
from unslant.words.retrofitting.graph import Edges, Graph, term_of

_ASSERTION = re.compile(rb"\s*/a/\[/r/")
_OFFENSIVE_CONTEXTS = {
    "slur",
    "ethnic_slur",
    "racial_slur",
    "derogatory",
    "disparaging",
    "offensive",
    "pejorative",
    "vulgar",
}
"""Wiktionary's labels, which arrive as the relation HasContext."""


def is_conceptnet(origin: Origin) -> bool:
    return bool(_ASSERTION.match(origin.start.removeprefix(BYTE_ORDER_MARK)))


def read_conceptnet(origin: Origin, edges: Edges, language: str) -> Graph:
    """The edges that have both ends in `language`. A term's senses become one."""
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
                    edges.add(first, second, _weight(facts), name)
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


def _weight(facts: bytes) -> float:
    weight = float(json.loads(facts)["weight"])
    if not math.isfinite(weight):
        raise ValueError("the weight is not finite")
    return weight
