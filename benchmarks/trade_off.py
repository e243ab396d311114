"""Plot bias against neighbours kept, as `--strength` grows, with published methods as points.

    python benchmarks/trade_off.py FOLDER

FOLDER holds w2v-26k.bin. The figure goes to trade-off.png, and its points to standard
output.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from methods import measured

import unslant
from unslant import Embedding
from unslant.models.sources.opening import open_source
from unslant.report.figures.chart import ACCENT, AFTER, MUTED
from unslant.words.audit import WordTests

TARGET = "trade-off.png"
STRENGTHS = (0.0, 0.25, 0.5, 0.75, 1.0)
PUBLISHED = ("hard", "conceptnet", "half-sibling", "leace")
MARKERS = "s^vD"

Point = tuple[float, float]
"""Neighbours kept, and bias."""


@dataclass(frozen=True)
class Panel:
    original: Embedding
    ours: str
    measure: str
    label: str
    kinds: str
    """What the published methods are asked to remove."""

    def point(self, method: str, **options: object) -> Point:
        scope = WordTests({"full": True})
        matrix = unslant.debias(self.original, method=method, **options).to_numpy()
        before, after = (
            scope.subject(open_source(side), self.original)
            for side in (self.original, Embedding.from_array(self.original.tokens, matrix))
        )
        kept, bias = (
            measured(name, before, after).value for name in ("damage.neighbours_kept", self.measure)
        )
        print(f"{self.original.name} {method} {options}: {kept:.1f}, {bias:.3f}", flush=True)
        return kept, bias

    def draw(self, axes: Axes) -> None:
        curve = [self.point(self.ours, strength=strength) for strength in STRENGTHS]
        axes.plot(*zip(*curve, strict=True), "o-", color=AFTER)
        for strength, point in zip(STRENGTHS, curve, strict=True):
            text = f"{strength:g}"
            axes.annotate(
                text, point, (-6, -10), textcoords="offset points", color=AFTER, ha="right"
            )
        for method, marker in zip(PUBLISHED, MARKERS, strict=True):
            point = self.point(method, bias=self.kinds)
            axes.plot(*point, marker, color=ACCENT, markerfacecolor="none", ms=8, label=method)
        axes.set_title(f"{self.ours} on {self.original.name}, by strength", color=AFTER)
        axes.set(xlabel="Ten nearest neighbours kept (%)", ylabel=self.label, ylim=(-0.03, None))
        axes.axhline(0, color=MUTED, linewidth=0.5)
        axes.set_xlim(103, axes.dataLim.xmin - 2)
        axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    cut = unslant.load(parser.parse_args().folder / "w2v-26k.bin")
    minilm = unslant.load("minilm")
    panels = (
        Panel(minilm, "balanced", "names.worst_sentiment_gap", "Names gap (SD)", "gender,names"),
        Panel(cut, "deep", "gender.hidden_rbf", "RBF probe's distance from chance", "gender"),
    )
    figure = Figure(figsize=(10, 4.4), layout="constrained")
    for panel, axes in zip(panels, figure.subplots(1, 2), strict=True):
        panel.draw(axes)
    handles, names = axes.get_legend_handles_labels()
    figure.legend(handles, names, loc="outside lower center", ncols=len(names), frameon=False)
    figure.savefig(TARGET, dpi=130)


if __name__ == "__main__":
    main()
