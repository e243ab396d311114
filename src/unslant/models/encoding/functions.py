"""Calling the user's own code."""

import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.files import note_input, user_path


def call_function(function: Callable[..., Any], name: str, *arguments: Any) -> Any:
    """Whatever it raises becomes one error that names it."""
    try:
        return function(*arguments)
    except UnslantError:
        raise
    except Exception as error:
        raise UnslantError(
            f"{name} raised {type(error).__name__}: {error}. It must take a list of texts and "
            "return their vectors, or take a query and a list of documents and return their scores."
        ) from error


def import_function(name: str) -> Callable[..., Any]:
    """`module:function` or `folder/file.py:function`. That folder, or else the current one, is
    searched first, as Python does for a script."""
    folder, target = Path.cwd(), name
    if ".py:" in name:
        path, _, attribute = name.rpartition(":")
        folder, target = user_path(path).absolute().parent, f"{Path(path).stem}:{attribute}"
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        function: Callable[..., Any] = resolve_name(target)
    except (Exception, SystemExit) as error:
        raise UnslantError(
            f"Cannot load the scorer {name} ({type(error).__name__}: {error}). "
            "Give MODULE:FUNCTION, for a module that is installed or in this folder."
        ) from error
    if not callable(function):
        raise UnslantError(f"{name} is not a function. Name one that takes a list of texts.")
    # The function may only be imported into the module that was named.
    for module in (target.partition(":")[0], function.__module__):
        if file := getattr(sys.modules.get(module), "__file__", None):
            note_input(Path(file))
    return function
