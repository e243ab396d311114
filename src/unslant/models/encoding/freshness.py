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


class Freshness:
    """For one service in one run. `store` is the cache, and `kind` the type of its numbers."""

    def __init__(self, name: str, store: Any, kind: type) -> None:
        self.mark = secrets.token_bytes(_MARK_BYTES)
        self._name, self._store, self._kind = name, store, kind
        self._used: dict[bytes, list[tuple[Ask, dict[Any, bytes]]]] = defaultdict(list)
        """By mark, the keys of the answers that were given out, and how to ask for them again."""
        self._counts: Counter[bytes] = Counter()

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
        checked = _checks_for(self._counts[mark])
        self._counts[mark] += len(keys)
        # Keys are hashes, so their order is as good as a random one.
        sample = sorted(keys, key=keys.__getitem__)[: _checks_for(self._counts[mark]) - checked]
        if self._agree({item: keys[item] for item in sample}, ask):
            self._used[mark].append((ask, keys))
            return True
        self._store.update({b"outdated" + mark: b""})
        if not all(self._agree(used, again) for again, used in self._used.pop(mark, ())):
            raise UnslantError(
                f"{self._name} no longer gives some cached answers that this run has used. They "
                "are now dropped, so run it again. If its answers always vary, pass --no-cache."
            )
        tell(f"{self._name} answers differently than in an earlier run, so it is asked again.")
        return False

    def _agree(self, keys: dict[Any, bytes], ask: Ask) -> bool:
        fresh = ask(list(keys))
        stored = (self._store.get(keys[item])[_MARK_BYTES:] for item in fresh)
        was: Floats = np.frombuffer(b"".join(stored), self._kind)
        now: Floats = np.frombuffer(b"".join(fresh.values()), self._kind)
        return len(was) == len(now) and bool(norm(now - was) <= _TOLERANCE * norm(was))


def _checks_for(count: int) -> int:
    """About 25 for a thousand answers, and 55 for a million."""
    return math.ceil(_CHECKS_A_DOUBLING * math.log2(1 + count / 4))
