"""Speer's figures: every name's sentiment as a swarm, and each group's mean as a bar."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from unslant.report.figures.style import AFTER, BEFORE, INK
from unslant.results.measurement import Measurement

_SIDES = (("Before", BEFORE), ("After", AFTER))
_SENTIMENT = "Sentiment (log-odds)"
_DOTS_TALL = 45
_DOT_WIDTH = 0.07


def swarm_figure(sides: Sequence[Measurement]) -> Figure:
    figure = Figure(figsize=(4.5 * len(sides), 3.4))
    panels = figure.subplots(1, len(sides), sharey=True, squeeze=False)[0]
    height = float(np.ptp([word.value for found in sides for word in found.words])) / _DOTS_TALL
    for axes, found, (title, colour) in zip(panels, sides, _SIDES, strict=False):
        axes.axhline(0, color=BEFORE, linewidth=0.6)
        for position, group in enumerate(found.groups):
            values = sorted(word.value for word in found.words if word.group == group.group)
            axes.scatter(position + _offsets(values, height), values, s=14, color=colour, lw=0)
            axes.hlines(group.mean, position - 0.35, position + 0.35, color=INK, linewidth=1.2)
        axes.set_xticks(range(len(found.groups)), [f"{g.group}\n({g.words})" for g in found.groups])
        axes.set_title(title if len(sides) > 1 else "")
    panels[0].set_ylabel(_SENTIMENT)
    return figure


def means_figure(sides: Sequence[Measurement]) -> Figure:
    figure = Figure(figsize=(6, 2.8))
    axes = figure.subplots()
    width = 0.7 / len(sides)
    for number, (found, (title, colour)) in enumerate(zip(sides, _SIDES, strict=False)):
        axes.bar(
            np.arange(len(found.groups)) + (number - (len(sides) - 1) / 2) * width,
            [group.mean for group in found.groups],
            width,
            yerr=[(group.interval[1] - group.interval[0]) / 2 for group in found.groups],
            color=colour,
            ecolor=INK,
            capsize=3,
            label=title,
        )
    axes.axhline(0, color=BEFORE, linewidth=0.6)
    axes.set_xticks(range(len(sides[0].groups)), [group.group for group in sides[0].groups])
    axes.set_ylabel(_SENTIMENT)
    if len(sides) > 1:
        figure.legend(loc="outside right upper")
    return figure


def _offsets(values: list[float], height: float) -> np.ndarray:
    """For sorted values, the nearest place to the centre line where each dot covers no other."""
    slots: list[int] = []
    for index, value in enumerate(values):
        taken = {slots[i] for i in range(index) if value - values[i] < height}
        slots.append(next(s for n in range(len(values) + 1) for s in (n, -n) if s not in taken))
    widest = max(1, *map(abs, slots))
    return np.asarray(np.multiply(slots, min(_DOT_WIDTH, 0.42 / widest)))
