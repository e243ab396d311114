"""A figure as a list of shapes, laid out in points from its top left corner.

Every figure is as wide as a phone or a paper's column. Placing things directly tells the page
where each word's dot is, and lets it be drawn without waiting for a plotting library.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple
from unicodedata import east_asian_width, normalize

from unslant.report.figures.style import INK, MUTED, RULE

WIDTH = 290.0
SMALL = 8.0
NORMAL = 9.0
LINE = 12.0
_MOST_STEPS = 5
_ADVANCES = (
    "32 40 46 84 64 95 78 27 39 39 50 84 32 36 32 34 64 64 64 64 64 64 64 64 64 64 34 34 84 84 84 "
    "53 100 68 69 70 77 63 58 77 75 30 30 66 56 86 75 79 60 79 69 63 61 73 68 99 69 61 69 39 34 39 "
    "84 50 50 61 63 55 63 62 35 63 63 28 28 58 28 97 63 61 63 63 41 52 39 63 59 82 59 59 52 64 34 "
    "64 84"
)
"""The widths of ASCII's printable characters in DejaVu Sans, in hundredths of the font's size."""

Align = Literal["left", "center", "right"]
Point = tuple[float, float]


class Text(NamedTuple):
    at: Point
    """On the baseline."""
    text: str
    size: float
    colour: str
    align: Align
    bold: bool


class Line(NamedTuple):
    start: Point
    stop: Point
    colour: str
    width: float


class Dots(NamedTuple):
    points: Sequence[Point]
    colour: str
    size: float
    opacity: float


class Polygon(NamedTuple):
    corners: Sequence[Point]
    fill: str
    edge: str
    opacity: float = 1.0


Shape = Text | Line | Dots | Polygon


class Mark(NamedTuple):
    """A dot that the reader can hover over or search for."""

    word: str
    x: float
    y: float
    note: str


@dataclass(frozen=True)
class Panel:
    shapes: Sequence[Shape]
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
        least = (self.high - self.low) / _MOST_STEPS
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * times for times in (1, 2, 5, 10) if power * times >= least)
        first, last = math.ceil(self.low / step), math.floor(self.high / step)
        return [step * number for number in range(first, last + 1)]


@dataclass
class Canvas:
    shapes: list[Shape] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = NORMAL,
        colour: str = INK,
        align: Align = "left",
        *,
        bold: bool = False,
    ) -> None:
        """A line of text whose small letters are centred on `y`."""
        self.shapes.append(Text((x, y + 0.32 * size), text, size, colour, align, bold))

    def heading(self, y: float, text: str) -> None:
        self.text(0, y, fitted(text, WIDTH / 1.12, NORMAL), bold=True)

    def line(self, start: Point, stop: Point, colour: str = INK, width: float = 0.8) -> None:
        self.shapes.append(Line(start, stop, colour, width))

    def dots(self, points: Sequence[Point], colour: str, size: float, opacity: float = 1) -> None:
        if points:
            self.shapes.append(Dots(points, colour, size, opacity))

    def triangle(self, at: Point, colour: str, size: float, opacity: float = 1) -> None:
        (x, y), half = at, size / 2
        corners = [(x, y - half), (x + half, y + half), (x - half, y + half)]
        self.shapes.append(Polygon(corners, colour, "none", opacity))

    def diamond(self, at: Point, colour: str, size: float) -> None:
        (x, y), half = at, size / 2
        corners = [(x, y - half), (x + half, y), (x, y + half), (x - half, y)]
        self.shapes.append(Polygon(corners, colour, "white"))

    def box(self, corner: Point, width: float, height: float, colour: str, solid: bool) -> None:
        x, y = corner
        corners = [corner, (x + width, y), (x + width, y + height), (x, y + height)]
        self.shapes.append(Polygon(corners, colour if solid else "white", colour))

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
        return Panel(self.shapes, height, alternative, title, self.marks)


def text_width(text: str, size: float) -> float:
    """In the saved figures' font, which is wider than those that browsers put in its place."""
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
    plain = normalize("NFD", character)[0]
    return int(_ADVANCES.split()[ord(plain) - 32]) / 100 if " " <= plain <= "~" else 0.8
