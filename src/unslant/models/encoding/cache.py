"""The one cache, for encoders and rankers that cost time or money."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from typing import TypeVar

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.models.encoding.encoder import TextEncoder, TextRole
from unslant.models.encoding.profile import Profile
from unslant.models.encoding.ranker import Ranker
from unslant.models.encoding.store import Store, shared_store

Item = TypeVar("Item", str, tuple[str, str])


class CachedEncoder(TextEncoder):
    """Encodes each text once in each role. The keys are hashes, so a store holds no text."""

    def __init__(self, encoder: TextEncoder, store: Store | None = None) -> None:
        self.name, self.profile, self.encoder = encoder.name, encoder.profile, encoder
        self.store: Store = {} if store is None else store

    @cached_property
    def dimensions(self) -> int:  # type: ignore[override]
        """A service shows them only by answering."""
        return self.encoder.dimensions or self.encode(["This is a text."]).shape[1]

    @property
    def fingerprint(self) -> str:
        return self.encoder.fingerprint

    def knows(self, text: str) -> bool:
        return self.encoder.knows(text)

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        if not len(texts):
            return np.zeros((0, self.dimensions), np.float32)
        keys = {text: _key(self.fingerprint, role, text) for text in texts}
        kept = _answers(keys, lambda batch: self._checked(batch, role), self.store, self.profile)
        size = self.__dict__.setdefault("dimensions", len(kept[texts[0]]) // 4)
        if any(len(row) != 4 * size for row in kept.values()):
            raise UnslantError(
                f"{self.name} gave vectors of different lengths. If its model has changed since "
                "an earlier run, pass --no-cache."
            )
        stored = bytearray().join(kept[text] for text in texts)
        return np.frombuffer(stored, np.float32).reshape(len(texts), size)

    def _checked(self, texts: list[str], role: TextRole) -> Floats:
        rows = np.asarray(self.encoder.encode(texts, role), dtype=np.float32)
        if rows.shape != (len(texts), self.encoder.dimensions):
            raise UnslantError(
                f"{self.name} gave vectors of shape {rows.shape} for {len(texts):,} texts. "
                f"Make it give {self.encoder.dimensions} numbers for each."
            )
        if not (finite := np.isfinite(rows).all(axis=1)).all():
            raise UnslantError(
                f"{self.name} gives {texts[int(finite.argmin())][:80]!r} a vector that is not "
                "finite. Repair the model, or get it again."
            )
        return rows


class CachedRanker(Ranker):
    """Scores each pair of a query and a document once."""

    def __init__(self, ranker: Ranker, store: Store | None = None) -> None:
        self.name, self.profile, self.ranker = ranker.name, ranker.profile, ranker
        self.store: Store = {} if store is None else store

    @property
    def fingerprint(self) -> str:
        return self.ranker.fingerprint

    def score(self, query: str, documents: Sequence[str]) -> Floats:
        return self.score_pairs([query] * len(documents), documents)

    def score_pairs(self, queries: Sequence[str], documents: Sequence[str]) -> Floats:
        pairs = list(zip(queries, documents, strict=True))
        keys = {pair: _key(self.fingerprint, *pair) for pair in pairs}
        kept = _answers(keys, self._checked, self.store, self.profile)
        return np.frombuffer(bytearray().join(kept[pair] for pair in pairs), np.float64)

    def _checked(self, pairs: list[tuple[str, str]]) -> Floats:
        queries, documents = zip(*pairs, strict=True)
        scores = np.asarray(self.ranker.score_pairs(queries, documents), np.float64)
        if not (finite := np.abs(scores) < 1e100).all():
            raise UnslantError(
                f"{self.name} gave the score {scores[finite.argmin()]} for the query "
                f"{queries[finite.argmin()]!r}. Make it give a finite number for every document."
            )
        return scores


def _key(*parts: str) -> bytes:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).digest()


def _answers(
    keys: dict[Item, bytes], ask: Callable[[list[Item]], Floats], own: Store, profile: Profile
) -> dict[Item, bytes]:
    """Each item's row, from the store or else from `ask`."""
    shared = shared_store() if profile.is_worth_keeping else None
    store = own if shared is None else shared
    kept = {item: row for item, key in keys.items() if (row := store.get(key)) is not None}
    for batch in _batches([item for item in keys if item not in kept], profile):
        rows = {item: row.tobytes() for item, row in zip(batch, ask(batch), strict=True)}
        store.update({keys[item]: row for item, row in rows.items()})
        kept |= rows
    return kept


def _batches(items: list[Item], profile: Profile) -> Iterator[list[Item]]:
    """A network pads a batch to its longest text. A service takes one query in a request."""

    def order(item: Item) -> tuple[str, int]:
        if isinstance(item, str):
            return "", len(item)
        return item[0] if profile.is_remote else "", len(item[1])

    for _, group in groupby(sorted(items, key=order), key=lambda item: order(item)[0]):
        while batch := list(islice(group, profile.at_a_time)):
            yield batch
