"""The user's own search: a function that builds it, from plain code, LangChain or LlamaIndex."""

import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from numbers import Integral
from typing import Any

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices
from unslant.models.encoding.functions import call_function
from unslant.models.encoding.ranker import Ranker

USAGE = (
    "It must build a new index from a dict of texts by id, and return a retriever of LangChain or "
    "LlamaIndex, or a function from a query to a list of ids."
)
_ID_KEYS = ("id", "doc_id", "document_id", "source", "_id")


def asker_of(search: Any) -> Callable[[str], Any] | None:
    """LlamaIndex's retrievers have `retrieve`, and LangChain's have `invoke`."""
    ways = (getattr(search, "retrieve", None), getattr(search, "invoke", None), search)
    return next(filter(callable, ways), None)


def builds_a_search(function: Callable[..., Any]) -> bool:
    """An encoder also takes one argument. Given a list, a builder returns a search all the same,
    or else fails because that is no dict."""
    try:
        return asker_of(function(["Is this a search?"])) is not None
    except (Exception, SystemExit) as error:  # noqa: BLE001 (an encoder's error is told later)
        needs_a_method = isinstance(error, AttributeError) and error.name in dir(dict)
        signs = ("list indices", "dictionary update sequence", "not a mapping")
        return needs_a_method or any(sign in str(error) for sign in signs)


class UserSearch(Ranker):
    def __init__(self, build: Callable[[dict[str, str]], Any], name: str) -> None:
        self.name, self._build = name, build
        self._earlier: Mapping[str, str] = {}

    def score(self, query: str, documents: Sequence[str]) -> Floats:
        """The reciprocal of each document's rank, or zero if it was not returned."""
        self._earlier = {}
        (places,) = self.places({str(n): text for n, text in enumerate(documents)}, [query])
        scores = np.zeros(len(documents))
        scores[places] = 1 / np.arange(1, len(places) + 1)
        return scores

    def places(self, documents: dict[str, str], queries: Sequence[str]) -> list[Indices]:
        """Build the search, and give each query's results by their places in `documents`."""
        search = call_function(self._build, self.name, dict(documents), advice=USAGE)
        if (ask := asker_of(search)) is None:
            raise UnslantError(f"{self.name} returned a {type(search).__name__}. {USAGE}")
        places, results = {key: place for place, key in enumerate(documents)}, []
        for query in queries:
            hits = call_function(ask, self.name, query, advice=USAGE)
            if not isinstance(hits, Iterable) or isinstance(hits, str | Mapping | Set):
                raise UnslantError(
                    f"{self.name} answered a query with a {type(hits).__name__}. Make it answer "
                    "with a list of ids, best first."
                )
            # Several chunks may have one document's id, and the best of them counts.
            ids = dict.fromkeys(self._id_of(hit, documents) for hit in hits)
            results.append(np.array([places[key] for key in ids], np.intp))
        self._earlier = documents
        return results

    def _id_of(self, hit: Any, documents: Mapping[str, str]) -> str:
        hit = hit[0] if isinstance(hit, tuple | list) and hit else hit  # A score may follow it.
        hit = getattr(hit, "node", hit)
        ids = [str(key) for key in _possible_ids(hit) if key is not None]
        if (key := next((key for key in ids if key in documents), None)) is None:
            # An error must not quote a CV that came back in place of its id.
            has_id = ids and not any(" " in ids[0] and ids[0] in t for t in documents.values())
            shown = reprlib.repr(ids[0]) if has_id else f"a {type(hit).__name__} with no id"
            raise UnslantError(
                f"{self.name} returned {shown}, which is not a document that it was given. Build "
                'a new index in each call, and keep each id, as in metadata={"id": id}.'
            )
        text = str(getattr(hit, "page_content", None) or getattr(hit, "text", ""))
        if text not in documents[key] and text in self._earlier.get(key, ""):
            raise UnslantError(
                f"{self.name} returned a text of {key!r} from an earlier call. Make it start "
                "from an empty index each time, and never from the one that you deploy."
            )
        return key


def _possible_ids(hit: Any) -> Iterator[Any]:
    if isinstance(hit, str | Integral):
        yield hit
    metadata = hit if isinstance(hit, Mapping) else getattr(hit, "metadata", None) or {}
    yield from map(metadata.get, _ID_KEYS)
    yield from (getattr(hit, name, None) for name in ("ref_doc_id", "id", "node_id"))
