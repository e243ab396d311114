"""Rows of numbers as text, in the style of the file that they go into."""

import io
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from unslant.linalg import Floats, lengths

_ROUNDING = 2e-4
"""The last decimal written is worth at most this share of the row's length."""
_FEWEST_SIGNIFICANT = 5
_MOST_SIGNIFICANT = 6
"""Up to here, a decimal number is the shortest one that gives its float32."""
_TABLE_DECIMALS, _TABLE_WHOLE = 7, 100
_TABLE_ROWS = 128
"""Few enough that each step's arrays stay in the processor's cache."""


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
            return _by_polars(_rounded(rows, max(self.significant, _FEWEST_SIGNIFICANT)), None)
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
        lines += [row.tobytes().translate(None, b"\0")[:-1] for row in cells]
    return lines


@cache
def _tables(decimals: int) -> list[np.ndarray]:
    """`-12.3456789 ` as three parts of four bytes, `-12.`, `3456` and `789 `, padded with zeros."""
    parts = (
        [b"%s%d." % (sign, whole) for whole in range(_TABLE_WHOLE) for sign in (b"", b"-")],
        [(b"%04d" % number)[:decimals] for number in range(10_000)],
        [(b"%03d" % number)[: max(decimals - 4, 0)] + b" " for number in range(1000)],
    )
    return [np.array(part, "S4").view(np.uint32) for part in parts]
