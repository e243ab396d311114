"""Signs, in what was read, that a file was read wrongly."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.vectors.formats.columns import is_quoted, mostly_repeats
from unslant.vectors.formats.dialect import number_pattern
from unslant.vectors.formats.layout import Layout

_ODD_LENGTH, _ABSURD_LENGTH = 1e3, 1e6
"""As multiples of the median length."""
_ROWS_THAT_SHOW_THE_USUAL = 12
_FEWEST_TOKENS, _TOKENS_LOOKED_AT = 5, 500
_WRAPPINGS = {
    r"\A\s|\s\Z": "start or end with a space",
    r"""\Ab?['"].*['"],?\Z""": "stand in quotes",
    r"[,;:]\Z": "end in a separator",
}


def check_tokens(tokens: Sequence[str], layout: Layout, place: Callable[[int], str]) -> None:
    """Refuse a token that includes some of the row's numbers. `at 5` and `web 2.0` pass."""
    dialect, width = layout.dialect, layout.dimensions
    separator, mark = dialect.separator.strip(b'"').decode(), dialect.mark.decode()
    suspects = [index for index, token in enumerate(tokens) if separator in token]
    if not suspects:
        return
    gap, decimals = re.escape(separator), layout.digits.decimals
    run = re.compile(rf'(?:{gap}"?{number_pattern(dialect.mark).decode()}"?)++')
    # A phrase may end in a number with few decimals. A cell that held one would be quoted.
    fewest = 3 if separator == " " else 1
    value = rf"(?:\d++[{mark}]\d{{{fewest}}}|-\d++[{mark}]\d|0[{mark}]\d)[\deE+-]*+"
    is_last = (dialect.token or 0) < dialect.left
    stray = re.compile(rf'{gap}"?-?{value}"?\Z' if is_last else rf'\A"?-?{value}"?{gap}')
    for index in suspects:
        if is_quoted(token := tokens[index]):
            continue
        longest = max(run.findall(token), key=len, default="")
        is_vector = longest.count(separator) >= width
        is_vector &= (mark in longest or decimals == 0) and (width > 1 or token[-1].isalpha())
        if is_vector or len(re.findall(rf"\d[{mark}]\d", token)) >= max(3, width - 1):
            cause = "holds a whole row, so a line break was probably lost. Put it back"
        elif decimals != 0 and stray.search(token):
            cause = (
                f"{'ends in' if is_last else 'starts with'} a number, so the row probably has more "
                f"than the {width} numbers of the others. Repair or remove the row"
            )
        else:
            continue
        raise UnslantError(f"{place(index)}: the token {token[:60]!r} {cause}.")


def odd_tokens(place: str, tokens: Sequence[str]) -> str | None:
    """A warning if the tokens are wrapped or mostly repeat, so that lookups would fail."""
    sample = tokens[:: len(tokens) // _TOKENS_LOOKED_AT + 1]
    if len(sample) < _FEWEST_TOKENS:
        return None
    for pattern, what in _WRAPPINGS.items():
        if sum(bool(re.search(pattern, token)) for token in sample) >= 0.9 * len(sample):
            return (
                f"The tokens of {place} {what}, as {sample[0][:40]!r} does, so few words will be "
                "found. If that is no part of the words, save them without it."
            )
    if mostly_repeats(sample):
        return (
            f"Most tokens of {place} are repeats, and only the first of each is looked up. "
            "Check that they are the words, and not a column of classes."
        )
    return None


def odd_length(place: str, tokens: Sequence[str], lengths: Floats) -> tuple[str, bool] | None:
    """A message about a row that is far longer than the others, and whether to refuse it."""
    if not len(used := lengths[lengths > 0]):
        return None
    row, usual = int(lengths.argmax()), float(np.quantile(used, 0.5, method="lower"))
    if lengths[row] <= _ODD_LENGTH * usual:
        return None
    is_absurd = lengths[row] > _ABSURD_LENGTH * usual and len(used) >= _ROWS_THAT_SHOW_THE_USUAL
    return (
        f"{place}, row {row + 1:,} ({tokens[row][:40]!r}) has length {lengths[row]:.3g}, and the "
        f"median row {usual:.3g}. A decimal mark may have been lost, or the file is damaged. "
        "Repair or remove the row.",
        bool(is_absurd),
    )
