"""Rows of numbers as text."""

import io

import numpy as np
import polars as pl

from unslant.linalg import Floats, lengths

_ROUNDING = 2e-4
"""The last decimal written is worth at most this share of the row's length."""


def formatted(rows: Floats, decimals: int | None) -> list[bytes]:
    """Each row with a count of decimals, or with more where rounding would bring bias back.

    With no count, each number gets the fewest digits that read back as the same float32.
    """
    if decimals is None:
        return _lines(rows, None)
    length = lengths(rows)[:, 0]
    needed = np.ceil(-np.log10(_ROUNDING * np.where(length > 0, length, 1.0)))
    precisions = np.maximum(decimals, needed).astype(int)
    lines = [b""] * len(rows)
    for precision in np.unique(precisions):
        chosen = np.flatnonzero(precisions == precision)
        for index, line in zip(chosen.tolist(), _lines(rows[chosen], int(precision)), strict=True):
            lines[index] = line
    return lines


def _lines(rows: Floats, decimals: int | None) -> list[bytes]:
    buffer = io.BytesIO()
    pl.from_numpy(rows, orient="row").write_csv(
        buffer, include_header=False, separator=" ", float_precision=decimals
    )
    return buffer.getvalue().split(b"\n")[:-1]
