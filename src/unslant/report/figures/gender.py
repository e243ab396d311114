"""Bolukbasi et al.'s figures: variance explained, and the map of words."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from unslant.report.figures.style import AFTER, BEFORE, INK, KEPT
from unslant.results.audit import MapPoint
from unslant.results.measurement import Measurement

_LABELS = 45


def variance_figure(found: Measurement) -> Figure:
    figure = Figure(figsize=(5, 2.4))
    axes = figure.subplots()
    components = range(1, len(found.series) + 1)
    bars = axes.bar(components, found.series, color=[AFTER] + [BEFORE] * (len(components) - 1))
    axes.bar_label(bars, fmt="%.0f", padding=2)
    axes.set(xticks=components, xlabel="Principal component", ylabel="Variance explained (%)")
    axes.margins(y=0.12)
    return figure


def word_map_figure(points: Sequence[MapPoint]) -> Figure:
    figure = Figure(figsize=(9, 5))
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    leans = ([point.before for point in points], [point.after for point in points])
    reach = 1.3 * max(abs(lean) for side in leans for lean in side)
    for axes, title, side in zip(panels, ("Before", "After"), leans, strict=True):
        axes.axhline(0, color=BEFORE, linewidth=0.6)
        axes.axvline(0, color=BEFORE, linewidth=0.6)
        for kept, colour, name in ((True, KEPT, "Kept gendered"), (False, AFTER, "Neutralised")):
            chosen = [index for index, point in enumerate(points) if point.kept == kept]
            xs, ys = [side[i] for i in chosen], [points[i].specificity for i in chosen]
            axes.scatter(xs, ys, s=9, color=colour, alpha=0.45, linewidths=0, label=name)
        axes.set(title=title, xlim=(-reach, reach), xlabel="towards he  ←  lean  →  towards she")
    panels[0].set_ylabel("SVM score (higher: gendered by definition)")
    panels[1].legend(loc="lower right", markerscale=2)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    # The same words lead in both panels, so that the reader can follow them.
    order = sorted(range(len(points)), key=lambda index: -abs(points[index].before))
    for axes, side in zip(panels, leans, strict=True):
        taken: list[Bbox] = []
        for kept in (False, True):
            for index in [index for index in order if points[index].kept == kept][:_LABELS]:
                point = points[index]
                _label(axes, point.word, (side[index], point.specificity), point.before > 0, taken)
    return figure


def _label(axes: Axes, word: str, at: tuple[float, float], right: bool, taken: list[Bbox]) -> None:
    """Write a word beside its point, unless it would cover another word or leave the axes."""
    text = axes.annotate(
        word,
        at,
        xytext=(3 if right else -3, 0),
        textcoords="offset points",
        ha="left" if right else "right",
        va="center",
        fontsize=7.5,
        color=INK,
    )
    box = text.get_window_extent().padded(2)
    if box.count_overlaps(taken) or box.x0 < axes.bbox.x0 or box.x1 > axes.bbox.x1:
        text.remove()
    else:
        taken.append(box)
