"""Whether a file's quotes wrap its tokens or belong to them. All the tokens decide together."""

import re
from collections.abc import Sequence

_DOUBLED = re.compile(r'"(?:[^"]|"")*+"')
_ESCAPED = re.compile(r'"(?:\\"(?!\Z)|[^"])*+"')
"""As R's write.table has a quote inside a token."""
_BARE_BESIDE_QUOTED = re.compile(r"NA|[-+]?[\d.]*")
NEEDS_QUOTES = re.compile(r'[",;|\s]')


def is_quoted(cell: str) -> bool:
    return bool(_DOUBLED.fullmatch(cell) or _ESCAPED.fullmatch(cell))


def are_quoted(cells: Sequence[str], separator: str) -> bool:
    """R quotes every word. pandas and Excel quote just those that need it, and then all of those.

    Real tokens such as `"` and `"hello"` fit neither habit, so they keep their quotes.
    """
    marked = [cell for cell in cells if '"' in cell]
    if not marked or not all(map(is_quoted, marked)):
        return False
    bare = [cell for cell in cells if '"' not in cell]
    if separator in ",;":
        return True
    if all(map(_BARE_BESIDE_QUOTED.fullmatch, bare)):
        return True
    needed = all(NEEDS_QUOTES.search(cell[1:-1] or '"') for cell in marked)
    return needed and set(marked) != {'""'} and not any(separator in cell for cell in bare)


def unquoted(cells: list[str], separator: str) -> list[str]:
    if not are_quoted(cells, separator):
        return cells
    return [_inside(cell) if '"' in cell else cell for cell in cells]


def _inside(cell: str) -> str:
    return cell[1:-1].replace('""' if _DOUBLED.fullmatch(cell) else '\\"', '"')
