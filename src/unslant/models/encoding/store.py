"""Vectors and scores kept on disk, so that long work resumes and nothing is paid for twice."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import Protocol

from unslant.core.errors import UnslantError

_FILE = "search.sqlite"
_SECONDS_TO_WAIT_FOR_ANOTHER_RUN = 60


class Store(Protocol):
    """The part of a dict that a cache uses."""

    def get(self, key: bytes, /) -> bytes | None: ...

    def update(self, values: Mapping[bytes, bytes], /) -> None: ...


class DiskStore:
    """Each `update` is saved at once. The file is made on first use."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / _FILE

    def get(self, key: bytes, /) -> bytes | None:
        with self._explained():
            row = self._database.execute("SELECT value FROM kept WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def update(self, values: Mapping[bytes, bytes], /) -> None:
        with self._explained(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", values.items())

    def close(self) -> None:
        if database := self.__dict__.pop("_database", None):
            database.close()

    __del__ = close

    @cached_property
    def _database(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # Much of a text can be worked out from its vector.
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


_shared: ContextVar[Store | None] = ContextVar("shared store", default=None)


def shared_store() -> Store | None:
    return _shared.get()


@contextmanager
def keeping_in(store: Store) -> Iterator[None]:
    """Within the block, every cache whose answers are worth keeping uses this store."""
    token = _shared.set(store)
    try:
        yield
    finally:
        _shared.reset(token)
