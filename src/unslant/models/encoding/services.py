"""Encoders and rankers behind HTTP: OpenAI's `/embeddings`, and TEI's `/embed` and `/rerank`.

What follows `#` in the URL is never sent. It names the model, and may set `rate`, `timeout`
and `batch`.
"""

import hashlib
import math
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.models.encoding.encoder import Profile, TextEncoder, TextRole, wanted_prefixes
from unslant.models.encoding.ranker import Ranker
from unslant.models.service import Service, expecting

_BATCH = 32
"""The most texts that TEI takes in a request by default."""


class Endpoint:
    """What a service's encoder and ranker share."""

    def __init__(self, url: str) -> None:
        address, _, fragment = url.partition("#")
        settings = {}
        for part in filter(None, fragment.split("&")):
            key, _, value = part.rpartition("=")
            settings[key or "model"] = unquote(value)
        if settings.keys() - {"model", "batch", "rate", "timeout"}:
            raise UnslantError("After its #, a URL takes MODEL&rate=N&timeout=N&batch=N. Check it.")
        self.model = settings.get("model", "")
        self.service = Service(
            address,
            rate=_number(settings, "rate", 0),
            timeout=_number(settings, "timeout", 60),
            to_check="the URL, the model's name after its #,",
            option="{}= after the URL's #",
            too_large=(
                "A document may be longer than the model takes, or a request too large: shorten "
                "the longest, or put batch=8 after the URL's #."
            ),
        )
        self.route = self.service.name.rstrip("/").rpartition("/")[2]
        self.name = self.service.name + (f"#{self.model}" if self.model else "")
        self.profile = Profile(
            wanted_prefixes=wanted_prefixes(self.model),
            batch_size=math.ceil(_number(settings, "batch", _BATCH)),
            cacheable=True,
            is_remote=True,
            reads_pairs=self.route == "rerank",
        )

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.name.encode()).hexdigest()


class ServiceEncoder(Endpoint, TextEncoder):
    dimensions = 0
    """It stays 0 until the service has answered."""

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        with expecting(self.name, "a vector for each text"):
            if self.route == "embed":
                vectors = self.service.post({"inputs": list(texts), "truncate": True})
            else:
                model = {"model": self.model} if self.model else {}
                reply = self.service.post({"input": list(texts), **model})
                vectors = _in_order(reply["data"], "embedding", len(texts))
            rows = np.array(vectors, np.float32)
            _, size = rows.shape
        self.dimensions = self.dimensions or size
        return rows


class ServiceRanker(Endpoint, Ranker):
    def score(self, query: str, documents: Sequence[str]) -> Floats:
        # After a sigmoid, most scores are too near 0 or 1 to be told apart.
        body = {"query": query, "texts": list(documents), "truncate": True, "raw_scores": True}
        with expecting(self.name, "a score for each document"):
            reply = self.service.post(body)
            return np.array(_in_order(reply, "score", len(documents)), np.float64)


def _in_order(items: Any, field: str, count: int) -> list[Any]:
    by_index = {item.get("index", place): item[field] for place, item in enumerate(items)}
    return [by_index[place] for place in range(count)]


def _number(settings: dict[str, str], key: str, default: float) -> float:
    if key not in settings:
        return default
    try:
        value = float(settings[key])
    except ValueError:
        value = math.nan
    if not 0.001 <= value <= 86_400:
        raise UnslantError(f"The URL's {key}= needs a number above zero. Check it.")
    return value
