"""WordNet's database files, in a folder, a zip or an installed package.

wndb(5) describes them. A line of `data.noun` is one sense: its words, and its pointers to other
senses. `index.noun` lists each word's senses, the commonest first.
"""

import math
import os
import re
import sys
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from itertools import combinations, product
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.files import note_input
from unslant.vectors.formats.origin import Origin
from unslant.words.retrofitting.graph import Edges, Graph

NAME = "wordnet"
_PARTS = {"n": "noun", "v": "verb", "a": "adj", "s": "adj", "r": "adv"}
_NOUNS = "data.noun"
_FOLDERS_DEEP = 5

# Chosen on MTurk-771 and every third pair of the similarity benchmarks.
_WEIGHT = 1 / 4
_POINTERS = {
    "@": "IsA",
    "&": "SimilarTo",
    "$": "SimilarTo",
    "^": "SimilarTo",
    "@i": "InstanceOf",
    "+": "DerivedFrom",
    "\\": "DerivedFrom",
    "<": "DerivedFrom",
    "#p": "PartOf",
    "#m": "PartOf",
    "%s": "MadeOf",
    "=": "RelatedTo",
    "*": "Entails",
    ">": "Causes",
    ";c": "HasContext",
    "!": "Antonym",
}
"""Under ConceptNet's names. Most of the other pointers are these, read backwards."""
_USAGE, _INSTANCE, _PEOPLE = ";u", "@i", "18"
_OFFENSIVE_USAGES = {"ethnic_slur", "disparagement", "obscenity"}
_OFFENSIVE_GLOSS = re.compile(
    r"\b(offensive|derogatory|disparaging|pejorative|insulting|obscene|vulgar)\)?"
    r" (\w+ )?(terms?|names?|words?|slang)\b|\((\w+ )?(slur|offensive|derogatory|pejorative)\)"
)

Key = tuple[str, str]
"""A sense's part of speech and its offset."""
Word = tuple[str, int]
"""A word of a sense, and that sense's rank among the word's own."""


class _Sense(NamedTuple):
    words: list[Word]
    pointers: list[tuple[str, Key, int, int]]
    """The symbol, the other sense, and a word of each from 1 up, or 0 for all of them."""
    is_a_person: bool
    has_offensive_gloss: bool


def wordnet_in(path: Path) -> Origin | None:
    """Where `data.noun` is, in or below a folder or in a zip. It may also be named itself."""
    if path.is_dir():
        for depth in range(_FOLDERS_DEEP):
            for name in (_NOUNS, "wordnet.zip"):
                if found := min(path.glob("*/" * depth + name), default=None):
                    return wordnet_in(found)
    elif path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            members = [name for name in archive.namelist() if PurePosixPath(name).name == _NOUNS]
        return Origin(path, (min(members),)) if members else None
    return Origin(path) if path.name == _NOUNS and path.is_file() else None


def installed_wordnet(name: str) -> Origin | None:
    """`wordnet` where WordNet's own tools, NLTK or Debian keep it, or a Python package's copy."""
    places = list(_usual_places()) if name.lower() == NAME else []
    if name.isidentifier() and name not in sys.modules and (package := find_spec(name)):
        places += map(Path, package.submodule_search_locations or ())
    return next(filter(None, map(wordnet_in, places)), None)


def _usual_places() -> Iterator[Path]:
    yield from (Path(place) for name in ("WNSEARCHDIR", "WNHOME") if (place := os.getenv(name)))
    homes = ("~", os.getenv("APPDATA", "~"), sys.prefix, "/usr", "/usr/local")
    nltk = [Path(place) for place in os.getenv("NLTK_DATA", "").split(os.pathsep) if place]
    nltk += [Path(home, inner, "nltk_data") for home in homes for inner in ("", "share", "lib")]
    for folder, name in product(nltk, ("wordnet", "wordnet.zip")):
        yield folder.expanduser() / "corpora" / name
    yield Path("/usr/share/wordnet")


def read_wordnet(nouns: Origin, edges: Edges) -> Graph:
    with progress.step("Reading WordNet"):
        senses = {
            key: sense
            for part in dict.fromkeys(_PARTS.values())
            for key, sense in _read(nouns, part)
        }
        # A tie to one bearer of a name, as of Hussein to a dictator, would mark all the others.
        people = {key for key, sense in senses.items() if sense.is_a_person}
        try:
            offensive = {key for key, sense in senses.items() if _is_offensive(sense, senses)}
            slurs = set()
            for here, there, relation, edge in _ties(senses):
                if here in offensive or there in offensive:
                    slurs.add(frozenset(edge[:2]))
                elif here not in people and there not in people:
                    edges.add(*edge, relation)
        except LookupError as error:
            raise _damaged(f"{nouns} or a file beside it", "points to a missing sense") from error
    insults = {word for key in offensive for word, _ in senses[key].words}
    return replace(edges.graph(), slur_edges=len(slurs), disparaging=insults)


def _ties(senses: dict[Key, _Sense]) -> Iterator[tuple[Key, Key, str, tuple[str, str, float]]]:
    """Two senses, their relation, and an edge between a word of each."""
    for key, sense in senses.items():
        for edge in _weighted(combinations(sense.words, 2), len(sense.words)):
            yield key, key, "Synonym", edge
        for symbol, target, own, other in sense.pointers:
            if symbol in _POINTERS:
                mine, theirs = sense.words, senses[target].words
                if own:
                    mine, theirs = [mine[own - 1]], [theirs[other - 1]]
                for edge in _weighted(product(mine, theirs), math.sqrt(len(mine) * len(theirs))):
                    yield key, target, _POINTERS[symbol], edge


def _weighted(pairs: Iterable[tuple[Word, Word]], size: float) -> Iterator[tuple[str, str, float]]:
    """An edge weighs less as its senses have more words, and are rarer for its own two."""
    for (first, rank), (second, other_rank) in pairs:
        yield first, second, _WEIGHT / (size * rank * other_rank)


def _is_offensive(sense: _Sense, senses: dict[Key, _Sense]) -> bool:
    usages = (senses[key].words[0][0] for symbol, key, *_ in sense.pointers if symbol == _USAGE)
    return sense.has_offensive_gloss or not _OFFENSIVE_USAGES.isdisjoint(usages)


def _read(nouns: Origin, part: str) -> Iterator[tuple[Key, _Sense]]:
    ranks = {}
    index, data = _beside(nouns, f"index.{part}"), _beside(nouns, f"data.{part}")
    origin, number = index, 0
    try:
        for number, line in _lines(index):  # noqa: B007
            fields = line.split()
            for rank, offset in enumerate(fields[-int(fields[2]) :], start=1):
                ranks[fields[0], offset] = rank
        origin = data
        for number, line in _lines(data):  # noqa: B007
            yield (part, line.partition(" ")[0]), _sense(line, ranks)
    except (ValueError, LookupError) as error:
        raise _damaged(f"{origin}, line {number:,}", "is not in WordNet's format") from error


def _sense(line: str, ranks: dict[tuple[str, str], int]) -> _Sense:
    head, _, gloss = line.partition(" | ")
    offset, topic, _, word_count, *rest = head.split()
    end = 2 * int(word_count, 16)
    # An adjective may end in a mark of where it stands, as `galore(ip)` does.
    words = [word.partition("(")[0] for word in rest[:end:2]]
    pointers = []
    for start in range(end + 1, end + 1 + 4 * int(rest[end]), 4):
        symbol, target, part, places = rest[start : start + 4]
        pointers.append((symbol, (_PARTS[part], target), int(places[:2], 16), int(places[2:], 16)))
    return _Sense(
        words=[(word, ranks.get((word.lower(), offset), 1)) for word in words],
        pointers=pointers,
        is_a_person=topic == _PEOPLE and any(pointer[0] == _INSTANCE for pointer in pointers),
        has_offensive_gloss=bool(_OFFENSIVE_GLOSS.search(gloss.partition('"')[0])),
    )


def _beside(nouns: Origin, name: str) -> Origin:
    if nouns.parts:
        return Origin(nouns.path, (str(PurePosixPath(nouns.parts[0]).with_name(name)),))
    if not (path := nouns.path.with_name(name)).is_file():
        raise _damaged(str(path.parent), f"lacks {name}")
    return Origin(path)


def _lines(origin: Origin) -> Iterator[tuple[int, str]]:
    note_input(origin.path)
    with origin.opened() as content:
        for number, line in enumerate(content, start=1):
            if line[:1].strip():  # The licence at the top is indented.
                yield number, line.decode(errors="replace")


def _damaged(place: str, problem: str) -> UnslantError:
    return UnslantError(f"{place} {problem}. Install or unpack WordNet again.")
