"""Rows of numbers as text, in the style of the file that they go into."""

import io
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from unslant.core.linalg import Floats, lengths

_ROUNDING = 2e-4
"""The last decimal written is worth at most this share of the row's length."""
_FEWEST_SIGNIFICANT = 5
_MOST_SIGNIFICANT = 6
"""Up to here, a decimal number is the shortest one that gives its float32."""
_TABLE_DECIMALS, _TABLE_WHOLE = 7, 100
_TAIL_DIGITS, _MOST_DECIMALS = 4, 9
_TABLE_ROWS = 64
"""Few enough that each step's arrays stay in the processor's cache."""
_POWERS_OF_TEN = 10.0 ** np.arange(_MOST_DECIMALS + 1)


@dataclass(frozen=True)
class Digits:
    """With neither count, a number gets the fewest digits that read back as the same float32."""

    decimals: int | None = None
    significant: int | None = None

    @classmethod
    def shown_by(cls, numbers: list[bytes]) -> "Digits":
        decimals = {len(number.partition(b".")[2]) for number in numbers}
        if len(decimals) == 1 and b"e" not in b"".join(numbers).lower():
            return cls(decimals=decimals.pop())
        mantissas = (number.lower().partition(b"e")[0] for number in numbers)
        most = max(len(mantissa.translate(None, b"+-.").strip(b"0")) for mantissa in mantissas)
        return cls(significant=most if most <= _MOST_SIGNIFICANT else None)

    def lines(self, rows: Floats) -> list[bytes]:
        """Each row in this style, with more digits where rounding would bring bias back."""
        if self.significant is not None:
            return _significant(rows, max(self.significant, _FEWEST_SIGNIFICANT))
        if self.decimals is None:
            return _by_polars(rows, None)
        length = lengths(rows)[:, 0]
        needed = np.ceil(-np.log10(_ROUNDING * np.where(length > 0, length, 1.0)))
        precisions = np.maximum(self.decimals, needed).astype(int)
        lines = [b""] * len(rows)
        for precision in np.unique(precisions).tolist():
            chosen = np.flatnonzero(precisions == precision)
            for index, line in zip(chosen.tolist(), _fixed(rows[chosen], precision), strict=True):
                lines[index] = line
        return lines


def _rounded(rows: Floats, significant: int) -> Floats:
    exponents = np.floor(np.log10(np.where(rows == 0, 1, np.abs(rows)))).astype(np.intp)
    lowest = exponents.min()
    scales = (10.0 ** (significant - 1 - np.arange(lowest, exponents.max() + 1)))[
        exponents - lowest
    ]
    return np.asarray(np.rint(rows * scales) / scales, dtype=np.float32)


def _by_polars(rows: Floats, decimals: int | None) -> list[bytes]:
    """One long column is written faster than many short ones. A null ends each row."""
    ended = np.pad(rows, ((0, 0), (0, 1)), constant_values=np.nan)
    buffer = io.BytesIO()
    pl.Series(ended.ravel(), nan_to_null=True).to_frame().write_csv(
        buffer,
        include_header=False,
        line_terminator=" ",
        null_value="\n",
        quote_style="never",
        float_precision=decimals,
    )
    buffer.seek(0)
    return [line.strip() for line in buffer.readlines()[:-1]]


def _fixed(rows: Floats, decimals: int) -> list[bytes]:
    """As `%.<decimals>f` writes. Looking digits up is about three times as fast as polars."""
    if not 0 < decimals <= _TABLE_DECIMALS or np.abs(rows).max() >= _TABLE_WHOLE - 1:
        return _by_polars(rows, decimals)
    heads, middles, tails = _tables(decimals)
    lines = []
    for start in range(0, len(rows), _TABLE_ROWS):
        some = rows[start : start + _TABLE_ROWS]
        scaled = np.rint(np.abs(some) * np.float64(10**decimals)).astype(np.int32)
        scaled *= 10 ** (_TABLE_DECIMALS - decimals)
        thousands, whole = scaled // 1000, scaled // 10**_TABLE_DECIMALS
        cells = np.empty((*some.shape, 3), np.uint32)
        cells[..., 0] = heads.take(2 * whole + np.signbit(some))
        cells[..., 1] = middles.take(thousands - 10_000 * whole)
        cells[..., 2] = tails.take(scaled - 1000 * thousands)
        lines += _without_padding(cells)
    return lines


def _significant(rows: Floats, digits: int) -> list[bytes]:
    """As `%.<digits>g` writes, with no exponent. Looking digits up is three times as fast."""
    lines, (heads, tails) = [], _significant_tables()
    for start in range(0, len(rows), _TABLE_ROWS):
        some = rows[start : start + _TABLE_ROWS]
        sizes = np.abs(some)
        largest = sizes.max(axis=1)
        if not 0.01 <= largest.min() <= largest.max() < _TABLE_WHOLE - 1:
            lines += _by_polars(_rounded(some, digits), None)
            continue
        # NumPy's log is three times as fast as its log10. A zero needs no decimals.
        exponents = np.floor(np.log(sizes + (sizes == 0)) * np.float32(np.log10(np.e)))
        decimals = np.clip(digits - 1 - exponents, _TAIL_DIGITS, _MOST_DECIMALS).astype(np.int32)
        scaled = np.rint(sizes * _POWERS_OF_TEN.take(decimals)).astype(np.int32)
        head = scaled // 10**_TAIL_DIGITS
        cells = np.empty((*some.shape, 2), np.uint64)
        cells[..., 0] = heads.take(2 * (decimals * heads.shape[1] + head) + np.signbit(some))
        cells[..., 1] = tails.take(scaled - head * 10**_TAIL_DIGITS)
        lines += _without_padding(cells)
    return lines


def _without_padding(cells: np.ndarray) -> list[bytes]:
    return [row.tobytes().translate(None, b"\0")[:-1] for row in cells]


@cache
def _tables(decimals: int) -> list[np.ndarray]:
    """`-12.3456789 ` as three parts of four bytes, `-12.`, `3456` and `789 `, padded with zeros."""
    parts = (
        [b"%s%d." % (sign, whole) for whole in range(_TABLE_WHOLE) for sign in (b"", b"-")],
        [(b"%04d" % number)[:decimals] for number in range(10_000)],
        [(b"%03d" % number)[: max(decimals - 4, 0)] + b" " for number in range(1000)],
    )
    return [np.array(part, "S4").view(np.uint32) for part in parts]


@cache
def _significant_tables() -> tuple[np.ndarray, np.ndarray]:
    """`-0.000123456 ` as `-0.00012` and `3456 `, each padded with zeros to eight bytes.

    A head is found by the number's count of decimals, its digits and its sign.
    """
    heads = np.zeros((_MOST_DECIMALS + 1, _TABLE_WHOLE + 1, 2), "S8")
    for decimals in range(_TAIL_DIGITS, _MOST_DECIMALS + 1):
        shown = decimals - _TAIL_DIGITS
        for head in range(_TABLE_WHOLE + 1):
            text = b"%#.*f" % (shown, head / 10**shown)
            heads[decimals, head] = text, b"-" + text
    tails = [((b"%04d" % tail).rstrip(b"0") or b"0") + b" " for tail in range(10**_TAIL_DIGITS)]
    return heads.view(np.uint64), np.array(tails, "S8").view(np.uint64)
