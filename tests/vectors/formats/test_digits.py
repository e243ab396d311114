import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from unslant.vectors.formats.digits import Digits


@pytest.mark.parametrize("largest", [1, 98, 1000])
@given(data=st.data())
def test_fixed_decimals_are_those_of_printf(largest, data):
    numbers = st.floats(-largest, largest, width=32)
    rows = data.draw(arrays(np.float32, (3, 4), elements=numbers))
    rows[:, 0] = 1  # Long enough to need no further digits.
    for decimals in (4, 5, 6, 7, 9):
        expected = [b" ".join(b"%.*f" % (decimals, number) for number in row) for row in rows]
        assert Digits(decimals).lines(rows) == expected


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (b"0.418000 -1.249680", b"0.333333 -0.001235 0.000000"),
        (b"0.418 -0.0024968 7.1e-05", b"0.33333 -0.0012346 0.0"),
        (b"0.5 -0.25", b"0.33333 -0.0012346 0.0"),
        (b"0.41812345 -0.5", b"0.33333334 -0.0012345678 0.0"),
    ],
)
def test_new_numbers_take_the_style_of_the_old(shown, expected):
    rows = np.array([[1 / 3, -0.0012345678, 0]], dtype=np.float32)
    assert Digits.shown_by(shown.split()).lines(rows) == [expected]


@pytest.mark.parametrize("digits", [5, 6])
@pytest.mark.parametrize("scale", [1e-6, 0.05, 3, 1e4])
def test_significant_digits_are_those_of_printf(digits, scale):
    rows = np.random.default_rng(0).normal(scale=scale, size=(150, 40)).astype(np.float32)
    rows[0, :5] = np.array([1, 0.1, 0.09999999, -0.9999999, 10]) * min(scale, 1)
    written = np.array([line.split(b" ") for line in Digits(significant=digits).lines(rows)], float)
    expected = np.array([[f"{number:.{digits}g}" for number in row] for row in rows], float)
    # Beside ordinary numbers, a tiny one stops at nine decimals and one over 10 keeps four.
    usual = (np.abs(rows) >= 1e-4) & (np.abs(rows) < 10) if 0.01 < scale < 10 else rows != 0
    assert np.array_equal(written[usual], expected[usual])
    assert np.allclose(written, rows, rtol=10 ** (1 - digits), atol=1e-9)
