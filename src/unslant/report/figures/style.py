"""What all figures share: colours and matplotlib's settings."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style

# After the Okabe-Ito palette. Neighbours differ in lightness too, for print and colour blindness.
BEFORE = "#8f949c"
AFTER = "#00785e"
ACCENT = "#d06200"
PLACEBO = "#e0a400"
SERIES = (BEFORE, AFTER, PLACEBO, "#5b3f94", "#8a5a2b", "#7fc4b0")
INK = "#1f2429"
MUTED = "#59606a"
RULE = "#dfe2e5"

_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": BEFORE,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 10,
    "legend.frameon": False,
    "text.color": INK,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "unslant",
    "figure.constrained_layout.use": True,
}


def colour_of(series: int) -> str:
    return SERIES[series % len(SERIES)]


@contextmanager
def styled() -> Iterator[None]:
    """These settings over matplotlib's own, whatever style a notebook has chosen."""
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # The browser draws the text, with fonts that matplotlib need not have.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield
