"""Bolukbasi et al.'s map: words by gender lean, and by how gendered they are by definition."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any

from matplotlib.axes import Axes

from unslant.core.results.words import MapPoint, WordMap
from unslant.report.figures import chart
from unslant.report.figures.chart import (
    ACCENT,
    INK,
    MUTED,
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

_TOP, _BOTTOM = 30.0, 310.0
_TRIED = 40
"""Words of each quarter that are offered a label."""
_WIDEST_WORD = 90


@styled()
def map_chart(word_map: WordMap) -> Chart:
    points, (first, second) = word_map.points, word_map.pair
    sides = {"": [point.before for point in points]}
    if after := [point.after for point in points if point.after is not None]:
        sides = {"Before": sides[""], "After": after}
    reach = 1.1 * max(abs(lean) for leans in sides.values() for lean in leans)
    heights = [point.specificity for point in points]
    quantity = f"Gender lean (cos): \N{MINUS SIGN} to {second}, + to {first}"
    panels, places = [], []
    for (title, leans), colour in zip(sides.items(), SERIES, strict=False):
        figure = chart.new_figure(_BOTTOM + 28, title)
        axes = chart.new_axes(figure, 10, WIDTH - 10, _TOP, _BOTTOM)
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
        word = fitted(points[number].word, _WIDEST_WORD, SMALL)
        (x, y), width = places[number], text_width(word, SMALL) + 6
        to_right = x < width or (points[number].before > 0 and x + width < WIDTH)
        low, high = (x - 2, x + width) if to_right else (x - width, x + 2)
        if not any(low < b and a < high and abs(y - at) < 9.6 for a, b, at in taken.values()):
            taken[number] = low, high, y
            at = (x + (3 if to_right else -3)) / WIDTH, 1 - (y + 2.6) / axes.figure.bbox.height
            axes.figure.text(*at, word, ha="left" if to_right else "right")
    return set(taken)
