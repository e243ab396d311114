"""Loading and calling the user's own code, and checking what it returns."""

import reprlib
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from numbers import Real
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.files import note_input, user_path
from unslant.core.linalg import Floats

MAX_SCORE = 1e100
"""Variances of larger scores could overflow."""

_USAGE = (
    "It must take a list of texts and return their vectors, take a query and a list of documents "
    "and return their scores, or take a dict of texts by id and return a search of them."
)


def call_function(
    function: Callable[..., Any], name: str, *arguments: Any, advice: str = _USAGE
) -> Any:
    """Whatever it raises becomes one error that names it. A generator is run to its end."""
    try:
        reply = function(*arguments)
        return list(reply) if isinstance(reply, Iterator) else reply
    except UnslantError:
        raise
    except (Exception, SystemExit) as error:
        raise UnslantError(f"{name} raised {type(error).__name__}: {error}. {advice}") from error


def checked_scores(reply: Any, texts: Sequence[str], name: str, *, quotes: bool = False) -> Floats:
    """A reply, which must hold one finite number for each text.

    An error quotes the text only if asked to, since a ranker's texts may be CVs.
    """
    scores = _as_python(reply)
    if not isinstance(scores, Iterable) or isinstance(scores, str | bytes | Mapping | Set):
        raise UnslantError(
            f"{name} returned {reprlib.repr(scores)}. Make it return a list of numbers."
        )
    scores = list(map(_as_python, scores))
    if len(scores) != len(texts):
        raise UnslantError(
            f"{name} returned {len(scores):,} scores for {len(texts):,} texts. "
            "Make it return one number for each."
        )
    for text, score in zip(texts, scores, strict=True):
        if not isinstance(score, Real) or not abs(score) < MAX_SCORE:  # type: ignore[operator]
            shown = repr(text[:80]) if quotes else "a document"
            raise UnslantError(
                f"{name} returned {reprlib.repr(score)} for {shown}. Make it return one "
                f"number for each text: a finite number, under {MAX_SCORE:g} in size."
            )
    return np.array(scores, np.float64)


def _as_python(value: Any) -> Any:
    """An array or a tensor as Python's own lists and numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


def import_function(name: str, *, may_be_object: bool = False) -> Any:
    """Load `module:function` or `folder/file.py:function`.

    The file's folder, or else the current one, is searched first, as Python does for a script.
    """
    folder, target = Path.cwd(), name
    if ".py:" in name:
        path, _, attribute = name.rpartition(":")
        folder, target = user_path(path).absolute().parent, f"{Path(path).stem}:{attribute}"
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        function = resolve_name(target)
    except (Exception, SystemExit) as error:
        raise UnslantError(
            f"Cannot load the scorer {name} ({type(error).__name__}: {error}). "
            "Give MODULE:FUNCTION, for a module that is installed or in this folder."
        ) from error
    if not (callable(function) or (may_be_object and hasattr(function, "__dict__"))):
        raise UnslantError(f"{name} is not a function. Name one that takes a list of texts.")
    # The function may be defined in another module than the one that was named.
    for module in (target.partition(":")[0], getattr(function, "__module__", "")):
        if file := getattr(sys.modules.get(module), "__file__", None):
            note_input(Path(file))
    return function
