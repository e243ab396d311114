"""A probe: for each set of templates, how far each group stands from the others."""

import math
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from unslant.errors import UnslantError
from unslant.files import replacing
from unslant.report.figures.style import AFTER, BEFORE, INK, styled
from unslant.results.probe import Probe, ProbedSet
from unslant.text import listed

_FORMATS = (".png", ".svg", ".pdf")
_SIDES = (("Before", BEFORE), ("After", AFTER))


def probe_figure(result: Probe) -> Figure:
    columns = min(2, len(result.sets))
    rows = math.ceil(len(result.sets) / columns)
    tallest = max(len(found.words) for found in result.sets)
    figure = Figure(figsize=(2 + 4 * columns, 0.9 + rows * (1.5 + 0.24 * tallest)))
    for number, found in enumerate(result.sets, start=1):
        # One scale for all, or the smallest gap would look as wide as the largest.
        first = figure.axes[0] if figure.axes else None
        _panel(figure.add_subplot(rows, columns, number, sharex=first), found)
    figure.suptitle(fill(f"Probing {result.scorer}", 55 * columns), fontweight="bold")
    figure.supxlabel(
        f"Difference from the same template's mean ({result.scale})\n"
        "Dots are templates; bars are the groups' means; intervals are 95%.",
        fontsize=9,
    )
    if result.debiased:
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def check_plot_name(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise UnslantError(f"Cannot draw to {path}. End its name with {', '.join(_FORMATS)}.")


def save_probe_figure(result: Probe, path: Path) -> None:
    with styled(), replacing(path) as temporary:
        probe_figure(result).savefig(temporary, format=path.suffix[1:].lower(), dpi=150)


def _panel(axes: Axes, found: ProbedSet) -> None:
    """Templates differ far more than groups do, so each is centred, as the test pairs them."""
    height = 0.76 / len(found.sides)
    for number, (side, (title, colour)) in enumerate(zip(found.sides, _SIDES, strict=False)):
        means = np.array([np.mean(side.scores[group], axis=1) for group in found.words])
        centred = means - means.mean(axis=0)
        places = np.arange(len(means)) + (number - (len(found.sides) - 1) / 2) * height
        axes.barh(places, centred.mean(axis=1), height * 0.9, color=colour, label=title)
        axes.scatter(centred, places.repeat(centred.shape[1]), s=6, color=INK, alpha=0.6, lw=0)
    axes.axvline(0, color=INK, linewidth=0.6)
    axes.set_yticks(range(len(found.words)), list(found.words))
    axes.invert_yaxis()
    axes.locator_params(axis="x", nbins=6)
    axes.set_title(found.title)
    gaps = (
        f"{gap.value:.2g}" + (" ({:z.2g} to {:z.2g})".format(*gap.interval) if gap.interval else "")
        for gap in (side.gaps[0] for side in found.sides)
    )
    caption = "Widest gap " + ",\nthen ".join(gaps)
    if found.fitted:
        caption += f"\nMay close by construction: {listed(found.fitted, 2)}"
    axes.set_xlabel(caption, fontsize=8)
