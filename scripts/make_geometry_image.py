"""Write docs/images/geometry.png.

The "after" vectors are the output of hard debiasing on minilm, not a formula's.
"""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import unslant
from unslant.core.linalg import Floats, principal_subspace, unit
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import builtin_spec
from unslant.report.figures.chart import AFTER, BEFORE, MUTED, NORMAL, RULE, styled

TARGET = Path(__file__).parents[1] / "docs/images/geometry.png"
WORDS = ("nurse", "king", "queen")
REACH = 0.6
"""The widest lean drawn."""

Vectors = dict[str, Floats]


@styled()
def main() -> None:
    original = unslant.load("minilm")
    vocabulary = original.vocabulary("en")
    pairs = Binding(builtin_spec("gender"), vocabulary).tuples("pairs", "fit")
    (direction,), _ = principal_subspace(original.directions(pairs.rows))
    rows = [vocabulary.find(word) for word in WORDS]
    before, after = (
        dict(zip(WORDS, embedding.directions(rows), strict=True))
        for embedding in (original, unslant.debias(original, method="hard").embedding)
    )

    figure = Figure(figsize=(4.2, 2.7), layout="constrained")
    steps = {"Neutralise": WORDS[:1], "Equalise": WORDS[1:]}
    for axes, (title, words) in zip(figure.subplots(1, 2), steps.items(), strict=True):
        axes.set_title(title, size=NORMAL, weight="bold")
        draw(axes, direction, {word: before[word] for word in words}, after)
    figure.legend(handles=axes.lines[-2:], loc="outside lower center", ncols=2)
    figure.savefig(TARGET, dpi=300)


def draw(axes: Axes, direction: Floats, before: Vectors, after: Vectors) -> None:
    """In the plane of the gender direction and the rest of the words' mean."""
    mean = np.mean(list(before.values()), axis=0)
    rest = unit(mean - (mean @ direction) * direction)
    across = np.linspace(-REACH, REACH, 60)
    axes.plot(across, np.sqrt(1 - across**2), [0, 0], [0, 1.05], color=RULE, linewidth=1.2)
    axes.plot([-REACH, REACH], [0, 0], color=MUTED)
    axes.text(-REACH, -0.1, "← male", color=MUTED)
    axes.text(REACH, -0.1, "female →", color=MUTED, ha="right")
    for word in before:
        for side, colour, label in ((before, BEFORE, "Before"), (after, AFTER, "After")):
            x, y = side[word] @ direction, side[word] @ rest
            axes.plot([0, x], [0, y], "o-", color=colour, lw=1.1, markevery=[1], label=label)
        axes.text(x, y + 0.08, word, size=NORMAL, ha="center")
    axes.set(aspect="equal", ylim=(-0.12, 1.18))
    axes.set_axis_off()


if __name__ == "__main__":
    main()
