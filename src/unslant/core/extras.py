"""Late imports: of packages that the core install leaves out, and of slow ones."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from unslant.core.errors import UnslantError

_one_at_a_time = threading.RLock()
"""Two threads that import parts of one package can each find the other's half finished."""


def optional(module: str, extra: str, user: str = "This format") -> Any:
    """Import a module, or say what needs it and which extra installs it."""
    try:
        return _imported(module)
    except ImportError as error:
        raise UnslantError(
            f"{user} needs {module.partition('.')[0]}. "
            f'In your clone of Unslant, run `pip install ".[{extra}]"`.'
        ) from error


@contextmanager
def importing_meanwhile(module: str) -> Iterator[None]:
    """Import a module on another thread while the block runs."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(_imported, module)
        yield


def _imported(module: str) -> Any:
    with _one_at_a_time:
        return import_module(module)
