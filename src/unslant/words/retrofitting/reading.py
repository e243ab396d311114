"""From what the user gives as a graph to its edges, less those that would teach prejudice."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from unslant.core.errors import UnslantError
from unslant.core.files import note_input, user_path
from unslant.core.progress import note, tell
from unslant.inputs.columns import split_columns
from unslant.inputs.given import TableLike, as_names
from unslant.lexicon.selection import Names
from unslant.lexicon.spec import Spec
from unslant.vectors.formats.origin import Origin
from unslant.words.retrofitting import wordnet
from unslant.words.retrofitting.conceptnet import is_conceptnet, read_conceptnet
from unslant.words.retrofitting.edge_list import read_edge_file, read_edge_objects
from unslant.words.retrofitting.graph import Edges, Graph
from unslant.words.retrofitting.prejudice import without_prejudice

GraphLike = TableLike


def read_graph(
    given: GraphLike, language: str = "en", relations: Names = (), specs: Sequence[Spec] = ()
) -> Graph:
    """`specs` are the user's own, whose groups and stereotypes are kept apart too."""
    chosen = as_names(relations, "relations")
    if isinstance(given, str | os.PathLike):
        graph = _read_named(given, language, chosen)
    else:
        graph = read_edge_objects(given, Edges("graph", chosen), language)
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
        if is_conceptnet(origin):
            graph = read_conceptnet(origin, edges, language)
        else:
            graph = read_edge_file(origin, columns, edges, language)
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
