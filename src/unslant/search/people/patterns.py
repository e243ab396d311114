"""The lists and patterns of `cv/layout.toml` and `cv/personal.toml`, whose heads describe them."""

import re
from functools import cache
from itertools import groupby
from typing import Any

from unslant.lexicon.builtin import data_toml

_NAME = re.compile(r"\{([a-z_]+)\}")


@cache
def data() -> dict[str, Any]:
    layout, personal = (data_toml(f"cv/{n}.toml") for n in ("layout", "personal"))
    return personal | {part: layout[part] | personal[part] for part in ("lists", "patterns")}


@cache
def entries(name: str, kind: str = "") -> frozenset[str]:
    return frozenset(_own_or_shared("lists", name, kind).split())


@cache
def compiled(source: str, kind: str = "") -> re.Pattern[str]:
    """`{name}` stands for a list or pattern: the kind's own if it has one, or else a shared one."""
    return re.compile(_expanded(source, kind), re.IGNORECASE | re.VERBOSE)


def _own_or_shared(part: str, name: str, kind: str) -> Any:
    return data().get(kind, data())[part].get(name, data()[part].get(name))


def _expanded(source: str, kind: str) -> str:
    def named(name: re.Match[str]) -> str:
        if pattern := _own_or_shared("patterns", name[1], kind):
            return f"(?:{_expanded(pattern, kind)})"
        return _any_of(entries(name[1], kind))

    return _NAME.sub(named, source)


def _any_of(words: frozenset[str]) -> str:
    """Grouped by first letter, which is several times quicker. A longer entry is tried first."""
    branches = (
        f"{first}(?:{'|'.join(re.escape(word[1:]) for word in own)})"
        for first, own in groupby(sorted(words, reverse=True), key=lambda word: word[0])
    )
    pattern = "|".join(branches).replace("_", "[ ]?").replace("'", "['\u2019]")
    return f"(?:{pattern or '(?!)'})"
