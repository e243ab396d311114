"""Small pieces of text that the templates ask for."""

import re
import shlex
from collections.abc import Sequence

from unslant.core.results.audit import SourceInfo

_SMALLEST_P = 0.001


def p_value(p: float) -> str:
    return f"p < {_SMALLEST_P}" if p < _SMALLEST_P else f"p = {p:.2g}"


def about_kind(warnings: Sequence[str], kind: str) -> list[str]:
    return [text for text in warnings if re.search(rf"\b{re.escape(kind)}\b", text)]


def word_command(source: SourceInfo, after: SourceInfo | None = None, language: str = "en") -> str:
    """The start of the command that looks up any word. The page's script adds the word."""
    options = ["--after", _argument(after)] if after else []
    options += ["--language", language] if language != "en" else []
    return shlex.join(["unslant", "word", _argument(source), *options])


def _argument(source: SourceInfo) -> str:
    place = source.path or source.name
    return f"./{place}" if place.startswith("-") else place
