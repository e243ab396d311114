"""Level bars with their intervals, in blocks that each have one scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.transforms import blended_transform_factory

from unslant.report.figures import chart
from unslant.report.figures.chart import (
    ACCENT,
    EDGE,
    INK,
    MUTED,
    NORMAL,
    SERIES,
    SMALL,
    WIDTH,
    Chart,
    Entry,
    Panel,
    Table,
    fitted,
    styled,
    text_width,
)
from unslant.report.summary import NO_VALUE

_PITCH, _THICKNESS = 9.5, 6.5
_BETWEEN_ROWS, _HEADING, _LINE = 5, 20, 12
_WIDEST_LABEL = 118
_WHISKER: Any = {"color": INK, "marker": "|", "markersize": 3, "markeredgewidth": 0.7}
_DIAMOND: Any = {"color": ACCENT, "marker": "D", "markersize": 4, "linestyle": ""}
_DASHES: Any = {"color": ACCENT, "linestyle": (0, (3, 2)), "linewidth": 0.9}


@dataclass(frozen=True)
class Bar:
    value: float | None
    interval: tuple[float, float] | None = None
    diamond: float | None = None
    """A value to judge the bar by, such as a control's."""
    hollow: bool = False


@dataclass(frozen=True)
class Block:
    heading: str
    """The quantity and its unit."""
    rows: Sequence[tuple[str, Sequence[Bar]]]
    """A label, and a bar for each series."""
    written: Callable[[float], str] = "{:z.2f}".format
    origin: float = 0.0
    reach: float | None = None
    """A value that the scale must hold, whatever the bars' lengths."""
    lines: Sequence[float] = ()
    """Values to mark with a dashed line."""
    of_words: bool = False
    """Whether the labels are words that the page's search should find."""

    def text(self, bar: Bar) -> str:
        return NO_VALUE if bar.value is None else self.written(bar.value)


@dataclass(frozen=True)
class Key:
    """What the signs mean. Those that a chart does not use are left out."""

    diamond: str = "Chance alone"
    hollow: str = ""
    line: str = ""
    colours: Sequence[str] = SERIES


@styled()
def bar_chart(blocks: Sequence[Block], series: Sequence[str] = (), key: Key | None = None) -> Chart:
    """`series` names the bars of a row, such as Before and After."""
    key = key or Key()
    labels = [label for block in blocks for label, _ in block.rows]
    values = [block.text(bar) for block in blocks for _, bars in block.rows for bar in bars]
    left = EDGE + 6 + min(max(text_width(x[:60], NORMAL) for x in labels), _WIDEST_LABEL)
    right = WIDTH - EDGE - 6 - max(text_width(value, SMALL) for value in values)
    signs = _signs(blocks, series, key)
    columns = _columns(signs)
    heights = [_HEADING + len(block.rows) * _row_height(block) for block in blocks]
    figure = chart.new_figure(sum(heights) + _LINE * -(-len(signs) // columns) + 6)
    tables, top = [], 0.0
    for block, height in zip(blocks, heights, strict=True):
        chart.heading(figure, top + 13, block.heading)
        axes = chart.new_axes(figure, left, right, top + _HEADING - 3, top + height - 3)
        _draw(figure, axes, block, key)
        middles = chart.places_of(axes, [(block.origin, n) for n in range(len(block.rows))])
        entries = [
            Entry(label, [_cell(block, bar, key) for bar in bars], [at] * block.of_words)
            for (label, bars), at in zip(block.rows, middles, strict=True)
        ]
        tables.append(Table(block.heading, series if len(series) > 1 else ["Value"], entries))
        top += height
    if signs:
        figure.legend(handles=signs, loc="lower left", ncols=columns)
    headings = "; ".join(block.heading for block in blocks)
    return Chart([Panel(figure, f"Bar chart. {headings}. A table of its values follows.")], tables)


def _row_height(block: Block) -> float:
    lines = max(chart.row_label(label, _WIDEST_LABEL).count("\n") + 1 for label, _ in block.rows)
    return _PITCH * max(lines, *(len(bars) for _, bars in block.rows)) + _BETWEEN_ROWS


def _draw(figure: Figure, axes: Axes, block: Block, key: Key) -> None:
    """A row is one unit high."""
    point = 1 / _row_height(block)
    beside: Any = {"transform": blended_transform_factory(figure.transFigure, axes.transData)}
    beside |= {"va": "center", "linespacing": 1.05}
    known = [block.origin, block.reach, *block.lines]
    for row, (label, bars) in enumerate(block.rows):
        axes.text(EDGE / WIDTH, row, chart.row_label(label, _WIDEST_LABEL), size=NORMAL, **beside)
        for number, (bar, colour) in enumerate(zip(bars, cycle(key.colours))):
            y = row + (number - (len(bars) - 1) / 2) * _PITCH * point
            axes.text(1 - EDGE / WIDTH, y, block.text(bar), ha="right", **beside)
            if bar.value is None:
                continue
            corner = block.origin, y - _THICKNESS * point / 2
            size = bar.value - block.origin, _THICKNESS * point
            axes.add_artist(Rectangle(corner, *size, color=colour, fill=not bar.hollow, lw=0.8))
            if bar.interval:
                axes.add_artist(Line2D(bar.interval, (y, y), **_WHISKER))
            if bar.diamond is not None:
                axes.add_artist(Line2D([bar.diamond], [y], **_DIAMOND))
            known += [bar.value, bar.diamond, *(bar.interval or ())]
    axes.axvline(block.origin, color=MUTED)
    for value in block.lines:
        axes.axvline(value, **_DASHES)
    low, *_, high = sorted(value for value in (block.origin, *known) if value is not None)
    margin = (high - low or 1) / 50
    axes.set_xlim(low - margin, (high if high > low else low + 1) + margin)
    axes.set_ylim(len(block.rows) - 0.5, -0.5)
    axes.set_axis_off()


def _signs(blocks: Sequence[Block], series: Sequence[str], key: Key) -> list[Artist]:
    drawn = [bar for b in blocks for _, bars in b.rows for bar in bars if bar.value is not None]
    named = zip(series if len(series) > 1 else (), cycle(key.colours))
    signs: list[Artist] = [
        Patch(color=colour, label=fitted(name, WIDTH - 30, SMALL)) for name, colour in named
    ]
    if any(bar.interval for bar in drawn):
        signs.append(Line2D([], [], color=INK, label="95% interval"))
    if any(bar.hollow for bar in drawn):
        signs.append(Patch(fc="white", ec=MUTED, label=key.hollow))
    if any(bar.diamond is not None for bar in drawn):
        signs.append(Line2D([], [], label=key.diamond, **_DIAMOND))
    if key.line and any(block.lines for block in blocks):
        signs.append(Line2D([], [], label=key.line, **_DASHES))
    return signs


def _columns(signs: Sequence[Artist]) -> int:
    """As many as fit in the legend, which fills them in turn."""
    widths = [text_width(str(sign.get_label()), SMALL) + 23 for sign in signs]
    for depth in range(1, len(signs)):
        columns = [max(widths[first : first + depth]) for first in range(0, len(signs), depth)]
        if sum(columns) <= WIDTH and -(-len(signs) // len(columns)) == depth:
            return len(columns)
    return 1


def _cell(block: Block, bar: Bar, key: Key) -> str:
    notes = [" to ".join(map(block.written, bar.interval))] if bar.interval else []
    if bar.diamond is not None:
        notes.append(f"{key.diamond.lower()} {block.written(bar.diamond)}")
    if bar.hollow and bar.value is not None:
        notes.append(key.hollow.lower())
    return block.text(bar) + (f" ({'; '.join(notes)})" if notes else "")
