"""Terms and the weighted edges between them, whatever they were read from."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.core.text import listed
from unslant.core.vocabulary import Vocabulary

UNKNOWN = -1
"""The row of a term that the embedding lacks."""
_OPPOSITES = {"antonym", "antonyms", "antonymy", "opposite", "distinctfrom", "obstructedby"}
_NEGATED = {"notdesires", "notusedfor", "notcapableof", "nothasproperty", "notisa", "nothasa"}


@dataclass(frozen=True, eq=False)
class Graph:
    name: str
    terms: list[str]
    ends: NDArray[np.int32]
    """A row for each edge, with the places of its two terms. No pair stands twice."""
    weights: Floats
    opposite_edges: int = 0
    """This and the next two count the edges that were left out."""
    slur_edges: int = 0
    stereotype_edges: int = 0
    disparaging: Collection[str] = ()
    """Terms that the graph itself says can be used to offend."""

    def keeping(self, kept: NDArray[np.bool_]) -> "Graph":
        return replace(self, ends=self.ends[kept], weights=self.weights[kept])


class Edges:
    """Collects a graph's edges, of the relations that the user chose or else of all."""

    def __init__(self, name: str, relations: Iterable[str] = ()) -> None:
        self.name = name
        self._chosen = {_key(relation): relation for relation in relations}
        if opposites := [given for given in self._chosen.values() if _is_opposite(given)]:
            raise UnslantError(
                f"{opposites[0]} joins opposites, which must not attract. "
                "Leave it out of --relations."
            )
        self._signs: dict[str, int] = {}
        self._places: dict[str, int] = defaultdict(count().__next__)
        self._ends, self._weights = array("i"), array("f")

    def sign(self, relation: str) -> int:
        """1 for a relation that attracts, -1 for one of opposites, and 0 for one not chosen."""
        if relation not in self._signs:
            is_chosen = not self._chosen or _key(relation) in self._chosen
            self._signs[relation] = -1 if _is_opposite(relation) else int(is_chosen)
        return self._signs[relation]

    def add(self, first: str, second: str, weight: float = 1.0, relation: str = "") -> None:
        """A weight below zero marks opposites too."""
        sign = self.sign(relation)
        if sign and weight and first != second:
            self._ends.extend((self._places[first], self._places[second]))
            self._weights.append(weight if sign > 0 else -1)

    def graph(self) -> Graph:
        """A repeated pair keeps its greatest weight, unless any edge calls its terms opposites."""
        self._check_relations()
        ends = np.sort(np.frombuffer(self._ends, np.int32).reshape(-1, 2), axis=1)
        weights = np.frombuffer(self._weights, np.float32)
        pairs = ends[:, 0].astype(np.int64) * len(self._places) + ends[:, 1]
        order = np.lexsort((-weights, weights > 0, pairs))
        deciding = order[np.diff(pairs[order], prepend=-1) > 0]
        kept = deciding[weights[deciding] > 0]
        if not len(kept):
            raise UnslantError(
                f"{self.name} has no edge that draws two terms together. Check that it is the "
                "right graph, and that its weights are above zero."
            )
        opposites = len(deciding) - len(kept)
        return Graph(self.name, list(self._places), ends[kept], weights[kept], opposites)

    def _check_relations(self) -> None:
        present = {_key(name): name.removeprefix("/r/") for name in self._signs if name}
        if absent := [given for key, given in self._chosen.items() if key not in present]:
            usable = sorted(name for name in present.values() if not _is_opposite(name))
            remedy = f"Choose among {listed(usable, 50)}." if usable else "Leave out --relations."
            raise UnslantError(f"{self.name} has no relation {absent[0]!r}. {remedy}")


def term_of(uri: str) -> tuple[str, str]:
    """The language and the term of a ConceptNet URI, such as `/c/en/dog/n/wn/animal`."""
    language, _, rest = uri.removeprefix("/c/").partition("/")
    return language, rest.partition("/")[0]


def _key(relation: str) -> str:
    return relation.removeprefix("/r/").replace("_", "").replace(" ", "").lower()


def _is_opposite(relation: str) -> bool:
    return _key(relation) in _OPPOSITES | _NEGATED


def row_of(term: str, vocabulary: Vocabulary) -> int:
    """Where capitals carry meaning, `China` does not find `china`."""
    row = vocabulary.find(term, "name" if term[:1].isupper() else "lenient")
    return UNKNOWN if row is None else row
