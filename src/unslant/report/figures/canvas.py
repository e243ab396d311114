"""A figure laid out in points from its top left corner.

Every figure is as wide as a phone or a paper's column. Placing things directly is several times
faster than matplotlib's axes and layout engine, and tells the page where each word's dot is.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple
from unicodedata import east_asian_width

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from unslant.report.figures.style import INK, MUTED, RULE

WIDTH = 290.0
SMALL = 8.0
NORMAL = 9.0
LINE = 12.0
_POINTS_AN_INCH = 72

Align = Literal["left", "center", "right"]
Point = tuple[float, float]


class Mark(NamedTuple):
    """A dot that the reader can hover over or search for."""

    word: str
    x: float
    y: float
    note: str


@dataclass(frozen=True)
class Panel:
    figure: Figure
    height: float
    alternative: str
    """What the figure shows, for a reader who cannot see it."""
    title: str = ""
    marks: Sequence[Mark] = ()


@dataclass(frozen=True)
class Scale:
    """From values between `low` and `high` to places between `start` and `stop`."""

    low: float
    high: float
    start: float
    stop: float

    @classmethod
    def over(cls, values: Iterable[float], start: float, stop: float) -> "Scale":
        known = list(values)
        low, high = min(known), max(known)
        return cls(low, high if high > low else low + 1, start, stop)

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.stop - self.start)

    @property
    def ticks(self) -> list[float]:
        ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(self.low, self.high)
        return [round(float(tick), 12) for tick in ticks if self.low <= tick <= self.high]


@dataclass
class Canvas:
    figure: Figure = field(default_factory=Figure)
    marks: list[Mark] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.figure.set_layout_engine("none")
        self._inches = Affine2D().scale(1 / _POINTS_AN_INCH, -1 / _POINTS_AN_INCH)
        self._transform = self._inches + self.figure.dpi_scale_trans

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = NORMAL,
        colour: str = INK,
        align: Align = "left",
        **style: Any,
    ) -> None:
        """A line of text whose small letters are centred on `y`."""
        style |= {"size": size, "color": colour, "ha": align, "transform": self._transform}
        self.figure.text(x, y + 0.32 * size, text, **style)

    def heading(self, y: float, text: str) -> None:
        self.text(0, y, fitted(text, WIDTH / 1.12, NORMAL), weight="bold")

    def line(self, start: Point, stop: Point, colour: str = INK, width: float = 0.8) -> None:
        self._add([start, stop], color=colour, linewidth=width, solid_capstyle="butt")

    def dots(self, points: Sequence[Point], colour: str, size: float, **style: Any) -> None:
        if points:
            style = {"marker": "o", "markeredgewidth": 0} | style
            self._add(points, color=colour, markersize=size, linestyle="none", **style)

    def box(self, corner: Point, width: float, height: float, colour: str, solid: bool) -> None:
        fill = colour if solid else "white"
        style: Any = {"fc": fill, "ec": colour, "lw": 0.8, "transform": self._transform}
        self.figure.add_artist(Rectangle(corner, width, height, zorder=2, **style))

    def grid(self, scale: Scale, top: float, bottom: float) -> None:
        """An upright line at each round value, with the value under it."""
        for tick in scale.ticks:
            x, label = scale(tick), f"{tick:zg}".replace("-", "\N{MINUS SIGN}")
            self.line((x, top), (x, bottom), RULE if tick else MUTED, 0.6)
            x = min(x, WIDTH - text_width(label, SMALL) / 2)
            self.text(x, bottom + 7, label, SMALL, MUTED, "center")

    def mark(self, word: str, at: Point, note: str) -> None:
        self.marks.append(Mark(word, round(at[0], 1), round(at[1], 1), note))

    def finish(self, height: float, alternative: str, title: str = "") -> Panel:
        self.figure.set_size_inches(WIDTH / _POINTS_AN_INCH, height / _POINTS_AN_INCH)
        self._inches.translate(0, height / _POINTS_AN_INCH)
        return Panel(self.figure, height, alternative, title, self.marks)

    def _add(self, points: Sequence[Point], **style: Any) -> None:
        xs, ys = zip(*points, strict=True)
        self.figure.add_artist(Line2D(xs, ys, transform=self._transform, **style))


def text_width(text: str, size: float) -> float:
    """In matplotlib's font, which is wider than those that browsers put in its place."""
    return size * sum(map(_advance, text))


def fitted(text: str, width: float, size: float) -> str:
    """The text, cut short if it is too wide."""
    if text_width(text, size) <= width:
        return text
    text = text[: int(width)]
    while text and text_width(text + "…", size) > width:
        text = text[:-1]
    return text + "…"


@cache
def _advance(character: str) -> float:
    if east_asian_width(character) in "WF":
        return 1.0
    font = FontProperties(family="DejaVu Sans", size=1)
    between, without = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return float(between - without)
