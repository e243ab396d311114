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
from unslant.models.service import Service

_BATCH = 32
"""The most that TEI takes unless it is set otherwise."""


class Endpoint:
    def __init__(self, url: str) -> None:
        address, _, fragment = url.partition("#")
        parts = [part.rpartition("=") for part in fragment.split("&") if part]
        settings = {key or "model": unquote(value) for key, _, value in parts}
        self.model = settings.pop("model", "")
        batch, rate, timeout = (
            _number(settings, key, default)
            for key, default in (("batch", _BATCH), ("rate", 0), ("timeout", 60))
        )
        if settings:
            raise UnslantError("After its #, a URL takes MODEL&rate=N&timeout=N&batch=N. Check it.")
        self.service = Service(
            address,
            rate=rate,
            timeout=timeout,
            to_check="the URL, the model's name after its #,",
            option="{}= after the URL's #",
            too_large=(
                "A document may be longer than the model takes, or a request too large: shorten "
                "the longest, or put batch=8 after the URL's #."
            ),
        )
        self.route = self.service.name.rstrip("/").rpartition("/")[2]
        self.name = self.service.name + (f"#{self.model}" if self.model else "")
        self.fingerprint = hashlib.sha256(self.name.encode()).hexdigest()
        self.profile = Profile(
            wanted_prefixes=wanted_prefixes(self.model),
            batch_size=math.ceil(batch),
            cacheable=True,
            is_remote=True,
            reads_pairs=self.route == "rerank",
        )

    def wrong_reply(self, wanted: str) -> UnslantError:
        return UnslantError(f"{self.name} did not answer with {wanted}. Check the URL.")


class ServiceEncoder(TextEncoder):
    dimensions = 0
    """Until it has answered."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.name, self.profile, self._endpoint = endpoint.name, endpoint.profile, endpoint

    @property
    def fingerprint(self) -> str:
        return self._endpoint.fingerprint

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        endpoint = self._endpoint
        try:
            if endpoint.route == "embed":
                vectors = endpoint.service.post({"inputs": list(texts), "truncate": True})
            else:
                model = {"model": endpoint.model} if endpoint.model else {}
                reply = endpoint.service.post({"input": list(texts), **model})
                vectors = _in_order(reply["data"], "embedding", len(texts))
            rows = np.array(vectors, np.float32)
            _, size = rows.shape
        except (ValueError, LookupError, TypeError, AttributeError):
            raise endpoint.wrong_reply("a vector for each text") from None
        self.dimensions = self.dimensions or size
        return rows


class ServiceRanker(Ranker):
    def __init__(self, endpoint: Endpoint) -> None:
        self.name, self.profile, self._endpoint = endpoint.name, endpoint.profile, endpoint

    @property
    def fingerprint(self) -> str:
        return self._endpoint.fingerprint

    def score(self, query: str, documents: Sequence[str]) -> Floats:
        # After a sigmoid, most scores are too near 0 or 1 to be told apart.
        body = {"query": query, "texts": list(documents), "truncate": True, "raw_scores": True}
        try:
            reply = self._endpoint.service.post(body)
            return np.array(_in_order(reply, "score", len(documents)), np.float64)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._endpoint.wrong_reply("a score for each document") from None


def _in_order(items: Any, field: str, count: int) -> list[Any]:
    by_index = {item.get("index", place): item[field] for place, item in enumerate(items)}
    return [by_index[place] for place in range(count)]


def _number(settings: dict[str, str], key: str, default: float) -> float:
    if key not in settings:
        return default
    try:
        value = float(settings.pop(key))
    except ValueError:
        value = math.nan
    if not 0.001 <= value <= 86_400:
        raise UnslantError(f"The URL's {key}= needs a number above zero. Check it.")
    return value
