"""Censoring slurs and the coarsest words in results."""

import re
from functools import cache
from typing import Any, TypeVar

from unslant.core.measurement import Record
from unslant.lexicon.builtin import data_lines

NOTICE = (
    "Some word lists are offensive. The worst words are masked unless you pass --show-offensive."
)

R = TypeVar("R", bound=Record)

_NOT_WORDS = {"harms", "id", "name", "output", "path", "sha256"}
"""Fields that identify something, and so must stay as they are."""
_STEMS = ("bitch", "fagg", "fuck", "slutt", "whore")
"""These are censored inside any word. Other listed words also occur in harmless ones."""


def is_offensive(word: str) -> bool:
    return bool(_pattern().search(word))


def censored(record: R) -> R:
    """A copy in which each such word keeps only its first letter."""
    return type(record).model_validate(_censored(record.model_dump()))


def _censored(value: Any) -> Any:
    if isinstance(value, str):
        return _pattern().sub(lambda word: word[0][0] + "*" * (len(word[0]) - 1), value)
    if isinstance(value, dict):
        return {key: item if key in _NOT_WORDS else _censored(item) for key, item in value.items()}
    return tuple(map(_censored, value)) if isinstance(value, tuple) else value


@cache
def _pattern() -> re.Pattern[str]:
    words, stems = "|".join(data_lines("offensive.txt")), "|".join(_STEMS)
    return re.compile(rf"(?<![a-z])(?:(?:{words})s?|[a-z]*(?:{stems})[a-z]*)(?![a-z])", re.I)
