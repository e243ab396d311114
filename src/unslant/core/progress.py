"""Progress of long work. The library is silent until a caller installs a listener."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Report = Callable[[float], None]
"""Takes the share of a step that is done, from 0 to 1."""

Listener = Callable[[str], AbstractContextManager[Report]]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def step(description: str) -> AbstractContextManager[Report]:
    listener = _listener.get()
    return listener(description) if listener else nullcontext(lambda share: None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
