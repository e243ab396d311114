"""Files that look like word2vec binary, and whose rows would be read as noise."""

import re
from collections.abc import Callable

import numpy as np

from unslant.core.errors import UnslantError
from unslant.core.linalg import Indices
from unslant.vectors.formats.layout import Layout
from unslant.vectors.formats.origin import START_BYTES, Origin
from unslant.vectors.formats.row_store import FLOAT, vectors_at

ABSURD, _MINUTE = 1e6, 1e-12
"""Real vectors' numbers are zero, or between these. Other bytes seldom are, read as floats."""
_NUMBERS_LOOKED_AT = 8
_ROWS_LOOKED_AT = 50
_FEWEST_NUMBERS = 10
_TEXT = re.compile(rb"[^\0-\x1f]{0,200} ")
_OTHER_TYPES = {"<f8": "64-bit floats", "<f2": "16-bit floats", ">f4": "big-endian floats"}


def _believable(numbers: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        sizes = np.abs(numbers.astype(np.float64))
        return np.asarray((sizes == 0) | ((sizes > _MINUTE) & (sizes < ABSURD)))


def refuse_phrases(
    data: bytearray,
    starts: Indices,
    names: list[bytes],
    dimensions: int,
    place: Callable[[int], str],
) -> None:
    """gensim writes a key with a space as it is, so its later words pass for the first numbers."""
    first = vectors_at(data, starts, min(dimensions, _NUMBERS_LOOKED_AT))
    for index in np.flatnonzero(~_believable(first).all(axis=1)).tolist():
        start = int(starts[index])
        text = _TEXT.match(data, start)
        for space in re.finditer(b" ", text[0] if text else b""):
            rest, after = data[start : start + space.start()], start + space.end()
            count = min(dimensions, (len(data) - after) // FLOAT.itemsize)
            numbers = np.frombuffer(data, FLOAT, count, after)
            if rest and _is_text(rest) and count > 1 and _believable(numbers).all():
                token = (names[index].lstrip(b"\n") + rest).decode(errors="replace")
                raise UnslantError(
                    f"{place(index)}: the token {token!r} holds a space, which word2vec binary "
                    "cannot store. Save the vectors as text, or with _ for each space."
                )


def _is_text(data: bytearray) -> bool:
    return data.decode(errors="surrogateescape").isprintable()


def refuse_other_numbers(origin: Origin, layout: Layout) -> None:
    """Name the type of number under which the first rows make sense, if there is one."""
    for kind, title in _OTHER_TYPES.items():
        width = layout.dimensions * np.dtype(kind).itemsize
        record = re.compile(rb"\n?([^ \0-\x1f]{1,200}) (.{%d})" % width, re.DOTALL)
        at, rows = len(layout.header), list[bytes]()
        while len(rows) < _ROWS_LOOKED_AT and (row := record.match(origin.start, at)):
            at = row.end()
            rows.append(row[2])
        is_whole = len(rows) == layout.promised_rows and not origin.start[at:].strip()
        goes_on = len(rows) == _ROWS_LOOKED_AT or at + width + 200 > START_BYTES
        numbers = np.frombuffer(b"".join(rows), kind)
        is_varied = len(set(numbers.tolist())) >= _FEWEST_NUMBERS or kind != ">f4"
        if (is_whole or goes_on) and is_varied and _believable(numbers).all():
            raise UnslantError(
                f"{origin} is laid out as word2vec binary, but holds {title}, and the format has "
                "little-endian 32-bit ones. Save the vectors as float32, or as text."
            )
