"""Calling the user's own code."""

from collections.abc import Callable
from typing import Any

from unslant.errors import UnslantError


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
