"""The look that all figures share. Lengths are in points."""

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

WIDTH = 300.0
"""That of a phone, or of a paper's column."""
NORMAL = 9.0
SMALL = 8.0

_SETTINGS: Any = {
    "figure.dpi": 72,
    "font.size": SMALL,
    "text.color": INK,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "unslant",
    "lines.linewidth": 0.7,
    "lines.markeredgewidth": 0,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": MUTED,
    "xtick.bottom": False,
    "legend.frameon": False,
    "legend.labelcolor": MUTED,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0.3,
    "legend.handlelength": 1.3,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.1,
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw in this style, whatever a notebook has chosen for its own figures."""
    with matplotlib.style.context(_SETTINGS, after_reset=True), warnings.catch_warnings():
        # An SVG's viewer draws the text, with fonts that matplotlib need not have.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield
