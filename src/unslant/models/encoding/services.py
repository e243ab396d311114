"""Encoders and rankers behind HTTP, in the shapes of OpenAI, TEI, Cohere and Ollama.

What follows `#` in the URL is no part of the address. It names the model, sets how requests are
sent, and gives any further fields of a request.
"""

import hashlib
import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, get_args

import numpy as np

from unslant.core.errors import TextTooLong, UnslantError
from unslant.core.linalg import Floats
from unslant.models.encoding.encoder import (
    Profile,
    Similarity,
    TextEncoder,
    TextRole,
    wanted_prefixes,
)
from unslant.models.encoding.ranker import Ranker
from unslant.models.service import Service, WrongShape, expecting, settings_after_hash

_BATCH = 32
"""The most texts that TEI takes in a request by default."""
_SHORT_TEXT = 100
"""Any model takes this many characters."""


@dataclass(frozen=True)
class _Shape:
    """How one kind of API is asked, and where its reply has the answers."""

    texts_field: str
    read: Callable[[Any], Any]
    fields: Mapping[str, Any] = field(default_factory=dict)
    takes_model: bool = True
    takes_list: bool = True


def _in_order(items: Any, name: str) -> list[Any]:
    by_index = {item.get("index", place): item[name] for place, item in enumerate(items)}
    return [by_index[place] for place in range(len(by_index))]


_OPENAI = _Shape("input", lambda reply: _in_order(reply["data"], "embedding"))
_TEI = _Shape("inputs", list, {"truncate": True}, takes_model=False)
_OLLAMA = _Shape("input", lambda reply: reply["embeddings"])
_OLD_OLLAMA = _Shape("prompt", lambda reply: [reply["embedding"]], takes_list=False)
_COHERE = _Shape(
    "texts",
    lambda reply: reply["embeddings"]["float"],
    {
        "embedding_types": ["float"],
        "query.input_type": "search_query",
        "document.input_type": "search_document",
    },
)
_TEI_RERANK = _Shape(
    "texts",
    lambda reply: _in_order(reply, "score"),
    # After a sigmoid, most scores are too near 0 or 1 to be told apart.
    {"truncate": True, "raw_scores": True},
    takes_model=False,
)
# Voyage has `data` where Cohere, Jina and vLLM have `results`.
_COHERE_RERANK = _Shape(
    "documents", lambda reply: _in_order(reply.get("results") or reply["data"], "relevance_score")
)
_SHAPES_BY_ENDING = {
    r"/api/embeddings": (_OPENAI, _OLD_OLLAMA),
    r"/embeddings": (_OPENAI,),
    r"/api/embed": (_OLLAMA, _TEI),
    r"/v\d+/embed": (_COHERE, _TEI),
    r"/embed": (_TEI,),
    r"/v\d+/rerank": (_COHERE_RERANK, _TEI_RERANK),
    r"/rerank": (_TEI_RERANK, _COHERE_RERANK),
}
"""Servers of several kinds share some endings. The first shape that is answered is kept."""


class Endpoint:
    """What a service's encoder and ranker share."""

    def __init__(self, url: str) -> None:
        settings = settings_after_hash(url)
        model, similarity = settings.pop("model", ""), settings.pop("similarity", "cosine")
        self.service = Service(
            url,
            rate=_number(settings, "rate", 0),
            timeout=_number(settings, "timeout", 60),
            to_check="the URL, the model's name and the fields after its #,",
            option="{}= after the URL's #",
        )
        self.name, self._model = self.service.name + (f"#{model}" if model else ""), model
        batch, path = math.ceil(_number(settings, "batch", _BATCH)), self.service.name.rstrip("/")
        self._fields = {name: _value(text) for name, text in settings.items() if name != "key"}
        if similarity not in get_args(Similarity):
            raise UnslantError(f"The URL's similarity= takes {', '.join(get_args(Similarity))}.")
        endings = [ending for ending in _SHAPES_BY_ENDING if re.search(f"{ending}$", path)]
        if not endings:
            raise UnslantError(
                f"{self.name} does not end in /embeddings, /embed or /rerank. Give the whole "
                "address of an API, such as https://HOST/v1/embeddings#MODEL, or download the "
                "file and name that."
            )
        self._shapes: Sequence[_Shape] = _SHAPES_BY_ENDING[endings[0]]
        has_roles = any(name.startswith("query.") for name in self._fields)
        self.profile = Profile(
            wanted_prefixes=None if has_roles else wanted_prefixes(model),
            similarity=similarity,  # type: ignore[arg-type]
            batch_size=batch,
            cacheable=True,
            is_remote=True,
            reads_pairs=path.endswith("/rerank"),
        )
        self._identity = json.dumps([url.partition("#")[0], model, self._fields], sort_keys=True)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self._identity.encode()).hexdigest()

    def _answers(self, texts: list[str], role: str, **query: str) -> Floats:
        """A request that is refused may be too large, so it is halved until the cause is found."""
        try:
            return self._in_any_shape(texts, role, query)
        except WrongShape:
            # This raises again if size is not the cause.
            self._in_any_shape([texts[0][:_SHORT_TEXT]], role, query)
        if half := len(texts) // 2:
            parts = (texts[:half], texts[half:])
            return np.concatenate([self._answers(part, role, **query) for part in parts])
        with suppress(WrongShape):  # One refusal may have been a passing fault.
            return self._in_any_shape(texts, role, query)
        raise TextTooLong(self.name, texts[0])

    def _in_any_shape(self, texts: list[str], role: str, query: dict[str, str]) -> Floats:
        for shape in self._shapes[:-1]:
            with suppress(WrongShape):
                return self._in_shape(shape, texts, role, query)
        return self._in_shape(self._shapes[-1], texts, role, query)

    def _in_shape(
        self, shape: _Shape, texts: list[str], role: str, query: dict[str, str]
    ) -> Floats:
        body = {"model": self._model} if self._model and shape.takes_model else {}
        body |= _for_role(shape.fields, role) | _for_role(self._fields, role) | query
        wanted = "a score for each document" if query else "a vector for each text"
        answers = []
        with expecting(self.name, wanted):
            for given in [texts] if shape.takes_list else texts:
                answers += shape.read(self.service.post({**body, shape.texts_field: given}))
            found = np.array(answers, np.float64)
            if len(found) != len(texts) or found.ndim != (1 if query else 2) or not found.size:
                raise ValueError
        self._shapes = [shape]
        return found


class ServiceEncoder(Endpoint, TextEncoder):
    dimensions = 0
    """It stays 0 until the service has answered."""

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        rows = self._answers(list(texts), "query" if role == "query" else "document")
        self.dimensions = self.dimensions or rows.shape[1]
        return rows.astype(np.float32)


class ServiceRanker(Endpoint, Ranker):
    def score(self, query: str, documents: Sequence[str]) -> Floats:
        return self._answers(list(documents), "document", query=query)


def _for_role(fields: Mapping[str, Any], role: str) -> dict[str, Any]:
    """`query.NAME` and `document.NAME` are sent only with texts in that role."""
    own = {name.removeprefix(f"{role}."): value for name, value in fields.items()}
    return {name: value for name, value in own.items() if "." not in name}


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _number(settings: dict[str, str], key: str, default: float) -> float:
    """It is taken out of the settings."""
    if key not in settings:
        return default
    try:
        value = float(settings.pop(key))
    except ValueError:
        value = math.nan
    if not 0.001 <= value <= 86_400:
        raise UnslantError(f"The URL's {key}= needs a number above zero. Check it.")
    return value
