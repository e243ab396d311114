"""Packages that the core install leaves out."""

from importlib import import_module
from typing import Any

from unslant.errors import UnslantError


def optional(module: str, extra: str, user: str = "This format") -> Any:
    """Import a module, or say what needs it and which extra installs it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise UnslantError(
            f"{user} needs {module.partition('.')[0]}. "
            f'In your clone of Unslant, run `pip install ".[{extra}]"`.'
        ) from error
