"""Level bars with their intervals, in blocks that each have one scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from unslant.report.figures.canvas import (
    LINE,
    NORMAL,
    SMALL,
    WIDTH,
    Canvas,
    Panel,
    Scale,
    fitted,
    text_width,
)
from unslant.report.figures.style import ACCENT, INK, MUTED, RULE, SERIES

_PITCH = 9.5
_THICKNESS = 6.5
_BETWEEN_ROWS = 5
_WIDEST_LABEL = 112
_SWATCH = 14


@dataclass(frozen=True)
class Bar:
    value: float | None
    text: str
    interval: tuple[float, float] | None = None
    chance: float | None = None
    solid: bool = True
    """A hollow bar is a gap that was not detected."""


@dataclass(frozen=True)
class Block:
    heading: str
    rows: Sequence[tuple[str, Sequence[Bar]]]
    """A label, and a bar for each series."""
    origin: float = 0.0
    reach: float = 0.0
    """A value that the scale must hold, whatever the bars' lengths."""
    of_words: bool = False
    """Whether the labels are words that a search should find."""

    @property
    def bars(self) -> list[Bar]:
        return [bar for _, bars in self.rows for bar in bars]


def bar_panel(
    blocks: Sequence[Block], series: Sequence[str] = (), colours: Sequence[str] = SERIES
) -> Panel:
    canvas = Canvas()
    bars = [bar for block in blocks for bar in block.bars]
    widest = max(text_width(label, NORMAL) for block in blocks for label, _ in block.rows)
    left = min(widest, _WIDEST_LABEL) + 6
    right = WIDTH - 8 - max(text_width(bar.text, SMALL) for bar in bars)
    y = 0.0
    for block in blocks:
        y = _block(canvas, block, y, (left, right), colours) + 7
    y = _key(
        canvas,
        y + 7,
        list(zip(series, cycle(colours))),
        [bar for bar in bars if bar.value is not None],
    )
    return canvas.finish(y + 7, _alternative(blocks, series))


def _block(
    canvas: Canvas, block: Block, top: float, span: tuple[float, float], colours: Sequence[str]
) -> float:
    left, right = span
    canvas.heading(top + 7, block.heading)
    canvas.line((0, top + 14), (WIDTH, top + 14), RULE, 0.6)
    known = (n for bar in block.bars for n in (bar.value, bar.chance, *(bar.interval or ())))
    ends = [block.origin, block.reach or block.origin]
    scale = Scale.over([*ends, *(n for n in known if n is not None)], left, right)
    y = top + 18
    for label, bars in block.rows:
        height = _PITCH * len(bars)
        canvas.text(0, y + height / 2, fitted(label, _WIDEST_LABEL, NORMAL))
        if block.of_words:
            canvas.mark(label, (left, y + height / 2), bars[0].text)
        if all(bar.value is None for bar in bars):
            canvas.text(left, y + height / 2, "not measurable", SMALL, MUTED)
        else:
            for number, (bar, colour) in enumerate(zip(bars, cycle(colours))):
                _bar(canvas, bar, y + _PITCH * (number + 0.5), scale, block.origin, colour)
            zero = scale(block.origin)
            canvas.line((zero, y - 1), (zero, y + height + 1), MUTED, 0.6)
        y += height + _BETWEEN_ROWS
    return y - _BETWEEN_ROWS


def _bar(canvas: Canvas, bar: Bar, y: float, scale: Scale, origin: float, colour: str) -> None:
    canvas.text(WIDTH, y, bar.text, SMALL, INK if bar.solid else MUTED, "right")
    if bar.value is None:
        return
    length = scale(bar.value) - scale(origin)
    canvas.box((scale(origin), y - _THICKNESS / 2), length, _THICKNESS, colour, bar.solid)
    if bar.interval:
        _whisker(canvas, scale(bar.interval[0]), scale(bar.interval[1]), y)
    if bar.chance is not None:
        _chance(canvas, scale(bar.chance), y)


def _whisker(canvas: Canvas, start: float, stop: float, y: float) -> None:
    canvas.line((start, y), (stop, y), width=0.7)
    for end in (start, stop):
        canvas.line((end, y - 1.5), (end, y + 1.5), width=0.7)


def _chance(canvas: Canvas, x: float, y: float) -> None:
    canvas.diamond((x, y), ACCENT, 7)


def _key(canvas: Canvas, y: float, series: Sequence[tuple[str, str]], bars: Sequence[Bar]) -> float:
    """Explain the colours, and those signs that the figure uses."""
    x = 1.0

    def entry(name: str) -> float:
        nonlocal x, y
        name = fitted(name, WIDTH - 2 * _SWATCH, SMALL)
        width = _SWATCH + text_width(name, SMALL)
        if x + width > WIDTH:
            x, y = 1.0, y + LINE
        canvas.text(x + _SWATCH, y, name, SMALL, MUTED)
        start, x = x, x + width + 8
        return start

    for name, colour in series if len(series) > 1 else ():
        canvas.box((entry(name), y - 3), 10, 6, colour, solid=True)
    if not all(bar.solid for bar in bars):
        canvas.box((entry("Not detected"), y - 3), 10, 6, MUTED, solid=False)
    if any(bar.interval for bar in bars):
        start = entry("95% interval")
        _whisker(canvas, start, start + 10, y)
    if any(bar.chance is not None for bar in bars):
        _chance(canvas, entry("Chance alone") + 7, y)
    return y if x > 1 else y - LINE


def _alternative(blocks: Sequence[Block], series: Sequence[str]) -> str:
    def row(label: str, bars: Sequence[Bar]) -> str:
        return f"{label} " + ", ".join(
            bar.text + ("" if bar.solid or bar.value is None else " (not detected)") for bar in bars
        )

    order = f" of {', then '.join(series)}" if len(series) > 1 else ""
    parts = (f"{b.heading}: {'; '.join(row(*found) for found in b.rows)}." for b in blocks)
    return f"Bar chart{order}. {' '.join(parts)}"
