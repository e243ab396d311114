"""What all charts share: their look, their parts, and how they are saved. Lengths are in points."""

import io
import re
import warnings
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from textwrap import wrap
from typing import Any, NamedTuple
from xml.etree import ElementTree

import matplotlib.style
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Transform, blended_transform_factory

from unslant.core import progress
from unslant.core.files import replacing

Place = tuple[float, float]
"""From a panel's top left corner."""
EDGE = 3.0
"""The blank strip at each side of a panel."""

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
_DOTS_AN_INCH = 300
_METADATA: dict[str, Any] = {"svg": {"Date": None}, "png": {}}
_SURPLUS = re.compile(r"(?<=\.\d\d)\d+|(?<=\s)\s+|font-family:[^;]*;?")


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


class Chart(NamedTuple):
    """Figures, and the same values as tables for whoever cannot point or see."""

    panels: Sequence[Panel]
    tables: Sequence[Table]


Charts = dict[str, Chart]


@contextmanager
def styled() -> Iterator[None]:
    """Draw in this style, whatever a notebook has chosen for its own figures."""
    with matplotlib.style.context(_SETTINGS, after_reset=True), warnings.catch_warnings():
        # An SVG's viewer draws the text, with fonts that matplotlib need not have.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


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


def beside(axes: Axes) -> Transform:
    """For a row's label: x is a share of the figure's width, and y is on the axes' scale."""
    return blended_transform_factory(axes.figure.transSubfigure, axes.transData)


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


@styled()
def save_charts(charts: Charts, folder: Path) -> None:
    """Each panel as SVG and PNG. A name from a spec or a file is cut down to a plain one."""
    with progress.step("Saving the figures") as report:
        for done, (name, chart) in enumerate(charts.items(), start=1):
            for number, panel in enumerate(chart.panels, start=1):
                side = panel.title.lower() if panel.title in ("Before", "After") else number
                stem = re.sub(r"[^\w-]", "_", f"{name[:100]}-{side}" if panel.title else name[:100])
                for suffix, metadata in _METADATA.items():
                    with replacing(folder / f"{stem}.{suffix}") as temporary:
                        panel.figure.savefig(
                            temporary, format=suffix, dpi=_DOTS_AN_INCH, metadata=metadata
                        )
            report(done / len(charts))


@styled()
def inline_svg(panel: Panel, name: str) -> Markup:
    """An `<svg>` element at a third of the file's size. `name` is unique within the page."""
    saved = io.BytesIO()
    with rc_context({"svg.hashsalt": name}):
        panel.figure.savefig(saved, format="svg")
    root = ElementTree.fromstring(saved.getvalue())
    for element in list(root.iter()):
        element.tag, element.tail = _local(element.tag), None
        element[:] = [child for child in element if _local(child.tag) not in ("metadata", "style")]
        element.attrib = {_local(k): _SURPLUS.sub("", v) for k, v in element.attrib.items()}
        if element.tag != "text":
            element.text = None
        if element.tag == "g":
            element.attrib.pop("id", None)
    # Each dot of a series repeats one style, which it can inherit.
    for group in root.iterfind(".//g[use]"):
        for dot in group.iterfind("use"):
            group.set("style", dot.attrib.pop("style", ""))
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "data-side": panel.title}
    root.set("aria-label", panel.alternative)
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def _local(name: str) -> str:
    """Without its XML namespace, which HTML implies."""
    return name.rpartition("}")[2]
