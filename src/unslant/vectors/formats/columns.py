"""Which of a table's columns holds the tokens. Text, Parquet and vocabularies share the rule."""

import re
from collections.abc import Sequence

from unslant.core.errors import UnslantError
from unslant.core.text import listed

_TOKEN_NAME = re.compile(r"(word|token|term|key|lemma|vocab|vocabulary)s?", re.I)
_OTHER_NAME = re.compile(r"label|name|text|index|id|x|0|", re.I)
_FEWEST_TO_REPEAT = 4


def names_tokens(name: str) -> bool:
    """Whether a heading may be that of the tokens, and so is no token itself."""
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
    """As a column of classes does, and a vocabulary does not."""
    return len(tokens) >= _FEWEST_TO_REPEAT and 2 * len(set(tokens)) <= len(tokens)
