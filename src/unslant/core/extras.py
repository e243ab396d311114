"""Late imports: of packages that the core install leaves out, and of slow ones."""

import os
import re
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from unslant.core.errors import UnslantError

DEVICE_VARIABLE = "UNSLANT_DEVICE"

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


def chosen_device() -> str | None:
    """Where networks run. With None, their library takes a GPU if there is one."""
    if not (name := os.environ.get(DEVICE_VARIABLE)):
        return None
    torch = optional("torch", "hf")
    try:
        torch.zeros(1, device=name).item()
    except Exception as error:  # Each kind of device fails in its own way.
        raise UnslantError(
            f"PyTorch cannot use the device {name!r}. Give cpu, or one that this machine has, "
            "such as cuda, cuda:1 or mps."
        ) from error
    return name


@contextmanager
def enough_memory(model: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not re.search("out of memory|can't allocate memory|ALLOC_FAILED", str(error)):
            raise
        raise UnslantError(
            f"{model} ran out of memory. Free some or, if it ran on a GPU, pass --device cpu. "
            "The same command then resumes from the cache."
        ) from error
