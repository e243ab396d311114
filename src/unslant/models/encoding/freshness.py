"""Telling whether a service still has the model whose answers are in the cache.

Each answer is stored with a mark of the run that got it. Some of every earlier run's answers are
asked for again. If they differ, none of that run's answers is ever used again.
"""

import math
import secrets
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.linalg import norm

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.core.progress import tell

Ask = Callable[[list[Any]], Mapping[Any, bytes]]

_MARK_BYTES = 8
_CHECKS_A_DOUBLING = 3
"""Checks go on through a run, since a change may show only in the rewritten documents."""
_TOLERANCE = 0.003
"""As a share of the answers' size. A server's rounding varies with the batch."""


class Outdated(UnslantError):
    """Answers of an earlier model were given out. They are dropped, so a second try is sound."""


class Freshness:
    """For one service in one run. `store` is the cache, and `kind` the type of its numbers."""

    def __init__(self, name: str, store: Any, kind: type) -> None:
        self.mark = secrets.token_bytes(_MARK_BYTES)
        self._name, self._store, self._kind = name, store, kind
        self._used: Counter[bytes] = Counter()
        """How many answers with each mark were given out."""

    def trusted(self, keys: Mapping[Any, bytes], ask: Ask) -> dict[Any, bytes]:
        """The stored rows of these items that are still the service's."""
        rows = {}
        by_mark: dict[bytes, dict[Any, bytes]] = defaultdict(dict)
        for item, key in keys.items():
            if (value := self._store.get(key)) is not None:
                rows[item] = value[_MARK_BYTES:]
                by_mark[value[:_MARK_BYTES]][item] = key
        for mark, own in by_mark.items():
            if mark != self.mark and not self._holds(mark, own, ask):
                rows = {item: row for item, row in rows.items() if item not in own}
        return rows

    def _holds(self, mark: bytes, keys: dict[Any, bytes], ask: Ask) -> bool:
        if self._store.get(b"outdated" + mark) is not None:
            return False
        # Checks within a timed call would make cached answers look costly. Its scores are unused.
        if self._used[mark] and self._store.is_holding_back:
            return True
        due = _checks_for(self._used[mark] + len(keys)) - _checks_for(self._used[mark])
        # Keys are hashes, so their order is as good as a random one.
        fresh = ask(sorted(keys, key=keys.__getitem__)[:due])
        stored = (self._store.get(keys[item])[_MARK_BYTES:] for item in fresh)
        was: Floats = np.frombuffer(b"".join(stored), self._kind)
        now: Floats = np.frombuffer(b"".join(fresh.values()), self._kind)
        if len(was) == len(now) and norm(now - was) <= _TOLERANCE * norm(was):
            self._used[mark] += len(keys)
            return True
        self._store.update({b"outdated" + mark: b""})
        tell(f"{self._name} answers differently than in an earlier run, so it is asked again.")
        if self._used[mark]:
            raise Outdated(f"Some cached answers of {self._name} were out of date. Run it again.")
        return False


def _checks_for(count: int) -> int:
    """About 25 for a thousand answers, and 55 for a million."""
    return math.ceil(_CHECKS_A_DOUBLING * math.log2(1 + count / 4))
