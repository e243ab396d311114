"""What the user should know while a call runs: its progress, warnings and notes.

Progress is silent until a caller installs a listener. The rest goes to the `unslant` logger.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

from unslant.core.text import printable

LOGGER = logging.getLogger("unslant")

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


def tell(warning: str) -> None:
    """Warn on standard error, or wherever the calling program sends its log."""
    LOGGER.warning("Warning: %s", printable(warning))


def note(fact: str) -> None:
    """The command prints these. A program sees them if it logs at the level INFO."""
    LOGGER.info("%s", printable(fact))
