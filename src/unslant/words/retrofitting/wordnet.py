"""WordNet's database files, in a folder, a zip or an installed package.

wndb(5) describes them. A line of `data.noun` is one sense: its words, and its pointers to other
senses. `index.noun` lists each word's senses, the commonest first.
"""

import math
import os
import re
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from importlib.util import find_spec
from itertools import combinations, product
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeVar

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.files import note_input
from unslant.lexicon.builtin import data_toml
from unslant.vectors.formats.origin import Origin
from unslant.words.retrofitting.graph import Edges, Graph

NAME = "wordnet"
_PARTS = {"n": "noun", "v": "verb", "a": "adj", "s": "adj", "r": "adv"}
_NOUNS = "data.noun"
_FOLDERS_DEEP = 5

# Chosen on MTurk-771 and every third pair of the similarity benchmarks.
_WEIGHT = 1 / 4
_POINTERS = data_toml("general/graphs.toml")["wordnet_pointers"]
PEOPLE, PLACES = "18", "15"
"""Two of the topics by which WordNet sorts its senses."""
USAGE = ";u"
"""The pointer that marks a sense as a slur, slang or the like."""
_OFFENSIVE_USAGES = {"ethnic_slur", "disparagement", "obscenity"}
_OFFENSIVE_GLOSS = re.compile(
    r"\b(offensive|derogatory|disparaging|pejorative|insulting|obscene|vulgar)\)?"
    r" (\w+ )?(terms?|names?|words?|slang)\b|\((\w+ )?(slur|offensive|derogatory|pejorative)\)"
)

Key = tuple[str, str]
"""A sense's part of speech and its offset."""
Word = tuple[str, int]
"""A word of a sense, and that sense's rank among the word's own."""
T = TypeVar("T")


class Sense(NamedTuple):
    words: list[str]
    pointers: list[tuple[str, Key, int, int]]
    """The symbol, the other sense, and a word of each from 1 up, or 0 for all of them."""
    topic: str
    gloss: str
    """The definition, and then any examples in quotes."""

    @property
    def is_one_person(self) -> bool:
        return self.topic == PEOPLE and bool(self.targets("@i"))

    def targets(self, *symbols: str) -> list[Key]:
        return [key for symbol, key, _, _ in self.pointers if symbol in symbols]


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
        ranks, senses = read_ranks(nouns), read_senses(nouns)
        # Skip named people: an edge from Hussein to a dictator would affect everyone of that name.
        people = {key for key, sense in senses.items() if sense.is_one_person}
        try:
            offensive = {key for key, sense in senses.items() if _is_offensive(sense, senses)}
            slurs = set()
            for here, there, relation, edge in _edges(senses, ranks):
                if here in offensive or there in offensive:
                    slurs.add(frozenset(edge[:2]))
                elif here not in people and there not in people:
                    edges.add(*edge, relation)
        except LookupError as error:
            raise _damaged(f"{nouns} or a file beside it", "points to a missing sense") from error
    insults = {word for key in offensive for word in senses[key].words}
    return replace(edges.graph(), slur_edges=len(slurs), disparaging=insults)


def _edges(
    senses: dict[Key, Sense], ranks: dict[tuple[str, Key], int]
) -> Iterator[tuple[Key, Key, str, tuple[str, str, float]]]:
    """Two senses, their relation, and an edge between a word of each."""
    words = {
        key: [(word, ranks.get((word.lower(), key), 1)) for word in sense.words]
        for key, sense in senses.items()
    }
    for key, sense in senses.items():
        for edge in _weighted(combinations(words[key], 2), len(sense.words)):
            yield key, key, "Synonym", edge
        for symbol, target, own, other in sense.pointers:
            if symbol in _POINTERS:
                mine, theirs = words[key], words[target]
                if own:
                    mine, theirs = [mine[own - 1]], [theirs[other - 1]]
                for edge in _weighted(product(mine, theirs), math.sqrt(len(mine) * len(theirs))):
                    yield key, target, _POINTERS[symbol], edge


def _weighted(pairs: Iterable[tuple[Word, Word]], size: float) -> Iterator[tuple[str, str, float]]:
    """An edge weighs less where the senses have many words, or are rare senses of these two."""
    for (first, rank), (second, other_rank) in pairs:
        yield first, second, _WEIGHT / (size * rank * other_rank)


def _is_offensive(sense: Sense, senses: dict[Key, Sense]) -> bool:
    usages = {senses[key].words[0] for key in sense.targets(USAGE)}
    definition = sense.gloss.partition('"')[0]
    return bool(usages & _OFFENSIVE_USAGES or _OFFENSIVE_GLOSS.search(definition))


def read_senses(nouns: Origin) -> dict[Key, Sense]:
    return {(part, offset): sense for part, (offset, sense) in _entries(nouns, "data", _sense)}


def read_ranks(nouns: Origin) -> dict[tuple[str, Key], int]:
    """The rank of each sense among those of each of its words, which are in lower case."""
    return {
        (word, (part, offset)): rank
        for part, (word, offsets) in _entries(nouns, "index", _word_and_offsets)
        for rank, offset in enumerate(offsets, start=1)
    }


def _word_and_offsets(line: str) -> tuple[str, list[str]]:
    word, _, count, *rest = line.split()
    return word, rest[-int(count) :]


def _sense(line: str) -> tuple[str, Sense]:
    head, _, gloss = line.partition(" | ")
    offset, topic, _, word_count, *rest = head.split()
    end = 2 * int(word_count, 16)
    # An adjective may end in a mark of where it stands, as `galore(ip)` does.
    words = [word.partition("(")[0] for word in rest[:end:2]]
    pointers = []
    for start in range(end + 1, end + 1 + 4 * int(rest[end]), 4):
        symbol, target, part, places = rest[start : start + 4]
        pointers.append((symbol, (_PARTS[part], target), int(places[:2], 16), int(places[2:], 16)))
    return offset, Sense(words, pointers, topic, gloss.rstrip())


def _entries(nouns: Origin, stem: str, parse: Callable[[str], T]) -> Iterator[tuple[str, T]]:
    """The part of speech and the parsed line, for each line of the four files `stem.*`."""
    for part in dict.fromkeys(_PARTS.values()):
        origin = _beside(nouns, f"{stem}.{part}")
        note_input(origin.path)
        with origin.opened() as content:
            for number, line in enumerate(content, start=1):
                try:
                    if line[:1].strip():  # The licence at the top is indented.
                        yield part, parse(line.decode(errors="replace"))
                except (ValueError, LookupError) as error:
                    place = f"{origin}, line {number:,}"
                    raise _damaged(place, "is not in WordNet's format") from error


def _beside(nouns: Origin, name: str) -> Origin:
    if nouns.parts:
        return Origin(nouns.path, (str(PurePosixPath(nouns.parts[0]).with_name(name)),))
    if not (path := nouns.path.with_name(name)).is_file():
        raise _damaged(str(path.parent), f"lacks {name}")
    return Origin(path)


def _damaged(place: str, problem: str) -> UnslantError:
    return UnslantError(f"{place} {problem}. Install or unpack WordNet again.")
