"""Bolukbasi et al.'s map: words by gender lean, and by how gendered they are by definition."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from unslant.report.figures.canvas import (
    SMALL,
    WIDTH,
    Canvas,
    Panel,
    Point,
    Scale,
    fitted,
    text_width,
)
from unslant.report.figures.style import ACCENT, INK, MUTED, RULE, colour_of
from unslant.results.exhibits import MapPoint, WordMap

_TOP, _BOTTOM = 30.0, 310.0
_TRIED = 40
"""Words of each quarter that are offered a label."""
_WIDEST_WORD = 90

Box = tuple[float, float, float]
"""A label's left, right and middle height."""


def map_panels(word_map: WordMap) -> list[Panel]:
    sides = [[point.before for point in word_map.points]]
    if after := [point.after for point in word_map.points if point.after is not None]:
        sides.append(after)
    reach = 1.1 * max(abs(lean) for side in sides for lean in side)
    across = Scale.over([-reach, reach], 4, WIDTH - 4)
    up = Scale.over([0, *(point.specificity for point in word_map.points)], _BOTTOM - 8, _TOP + 6)
    titles = ("Before", "After") if after else ("",)
    return [
        _panel(word_map, leans, across, up, title, colour_of(number))
        for number, (title, leans) in enumerate(zip(titles, sides, strict=True))
    ]


def _panel(
    word_map: WordMap, leans: Sequence[float], across: Scale, up: Scale, title: str, colour: str
) -> Panel:
    canvas, points = Canvas(), word_map.points
    first, second = word_map.pair
    if title:
        canvas.heading(7, title)
    canvas.triangle((3, 20), ACCENT, 5)
    canvas.text(10, 20, "Gendered by definition", SMALL, MUTED)
    canvas.dots([(118, 20)], colour, 4.5)
    canvas.text(125, 20, "Other words", SMALL, MUTED)
    canvas.text(WIDTH, 20, "↑ More gendered", SMALL, MUTED, "right")
    canvas.grid(across, _TOP, _BOTTOM)
    canvas.line((0, up(0)), (WIDTH, up(0)), RULE, 0.9)
    canvas.text(0, _BOTTOM + 19, f"← towards {second}", SMALL, MUTED)
    canvas.text(WIDTH / 2, _BOTTOM + 19, "Lean (cos)", SMALL, MUTED, "center")
    canvas.text(WIDTH, _BOTTOM + 19, f"towards {first} →", SMALL, MUTED, "right")

    places = [(across(lean), up(p.specificity)) for p, lean in zip(points, leans, strict=True)]
    placed = list(zip(points, places, strict=True))
    canvas.dots([at for p, at in placed if not p.gendered], colour, 2.6, opacity=0.5)
    for (point, at), lean in zip(placed, leans, strict=True):
        if point.gendered:
            canvas.triangle(at, ACCENT, 3.4, opacity=0.5)
        canvas.mark(point.word, at, f"lean {lean:+z.2f}")
    taken: list[Box] = []
    named = [placed[i] for i in _worth_naming(points) if _label(canvas, *placed[i], taken)]
    canvas.dots([at for p, at in named if not p.gendered], INK, 2.6)
    for at in (at for point, at in named if point.gendered):
        canvas.triangle(at, ACCENT, 4.6)

    other = sorted(
        (lean, p.word) for p, lean in zip(points, leans, strict=True) if not p.gendered
    ) or [(0.0, "none")]
    alternative = (
        f"{title or 'Scatter plot'}. {len(points):,} words by gender lean. Those that are not "
        "gendered by definition run from {1} ({0:+z.2f}) to {3} ({2:+z.2f}).".format(
            *other[0], *other[-1]
        )
    )
    return canvas.finish(_BOTTOM + 26, alternative, title)


def _worth_naming(points: Sequence[MapPoint]) -> list[int]:
    """The words that leaned most in each quarter, in turn, and occupations before the others.

    Both panels try the same words.
    """
    order = sorted(
        range(len(points)), key=lambda i: (not points[i].occupation, -abs(points[i].before))
    )
    quarters = [
        [i for i in order if (points[i].gendered, points[i].before > 0) == (gendered, right)]
        for gendered in (False, True)
        for right in (False, True)
    ]
    turns = chain.from_iterable(zip_longest(*(quarter[:_TRIED] for quarter in quarters)))
    return [index for index in turns if index is not None]


def _label(canvas: Canvas, point: MapPoint, at: Point, taken: list[Box]) -> bool:
    """Write a word beside its dot, unless it would cover another word or leave the figure."""
    word = fitted(point.word, _WIDEST_WORD, SMALL)
    (x, y), width = at, text_width(word, SMALL) + 4
    outwards = point.before > 0
    for right in (outwards, not outwards):
        start = x if right else x - width
        low, high = start - 1.5, start + width + 1.5
        if low < 0 or high > WIDTH:
            continue
        if any(
            low < stop and begin < high and abs(y - middle) < 9.4 for begin, stop, middle in taken
        ):
            break
        canvas.text(x + (3 if right else -3), y, word, SMALL, INK, "left" if right else "right")
        taken.append((low, high, y))
        return True
    return False
