"""Checking a public call's arguments against their annotations. Nothing is ever coerced."""

import inspect
import re
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import wraps
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin

import numpy as np

from unslant.core.errors import WrongType
from unslant.core.files import guarded

P = ParamSpec("P")
R = TypeVar("R")
_NUMBERS = {int: Integral, float: Real}
HOSTS: ContextVar[frozenset[str]] = ContextVar("hosts", default=frozenset())
"""The scheme, host and port of each URL that the running call was given."""


def checked(call: Callable[P, R]) -> Callable[P, R]:
    """Check each argument's type, and keep the call from writing over its own inputs."""
    signature = inspect.signature(call)
    hints: dict[str, Any] = {}
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            hints |= get_args(parameter.annotation)[0].__annotations__
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            hints[name] = parameter.annotation

    @wraps(call)
    def checking(*positional: P.args, **keywords: P.kwargs) -> R:
        if unknown := keywords.keys() - hints.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        for name, value in (signature.bind(*positional, **keywords).arguments | keywords).items():
            if name not in hints or _fits(value, hints[name]):
                continue
            if value is not None or name not in keywords:
                raise WrongType(name, value, _wanted(hints[name]))
            del keywords[name]  # None stands for a keyword's default.
        texts = (value for value in (*positional, *keywords.values()) if isinstance(value, str))
        found = (re.match(r"https?://[^/?#]*", text, re.IGNORECASE) for text in texts)
        token = HOSTS.set(HOSTS.get() | {host[0].lower() for host in found if host})
        try:
            with guarded():
                return call(*positional, **keywords)
        finally:
            HOSTS.reset(token)

    return checking


def _choices(hint: Any) -> list[Any]:
    parts = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    return [str if get_origin(part) is Literal else get_origin(part) or part for part in parts]


def _fits(value: object, hint: Any) -> bool:
    """Lists' items, frames and sources are checked by the code that reads them."""

    def is_a(kind: Any) -> bool:
        if kind is bool:
            return isinstance(value, np.bool_) or (isinstance(value, Integral) and value in (0, 1))
        if kind in _NUMBERS:
            return not isinstance(value, bool) and isinstance(value, _NUMBERS[kind])
        if kind.__module__.startswith("unslant") and getattr(kind, "_is_protocol", False):
            return True
        return isinstance(value, kind) and not (kind is Iterable and isinstance(value, bytes))

    return any(map(is_a, _choices(hint)))


def _wanted(hint: Any) -> str:
    names = {"NoneType": "None", "PathLike": "Path", "Iterable": "list", "Sequence": "list"}
    return " or ".join(dict.fromkeys(names.get(k.__name__, k.__name__) for k in _choices(hint)))
