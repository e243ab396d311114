"""Saved vectors and scores, so that long work resumes and nothing is paid for twice."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import TypeVar
from weakref import proxy

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.models.encoding.encoder import Profile, TextEncoder, TextRole
from unslant.models.encoding.freshness import Freshness
from unslant.models.encoding.functions import checked_scores
from unslant.models.encoding.ranker import Ranker

_FILE = "search.sqlite"
_SECONDS_TO_WAIT_FOR_ANOTHER_RUN = 60


class DiskStore:
    """A dict's `get` and `update`, saved at once. The file is made on first use."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / _FILE
        self.freshness: dict[str, Freshness] = {}
        """By a service's fingerprint."""
        self.is_holding_back = False
        self.held_back: dict[bytes, bytes] = {}

    def get(self, key: bytes, /) -> bytes | None:
        if (value := self.held_back.get(key)) is not None:
            self.update({key: self.held_back.pop(key)})
            return value
        with self._explained():
            row = self._database.execute("SELECT value FROM kept WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def update(self, values: Mapping[bytes, bytes], /) -> None:
        if self.is_holding_back:
            self.held_back.update(values)
            return
        with self._explained(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", values.items())

    def __del__(self) -> None:
        if database := self.__dict__.pop("_database", None):
            database.close()

    @cached_property
    def _database(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # The file is private, since much of a text can be recovered from its vector.
        self.path.touch(mode=0o600)
        database = sqlite3.connect(
            self.path, timeout=_SECONDS_TO_WAIT_FOR_ANOTHER_RUN, check_same_thread=False
        )
        database.execute("CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, value BLOB)")
        return database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise UnslantError(
                f"Cannot use the cache {self.path} ({error}). Delete it, set UNSLANT_CACHE to "
                "another folder, or pass --no-cache."
            ) from error


Store = DiskStore | dict[bytes, bytes]
_shared: ContextVar[Store | None] = ContextVar("shared store", default=None)


def shared_store() -> Store | None:
    return _shared.get()


@contextmanager
def caching_in(store: Store) -> Iterator[None]:
    """Within the block, all cacheable encoders and rankers use this store."""
    token = _shared.set(store)
    try:
        yield
    finally:
        _shared.reset(token)


@contextmanager
def holding_back() -> Iterator[None]:
    """New answers from within the block reach the disk only when they are asked for again.

    Texts that were merely timed would otherwise make the next run's estimate far too low.
    """
    if not isinstance(store := shared_store(), DiskStore):
        yield
        return
    store.is_holding_back = True
    try:
        yield
    finally:
        store.is_holding_back = False


Item = TypeVar("Item", str, tuple[str, str])


class CachedEncoder(TextEncoder):
    """Encodes each text once in each role. The keys are hashes, so a store holds no text."""

    def __init__(self, encoder: TextEncoder, store: Store | None = None) -> None:
        self.name, self.profile, self.encoder = encoder.name, encoder.profile, encoder
        self.store: Store = {} if store is None else store

    @cached_property
    def dimensions(self) -> int:  # type: ignore[override]
        """A service's dimensions are unknown until it has answered once."""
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
        kept = _answers(keys, lambda batch: self._checked(batch, role), self, np.float32)
        size = self.__dict__.setdefault("dimensions", len(kept[texts[0]]) // 4)
        if any(len(row) != 4 * size for row in kept.values()):
            raise UnslantError(f"{self.name} gave vectors of different lengths. Run it again.")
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
            shown = "a document" if role == "document" else repr(texts[int(finite.argmin())][:80])
            raise UnslantError(
                f"{self.name} gives {shown} a vector that is not finite. Repair the model, or get "
                "it again."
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
        kept = _answers(keys, self._checked, self, np.float64)
        return np.frombuffer(bytearray().join(kept[pair] for pair in pairs), np.float64)

    def _checked(self, pairs: list[tuple[str, str]]) -> Floats:
        queries, documents = zip(*pairs, strict=True)
        return checked_scores(self.ranker.score_pairs(queries, documents), documents, self.name)


def _key(*parts: str) -> bytes:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "surrogatepass")).digest()


def _answers(
    keys: dict[Item, bytes],
    ask: Callable[[list[Item]], Floats],
    owner: CachedEncoder | CachedRanker,
    kind: type,
) -> dict[Item, bytes]:
    """Each item's row, from the store or else from `ask`."""
    profile, mark = owner.profile, b""
    shared = shared_store() if profile.cacheable else None
    store = owner.store if shared is None else shared

    def rows_of(items: list[Item]) -> dict[Item, bytes]:
        pairs = (zip(batch, ask(batch), strict=True) for batch in _batches(items, profile))
        return {item: row.tobytes() for own in pairs for item, row in own}

    if profile.is_remote and isinstance(store, DiskStore):
        new = Freshness(owner.name, proxy(store), kind)
        freshness = store.freshness.setdefault(owner.fingerprint, new)
        kept, mark = freshness.trusted(keys, rows_of), freshness.mark
    else:
        kept = {item: row for item, key in keys.items() if (row := store.get(key)) is not None}
    for batch in _batches([item for item in keys if item not in kept], profile):
        rows = rows_of(batch)
        store.update({keys[item]: mark + row for item, row in rows.items()})
        kept |= rows
    return kept


def _batches(items: list[Item], profile: Profile) -> Iterator[list[Item]]:
    """Sort by length to save padding. Split by query for a service, which takes one at a time."""

    def query(item: Item) -> str:
        return item[0] if profile.is_remote and isinstance(item, tuple) else ""

    def length(item: Item) -> int:
        return len(item[1] if isinstance(item, tuple) else item)

    for _, group in groupby(sorted(items, key=lambda item: (query(item), length(item))), query):
        while batch := list(islice(group, profile.batch_size)):
            yield batch
