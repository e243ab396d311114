"""Figures as files for papers, drawn by matplotlib."""

import re
import warnings
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib import lines, patches, text
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from unslant import progress
from unslant.files import replacing
from unslant.report.figures.canvas import WIDTH, Dots, Line, Panel, Polygon, Shape, Text
from unslant.report.figures.charts import Charts

_POINTS_AN_INCH = 72
_DOTS_AN_INCH = 300
_MARGIN = 6
_METADATA: dict[str, Any] = {"svg": {"Date": None}, "png": {}}
_STYLE: Any = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "unslant"}


def save_charts(charts: Charts, folder: Path) -> None:
    """Each panel as SVG and PNG. A name from a spec or a file is cut down to a plain one."""
    with progress.step("Saving the figures") as report:
        for done, (name, panels) in enumerate(charts.items(), start=1):
            for number, panel in enumerate(panels, start=1):
                side = panel.title.lower() if panel.title in ("Before", "After") else number
                stem = re.sub(r"[^\w-]", "_", f"{name[:100]}-{side}" if panel.title else name[:100])
                for suffix in _METADATA:
                    save_panel(panel, folder / f"{stem}.{suffix}")
            report(done / len(charts))


def save_panel(panel: Panel, path: Path) -> None:
    """In matplotlib's own style, whatever a notebook has chosen."""
    suffix = path.suffix[1:]
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # An SVG's viewer draws the text, with fonts that matplotlib need not have.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        with replacing(path) as temporary:
            _figure(panel).savefig(
                temporary, format=suffix, dpi=_DOTS_AN_INCH, metadata=_METADATA[suffix]
            )


def _figure(panel: Panel) -> Figure:
    width, height = ((side + 2 * _MARGIN) / _POINTS_AN_INCH for side in (WIDTH, panel.height))
    figure = Figure(figsize=(width, height))
    inches = Affine2D().translate(_MARGIN, _MARGIN).scale(1 / _POINTS_AN_INCH, -1 / _POINTS_AN_INCH)
    transform = inches.translate(0, height) + figure.dpi_scale_trans
    for order, shape in enumerate(panel.shapes):
        artist = _artist(shape)
        artist.set(transform=transform, zorder=order)
        figure.add_artist(artist)
    return figure


def _artist(shape: Shape) -> Artist:
    match shape:
        case Text(at, words, size, colour, align, bold):
            weight = "bold" if bold else "normal"
            return text.Text(*at, words, size=size, color=colour, ha=align, weight=weight)
        case Line(start, stop, colour, width):
            xs, ys = zip(start, stop, strict=True)
            return lines.Line2D(xs, ys, color=colour, linewidth=width, solid_capstyle="butt")
        case Dots(points, colour, size, opacity):
            across, down = zip(*points, strict=True)
            style: Any = {"marker": "o", "markersize": size, "markeredgewidth": 0, "alpha": opacity}
            return lines.Line2D(across, down, color=colour, linestyle="none", **style)
        case Polygon(corners, fill, edge, opacity):
            return patches.Polygon(corners, fc=fill, ec=edge, linewidth=0.8, alpha=opacity)
