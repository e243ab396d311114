"""Level bars with their intervals, in blocks that each have one scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from unslant.report.figures import chart
from unslant.report.figures.chart import ACCENT, EDGE, INK, MUTED, NORMAL, SERIES, SMALL, WIDTH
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
    chance: float | None = None
    """What chance alone would give. It is drawn as a diamond."""
    doubt: str = ""
    """Why the value is in doubt, if it is. The bar is then hollow."""
    chance_name: str = "Chance alone"


@dataclass(frozen=True)
class Block:
    heading: str
    """The quantity and its unit."""
    rows: Sequence[tuple[str, Sequence[Bar]]]
    """A label, and a bar for each series."""
    written: Callable[[float], str] = "{:z.2f}".format
    reach: float = 0.0
    """A value that the scale must hold, whatever the bars' lengths."""
    matters: float | None = None
    """The size that matters. It is drawn as a dashed line."""
    of_words: bool = False
    """Whether the labels are words that the page's search should find."""

    def text(self, bar: Bar) -> str:
        return NO_VALUE if bar.value is None else self.written(bar.value)


@chart.styled()
def bar_chart(
    blocks: Sequence[Block], series: Sequence[str] = (), colours: Sequence[str] = SERIES
) -> chart.Chart:
    """`series` names the bars of a row, such as Before and After."""
    labels = [label for block in blocks for label, _ in block.rows]
    values = [block.text(bar) for block in blocks for _, bars in block.rows for bar in bars]
    left = EDGE + 6 + min(max(chart.text_width(x[:60], NORMAL) for x in labels), _WIDEST_LABEL)
    right = WIDTH - EDGE - 6 - max(chart.text_width(value, SMALL) for value in values)
    signs = _signs(blocks, series, colours)
    columns = _columns(signs)
    heights = [_HEADING + len(block.rows) * _row_height(block) for block in blocks]
    # The key goes on top, so that it is in sight when a long chart's first bars are.
    tables, top = [], float(_LINE * -(-len(signs) // columns))
    figure = chart.new_figure(top + sum(heights) + 6)
    for block, height in zip(blocks, heights, strict=True):
        chart.heading(figure, top + 13, block.heading)
        axes = chart.new_axes(figure, left, right, top + _HEADING - 3, top + height - 3)
        _draw(axes, block, colours)
        middles = chart.places_of(axes, [(0, n) for n in range(len(block.rows))])
        entries = [
            chart.Entry(label, [_cell(block, bar) for bar in bars], [at] * block.of_words)
            for (label, bars), at in zip(block.rows, middles, strict=True)
        ]
        tables.append(chart.Table(block.heading, series if len(series) > 1 else ["Value"], entries))
        top += height
    if signs:
        figure.legend(handles=signs, loc="upper left", ncols=columns)
    headings = "; ".join(block.heading for block in blocks)
    return chart.Chart(
        [chart.Panel(figure, f"Bar chart. {headings}. A table of its values follows.")], tables
    )


def _row_height(block: Block) -> float:
    lines = max(chart.row_label(label, _WIDEST_LABEL).count("\n") + 1 for label, _ in block.rows)
    return _PITCH * max(lines, *(len(bars) for _, bars in block.rows)) + _BETWEEN_ROWS


def _draw(axes: Axes, block: Block, colours: Sequence[str]) -> None:
    """A row is one unit high."""
    point = 1 / _row_height(block)
    beside: Any = {"transform": chart.beside(axes), "va": "center", "linespacing": 1.05}
    known = [0, block.reach, block.matters]
    for row, (label, bars) in enumerate(block.rows):
        axes.text(EDGE / WIDTH, row, chart.row_label(label, _WIDEST_LABEL), size=NORMAL, **beside)
        for number, (bar, colour) in enumerate(zip(bars, cycle(colours))):
            y = row + (number - (len(bars) - 1) / 2) * _PITCH * point
            axes.text(1 - EDGE / WIDTH, y, block.text(bar), ha="right", **beside)
            if bar.value is None:
                continue
            box = (0, y - _THICKNESS * point / 2), bar.value, _THICKNESS * point
            axes.add_artist(Rectangle(*box, color=colour, fill=not bar.doubt, lw=0.8))
            if bar.interval:
                axes.add_artist(Line2D(bar.interval, (y, y), **_WHISKER))
            if bar.chance is not None:
                axes.add_artist(Line2D([bar.chance], [y], **_DIAMOND))
            known += [bar.value, bar.chance, *(bar.interval or ())]
    axes.axvline(0, color=MUTED)
    if block.matters is not None:
        axes.axvline(block.matters, **_DASHES)
    low, *_, high = sorted(value for value in known if value is not None)
    margin = (high - low or 1) / 50
    axes.set_xlim(low - margin, (high if high > low else low + 1) + margin)
    axes.set_ylim(len(block.rows) - 0.5, -0.5)
    axes.set_axis_off()


def _signs(blocks: Sequence[Block], series: Sequence[str], colours: Sequence[str]) -> list[Artist]:
    """The legend, with only the signs that the chart uses."""
    drawn = [bar for b in blocks for _, bars in b.rows for bar in bars if bar.value is not None]
    named = zip(series if len(series) > 1 else (), cycle(colours))
    signs: list[Artist] = [
        Patch(color=colour, label=chart.fitted(name, WIDTH - 30, SMALL)) for name, colour in named
    ]
    if any(bar.interval for bar in drawn):
        signs.append(Line2D([], [], color=INK, label="95% interval"))
    for doubt in dict.fromkeys(bar.doubt for bar in drawn if bar.doubt):
        signs.append(Patch(fc="white", ec=MUTED, label=doubt))
    for name in dict.fromkeys(bar.chance_name for bar in drawn if bar.chance is not None):
        signs.append(Line2D([], [], label=name, **_DIAMOND))
    if any(block.matters is not None for block in blocks):
        signs.append(Line2D([], [], label="The size that matters", **_DASHES))
    return signs


def _columns(signs: Sequence[Artist]) -> int:
    """As many as fit in the legend, which fills them in turn."""
    widths = [chart.text_width(str(sign.get_label()), SMALL) + 23 for sign in signs]
    for depth in range(1, len(signs)):
        columns = [max(widths[first : first + depth]) for first in range(0, len(signs), depth)]
        if sum(columns) <= WIDTH and -(-len(signs) // len(columns)) == depth:
            return len(columns)
    return 1


def _cell(block: Block, bar: Bar) -> str:
    notes = [" to ".join(map(block.written, bar.interval))] if bar.interval else []
    if bar.chance is not None:
        notes.append(f"{bar.chance_name.lower()} {block.written(bar.chance)}")
    if bar.doubt and bar.value is not None:
        notes.append(bar.doubt.lower())
    return block.text(bar) + (f" ({'; '.join(notes)})" if notes else "")
