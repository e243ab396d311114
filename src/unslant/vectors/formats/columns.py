"""What tables of every kind share: which column holds the tokens, and how they are quoted."""

import re
from collections.abc import Sequence

from unslant.core.errors import UnslantError
from unslant.core.text import listed

_TOKEN_NAME = re.compile(r"(word|token|term|key|lemma|vocab|vocabulary)s?", re.I)
_OTHER_NAME = re.compile(r"label|name|text|index|id|x|0|", re.I)
_FEWEST_TO_REPEAT = 4
_DOUBLED = re.compile(r'"(?:[^"]|"")*+"')
_ESCAPED = re.compile(r'"(?:\\"(?!\Z)|[^"])*+"')
"""R's write.table escapes a quote with a backslash."""
_BARE_BESIDE_QUOTED = re.compile(r"NA|[-+]?[\d.]*")
_NEEDS_QUOTES = re.compile(r'[",;|\s]')


def names_tokens(name: str) -> bool:
    """Whether this is a usual heading for a column of tokens."""
    return bool(_TOKEN_NAME.fullmatch(name.strip()) or _OTHER_NAME.fullmatch(name.strip()))


def token_column(
    place: str, names: Sequence[str], texts: Sequence[int], choices: Sequence[str]
) -> int | None:
    """The column that the source names, or is named like `word`, or is the only one of `texts`."""
    chosen = [index for index, name in enumerate(names) if name in choices]
    named = [index for index, name in enumerate(names) if _TOKEN_NAME.fullmatch(name.strip())]
    candidates = chosen or [index for index in named if index in texts] or texts or named
    if len(candidates) > 1:
        shown = [names[index] for index in candidates if names[index]]
        remedy = (
            f"Name the one with the words ({listed(shown)}), as in {place}:{shown[0]}"
            if shown
            else "Add a heading that calls one of them `word`."
        )
        raise UnslantError(f"{place} has {len(candidates)} columns of text. {remedy}")
    return candidates[0] if candidates else None


def numbered_alike(names: Sequence[str]) -> range:
    """The run of names such as V1, V2, V3, which leaves out a count or an id beside it."""
    names = [name.strip().casefold() for name in names]
    stems = [name.rstrip("0123456789") if name[-1:].isdigit() else None for name in names]
    middle = stems[len(stems) // 2]
    alike = [index for index, stem in enumerate(stems) if stem == middle]
    if middle is None or len(alike) < 2 or alike[-1] - alike[0] != len(alike) - 1:
        return range(len(names))
    return range(alike[0], alike[-1] + 1)


def left_out_warning(place: object, names: Sequence[str], dimensions: int) -> str:
    return (
        f"{place} is read as {dimensions} dimensions, without the column {listed(names)}, "
        "whose name is unlike the others'. If it is part of the vector, rename it."
    )


def mostly_repeats(tokens: Sequence[str]) -> bool:
    """This tells a column of classes from a vocabulary."""
    return len(tokens) >= _FEWEST_TO_REPEAT and 2 * len(set(tokens)) <= len(tokens)


def is_quoted(cell: str) -> bool:
    return bool(_DOUBLED.fullmatch(cell) or _ESCAPED.fullmatch(cell))


def are_quoted(cells: Sequence[str], separator: str) -> bool:
    """Whether the quotes in a column wrap its tokens, and are no part of them.

    R quotes every word, and pandas and Excel quote every word that needs it. Real tokens such as
    `"` and `"hello"` fit neither habit, so they keep their quotes.
    """
    marked = [cell for cell in cells if '"' in cell]
    if not marked or not all(map(is_quoted, marked)):
        return False
    bare = [cell for cell in cells if '"' not in cell]
    if separator in ",;":
        return True
    if all(map(_BARE_BESIDE_QUOTED.fullmatch, bare)):
        return True
    needed = all(_NEEDS_QUOTES.search(cell[1:-1] or '"') for cell in marked)
    return needed and set(marked) != {'""'} and not any(separator in cell for cell in bare)


def unquoted(cells: list[str], separator: str) -> list[str]:
    if not are_quoted(cells, separator):
        return cells
    return [_inside(cell) if '"' in cell else cell for cell in cells]


def _inside(cell: str) -> str:
    return cell[1:-1].replace('""' if _DOUBLED.fullmatch(cell) else '\\"', '"')
