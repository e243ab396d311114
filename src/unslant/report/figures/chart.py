"""A chart is matplotlib figures, and the same values as tables for whoever cannot point or see."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from textwrap import wrap
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from unslant.report.figures.style import MUTED, NORMAL, SMALL, WIDTH

Place = tuple[float, float]
"""From a panel's top left corner."""

EDGE = 3.0
"""The blank strip at each side of a panel."""


class Panel(NamedTuple):
    figure: Figure
    alternative: str
    """What it shows, for a reader who cannot see it."""
    title: str = ""


class Entry(NamedTuple):
    label: str
    cells: Sequence[str]
    places: Sequence[Place | None] = ()
    """For a word that the page's search should find: where it is in each panel."""


class Table(NamedTuple):
    quantity: str
    """What the numbers are, with their unit."""
    columns: Sequence[str]
    entries: Sequence[Entry]


@dataclass(frozen=True)
class Chart:
    panels: Sequence[Panel]
    tables: Sequence[Table]


Charts = dict[str, Chart]


def new_figure(height: float, title: str = "") -> Figure:
    figure = Figure(figsize=(WIDTH / 72, height / 72))
    if title:
        heading(figure, 9, title)
    return figure


def new_axes(figure: Figure, left: float, right: float, top: float, bottom: float) -> Axes:
    """Placed by hand, since matplotlib's layout engines would double the time to draw."""
    height = figure.bbox.height
    box = left / WIDTH, 1 - bottom / height, (right - left) / WIDTH, (bottom - top) / height
    axes = figure.add_axes(box, frameon=False, autoscale_on=False)
    axes.yaxis.set_visible(False)
    return axes


def heading(figure: Figure, y: float, text: str) -> None:
    shown = fitted(text, WIDTH / 1.14, NORMAL)
    figure.text(EDGE / WIDTH, 1 - y / figure.bbox.height, shown, size=NORMAL, weight="bold")


def value_axis(axes: Axes, low: float, high: float, label: str) -> None:
    """Round values under the axes, with a line up from each, and what they measure."""
    axes.set_xlim((low, high) if low < high else (low - 1, high + 1))
    axes.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
    axes.axvline(0, color=MUTED, zorder=0.6)
    shown = fitted(label, WIDTH - 2 * EDGE, SMALL)
    axes.figure.text(1 - EDGE / WIDTH, 4 / axes.figure.bbox.height, shown, color=MUTED, ha="right")


def places_of(axes: Axes, points: Sequence[tuple[float, float]]) -> list[Place]:
    height = axes.figure.bbox.height
    on_panel = axes.transData.transform(points).tolist() if points else []
    return [(round(x, 1), round(height - y, 1)) for x, y in on_panel]


def text_width(text: str, size: float) -> float:
    """In the saved figures' font, which is wider than those that browsers put in its place."""
    return size * sum(map(_letter_width, text))


@lru_cache(4096)
def _letter_width(letter: str) -> float:
    """At size one. Between two bars, the space at its sides counts too."""
    between, bars = (
        text_to_path.get_text_width_height_descent(text, FontProperties(size=1), False)[0]
        for text in (f"|{letter}|", "||")
    )
    return between - bars


def fitted(text: str, width: float, size: float) -> str:
    """The text, cut short if it is too wide."""
    text = text[: int(width)]
    if text_width(text, size) <= width:
        return text
    kept = bisect(range(1, len(text)), width, key=lambda end: text_width(text[:end] + "…", size))
    return text[:kept] + "…"


def row_label(text: str, width: float) -> str:
    """On one line if it fits, or else on two."""
    if (whole := fitted(text, width, NORMAL)) == text:
        return text
    first, *rest = wrap(text[: int(width)], len(whole), break_long_words=False) or [""]
    return "\n".join(fitted(line, width, NORMAL) for line in (first, " ".join(rest)) if line)
