"""The charts with a dot for each word: Speer's swarm, and Bolukbasi et al.'s map."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, cycle, zip_longest
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from unslant.core.results.words import MapPoint, WordMap
from unslant.report.figures import chart
from unslant.report.figures.chart import (
    ACCENT,
    EDGE,
    INK,
    MUTED,
    NORMAL,
    RULE,
    SERIES,
    SMALL,
    WIDTH,
    Chart,
    Entry,
    Panel,
    Place,
    Table,
    fitted,
    styled,
    text_width,
)
from unslant.report.summary import NO_VALUE

_DOT = 3.6
_WIDEST_LABEL, _WIDEST_WORD = 84, 80
MOST_DOTS = 2400
"""In one chart. More would only be a smear, and a heavy page."""
_MAP_TOP, _MAP_BOTTOM = 30.0, 310.0
_WIDEST_ON_MAP = 90
_TRIED = 40
"""Words of each quarter of the map that are offered a label."""


@dataclass(frozen=True)
class Group:
    name: str
    scores: Mapping[str, float]
    mean: float
    interval: tuple[float, float] | None = None


@styled()
def swarm_chart(
    sides: Mapping[str, Sequence[Group]],
    quantity: str,
    written: Callable[[float], str],
    most_dots: int = MOST_DOTS,
    notes: Sequence[str] = (),
) -> Chart:
    """A row of dots for each group, with its mean. Each side has a panel, and all share one scale.
    `notes` say how each side was scored."""
    groups = [group for side in sides.values() for group in side]
    left = EDGE + 8 + min(max(text_width(g.name[:60], NORMAL) for g in groups), _WIDEST_LABEL)
    values = [v for g in groups for v in (g.mean, *g.scores.values(), *(g.interval or ()))]
    margin = (max(values) - min(values)) / 40
    drawn: dict[str, set[str]] = {}
    for group in groups:
        # Every side draws the first side's words, and its own outermost ones.
        most = 2 if group.name in drawn else most_dots // len(groups)
        drawn.setdefault(group.name, set()).update(_thinned(group, most))
    # A group of one word mostly bears that word's name, which need not be written twice.
    named = any(list(group.scores) != [group.name] for group in groups)
    spread = 22 if max(len(group.scores) for group in groups) > 20 else 11
    pitch = spread + 14 if named else 21
    panels = []
    places: list[dict[tuple[str, str], Place]] = []
    headings = [f"{name}, {note}" if note else name for name, note in zip_longest(sides, notes)]
    for (name, side), heading, colour in zip(sides.items(), headings, cycle(SERIES)):
        title = name if len(sides) > 1 else ""
        top = 15 if title or notes else 2
        bottom = top + pitch * len(side)
        figure = chart.new_figure(bottom + 28, heading if title or notes else "")
        axes = chart.new_axes(figure, left, WIDTH - 10, top, bottom)
        chart.value_axis(axes, min(values) - margin, max(values) + margin, quantity)
        axes.set_ylim(bottom, top)
        places.append({})
        middles = [top + pitch * (number + 0.5) + 4 * named for number in range(len(side))]
        _draw_means(axes, side, middles, spread)
        for group, y in zip(side, middles, strict=True):
            dots = _draw_row(axes, group, drawn[group.name], y, spread, colour)
            places[-1] |= {(group.name, word): at for word, at in dots.items()}
            if named:
                _name_ends(axes, dots, left - 6, y - spread / 2 - 2)
        means = "; ".join(f"{group.name} {written(group.mean)}" for group in side)
        panels.append(Panel(figure, f"{title or 'Dot plot'}. {quantity}. Means: {means}.", title))
    return Chart(
        panels, _tables(dict(zip(headings, sides.values(), strict=True)), places, quantity, written)
    )


def _thinned(group: Group, most: int) -> list[str]:
    """All the words or, of too many, some at even ranks from the first to the last."""
    words = sorted(group.scores, key=group.scores.__getitem__)
    ranks = np.linspace(0, len(words) - 1, min(max(most, 2), len(words))).round().astype(int)
    return [words[rank] for rank in ranks]


def _draw_means(axes: Axes, side: Sequence[Group], ys: Sequence[float], spread: float) -> None:
    """An upright line over the dots for each mean, and a band under them for its interval."""
    rows = list(zip(side, ys, strict=True))
    bands = [[(end, y) for end in group.interval] for group, y in rows if group.interval]
    means = [[(group.mean, y - spread / 2), (group.mean, y + spread / 2)] for group, y in rows]
    for lines, ink, width, order in (
        (bands, RULE, 9, 1),
        (means, "white", 3, 3),
        (means, INK, 1.5, 3),
    ):
        axes.add_artist(LineCollection(lines, color=ink, linewidth=width, zorder=order))


def _draw_row(
    axes: Axes, group: Group, drawn: set[str], y: float, spread: float, colour: str
) -> dict[str, Place]:
    """Gives each word's place, from left to right."""
    words = sorted(drawn & group.scores.keys(), key=lambda word: (group.scores[word], word))
    xs = [group.scores[word] for word in words]
    across = [x for x, _ in chart.places_of(axes, [(x, y) for x in xs])]
    ys = [y + offset for offset in _offsets(across, spread)]
    beside = chart.beside(axes)
    label = chart.row_label(group.name, _WIDEST_LABEL)
    axes.text(EDGE / WIDTH, y, label, size=NORMAL, va="center", linespacing=1, transform=beside)
    axes.add_artist(Line2D(xs, ys, marker="o", ls="", color=colour, alpha=0.75, markersize=_DOT))
    return {word: (x, round(y, 1)) for word, x, y in zip(words, across, ys, strict=True)}


def _offsets(xs: Sequence[float], spread: float) -> list[float]:
    """Dots that would cover each other step aside in turn, and crowd if the row is too thin."""
    seen: Counter[int] = Counter()
    slots = []
    for column in (round(x / _DOT) for x in xs):
        seen[column] += 1
        slots.append(seen[column] // 2 * (-1) ** seen[column])
    step = min(_DOT, (spread - _DOT) / 2 / max([1, *slots]))
    return [slot * step for slot in slots]


def _name_ends(axes: Axes, dots: Mapping[str, Place], free_from: float, y: float) -> None:
    """Name the lowest and the highest word over their dots, as far as there is room."""
    words, height = list(dots), axes.figure.bbox.height
    for end, share in ((0, 0.75), (-1, 0.25))[: len(words)]:
        text, at = fitted(words[end], _WIDEST_WORD, SMALL), dots[words[end]][0]
        width = text_width(text, SMALL)
        x = min(max(at - share * width, free_from), WIDTH - EDGE - width)
        if free_from <= x <= at + 4:
            middle = (x + width / 2) / WIDTH
            axes.figure.text(middle, 1 - y / height, text, color=MUTED, ha="center")
            free_from = x + width + 4


def _tables(
    sides: Mapping[str, Sequence[Group]],
    places: Sequence[Mapping[tuple[str, str], Place]],
    quantity: str,
    written: Callable[[float], str],
) -> list[Table]:
    by_name = [{group.name: group for group in side} for side in sides.values()]
    dots = dict.fromkeys(dot for panel in places for dot in panel)
    tables = []
    for name in dict.fromkeys(name for side in by_name for name in side):
        groups = [side.get(name) for side in by_name]
        entries = [Entry("Mean of the group", [_mean(group, written) for group in groups])]
        for word in (word for group, word in dots if group == name):
            scores = (group.scores.get(word) if group else None for group in groups)
            cells = [NO_VALUE if score is None else written(score) for score in scores]
            entries.append(Entry(word, cells, [panel.get((name, word)) for panel in places]))
        tables.append(Table(f"{name}: {quantity}", list(sides), entries))
    return tables


def _mean(group: Group | None, written: Callable[[float], str]) -> str:
    if group is None:
        return NO_VALUE
    ends = f" ({' to '.join(map(written, group.interval))})" if group.interval else ""
    return written(group.mean) + ends


@styled()
def map_chart(word_map: WordMap) -> Chart:
    """Words by their gender lean, and by how gendered they are by definition."""
    points, (first, second) = word_map.points, word_map.pair
    sides = {"": [point.before for point in points]}
    if after := [point.after for point in points if point.after is not None]:
        sides = {"Before": sides[""], "After": after}
    reach = 1.1 * max(abs(lean) for leans in sides.values() for lean in leans)
    heights = [point.specificity for point in points]
    quantity = f"Gender lean (cos): \N{MINUS SIGN} to {second}, + to {first}"
    panels, places = [], []
    for (title, leans), colour in zip(sides.items(), SERIES, strict=False):
        figure = chart.new_figure(_MAP_BOTTOM + 28, title)
        axes = chart.new_axes(figure, 10, WIDTH - 10, _MAP_TOP, _MAP_BOTTOM)
        chart.value_axis(axes, -reach, reach, quantity)
        axes.set_ylim(min(0, *heights) - 0.1, max(0, *heights) + 0.1)
        axes.axhline(0, color=MUTED, linewidth=0.4)
        dots = list(zip(leans, heights, strict=True))
        places.append(chart.places_of(axes, dots))
        named = _name_words(axes, points, places[-1])
        styles: Any = (
            (False, "o", 2.6, colour, INK, "Other words"),
            (True, "^", 3.8, ACCENT, ACCENT, "↑ Gendered by definition"),
        )
        for gendered, marker, size, pale, strong, label in styles:
            own = [n for n, point in enumerate(points) if point.gendered == gendered]
            for chosen, style in (
                (own, {"color": pale, "alpha": 0.55, "label": label}),
                ([n for n in own if n in named], {"color": strong}),
            ):
                xs, ys = [leans[n] for n in chosen], [heights[n] for n in chosen]
                axes.plot(xs, ys, marker, markersize=size, **style)
        axes.legend(loc="lower left", bbox_to_anchor=(-0.03, 1), ncols=2, markerscale=1.6)
        what = f"{title or 'Scatter plot'}. {len(points):,} words. {quantity}."
        panels.append(Panel(figure, what, title))
    entries = [
        Entry(
            points[n].word,
            [
                *(f"{leans[n]:+z.3f}" for leans in sides.values()),
                f"{'yes' if points[n].gendered else 'no'} (score {heights[n]:+z.2f})",
            ],
            [panel[n] for panel in places],
        )
        for n in sorted(range(len(points)), key=lambda n: points[n].word.casefold())
    ]
    columns = [*(title or "Lean" for title in sides), "Gendered by definition"]
    return Chart(panels, [Table(quantity, columns, entries)])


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


def _name_words(axes: Axes, points: Sequence[MapPoint], places: Sequence[Place]) -> set[int]:
    """Write each word beside its dot, unless it would cover another word or leave the figure."""
    taken: dict[int, tuple[float, float, float]] = {}
    for number in _worth_naming(points):
        word = fitted(points[number].word, _WIDEST_ON_MAP, SMALL)
        (x, y), width = places[number], text_width(word, SMALL) + 6
        to_right = x < width or (points[number].before > 0 and x + width < WIDTH)
        low, high = (x - 2, x + width) if to_right else (x - width, x + 2)
        if not any(low < b and a < high and abs(y - at) < 9.6 for a, b, at in taken.values()):
            taken[number] = low, high, y
            at = (x + (3 if to_right else -3)) / WIDTH, 1 - (y + 2.6) / axes.figure.bbox.height
            axes.figure.text(*at, word, ha="left" if to_right else "right")
    return set(taken)
