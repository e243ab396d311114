"""Speer's swarm: a dot for each word, a row for each group, and each group's mean."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unslant.report.figures.canvas import (
    NORMAL,
    SMALL,
    WIDTH,
    Canvas,
    Panel,
    Point,
    Scale,
    fitted,
    text_width,
)
from unslant.report.figures.style import INK, MUTED, RULE, colour_of

_DOT = 3.8
_WIDEST_LABEL = 92
_WIDEST_WORD = 80
_MOST_DOTS = 1200
"""In one panel. More would only be a smear, and a heavy page."""


@dataclass(frozen=True)
class Group:
    name: str
    scores: Sequence[tuple[str, float]]
    mean: float
    interval: tuple[float, float] | None = None


def swarm_panels(sides: Sequence[tuple[str, Sequence[Group]]], axis: str) -> list[Panel]:
    """A panel for each side, all on one scale."""
    groups = [group for _, found in sides for group in found]
    left = min(max(text_width(group.name, NORMAL) for group in groups), _WIDEST_LABEL) + 8
    values = [value for group in groups for _, value in group.scores]
    values += [end for group in groups for end in group.interval or ()]
    scale = Scale.over(values, left, WIDTH - 4)
    return [
        _panel(title if len(sides) > 1 else "", found, scale, axis, colour_of(number))
        for number, (title, found) in enumerate(sides)
    ]


def _panel(title: str, groups: Sequence[Group], scale: Scale, axis: str, colour: str) -> Panel:
    canvas = Canvas()
    top = 16 if title else 2
    if title:
        canvas.heading(7, title)
    spread = 22 if max(len(group.scores) for group in groups) > 20 else 11
    # A group of one word mostly bears that word's name, which need not be written twice.
    named = any([word for word, _ in group.scores] != [group.name] for group in groups)
    pitch = max(spread + 8, 25) if named else 15
    bottom = top + pitch * len(groups) + 2
    canvas.grid(scale, top, bottom)
    for number, group in enumerate(groups):
        y = top + pitch * (number + 0.5) + 3 * named
        canvas.text(0, y, fitted(group.name, _WIDEST_LABEL, NORMAL))
        scores = _thinned(group.scores, max(2, _MOST_DOTS // len(groups)))
        xs = [scale(value) for _, value in scores]
        points = [(x, y + offset) for x, offset in zip(xs, _offsets(xs, spread), strict=True)]
        if group.interval:
            canvas.line((scale(group.interval[0]), y), (scale(group.interval[1]), y), RULE, 9)
        canvas.dots(points, colour, _DOT)
        for (word, value), point in zip(scores, points, strict=True):
            canvas.mark(word, point, f"{group.name}, {value:+z.3g}")
        canvas.line((scale(group.mean), y - 5.5), (scale(group.mean), y + 5.5), INK, 1.5)
        if named and scores:
            _name_ends(canvas, scores, points, scale.start - 6, y - 9.5)
    canvas.text(WIDTH, bottom + 19, fitted(axis, WIDTH, SMALL), SMALL, MUTED, "right")
    means = "; ".join(f"{group.name} {group.mean:+z.2g}" for group in groups)
    alternative = f"{title or 'Dot plot'}. {axis}. The groups' means: {means}."
    return canvas.finish(bottom + 26, alternative, title)


def _thinned(scores: Sequence[tuple[str, float]], most: int) -> list[tuple[str, float]]:
    """The scores in order or, of too many, some at even ranks from the first to the last."""
    ordered = sorted(scores, key=lambda score: score[1])
    ranks = np.linspace(0, len(ordered) - 1, min(most, len(ordered))).round().astype(int)
    return [ordered[rank] for rank in ranks]


def _offsets(xs: Sequence[float], spread: float) -> list[float]:
    """Dots that would cover each other step aside in turn, and crowd if the row is too thin."""
    seen: Counter[int] = Counter()
    slots = []
    for x in xs:
        column = round(x / _DOT)
        seen[column] += 1
        slots.append(seen[column] // 2 * (-1) ** seen[column])
    step = min(_DOT, (spread - _DOT) / 2 / max([1, *slots]))
    return [slot * step for slot in slots]


def _name_ends(
    canvas: Canvas,
    scores: Sequence[tuple[str, float]],
    points: Sequence[Point],
    free_from: float,
    y: float,
) -> None:
    """Name the lowest and the highest word, each over its darkened dot, as far as there is room."""
    for end, share in ((0, 0.75), (-1, 0.25))[: len(scores)]:
        word = fitted(scores[end][0], _WIDEST_WORD, SMALL)
        width = text_width(word, SMALL)
        x = min(max(points[end][0] - share * width, free_from), WIDTH - width)
        if free_from <= x <= points[end][0] + 4:
            canvas.text(x + width / 2, y, word, SMALL, MUTED, "center")
            canvas.dots([points[end]], INK, _DOT / 2)
            free_from = x + width + 4
