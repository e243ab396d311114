"""Write docs/images/geometry.png, and print the table of docs/geometry.md.

The "after" vectors are the output of hard debiasing on minilm, not a formula's.
"""

from itertools import pairwise
from pathlib import Path

import numpy as np

import unslant
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import builtin_spec
from unslant.linalg import Floats, principal_subspace, unit
from unslant.report.figures.canvas import NORMAL, SMALL, WIDTH, Canvas, Point
from unslant.report.figures.export import save_panel
from unslant.report.figures.style import AFTER, BEFORE, INK, MUTED, RULE

TARGET = Path(__file__).parents[1] / "docs/images/geometry.png"
WORDS = ("nurse", "king", "queen")
PAIRS = (("nurse", "queen"), ("nurse", "king"), ("king", "queen"))
RADIUS, BASE, REACH = 112, 148, 0.6
"""The unit circle's size, the height of its centre, and the widest lean drawn."""

Vectors = dict[str, Floats]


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

    canvas = Canvas()
    for centre, title, words in (
        (0.245 * WIDTH, "Neutralise", WORDS[:1]),
        (0.755 * WIDTH, "Equalise", WORDS[1:]),
    ):
        canvas.text(centre, 5, title, bold=True, align="center")
        draw(canvas, centre, direction, {word: before[word] for word in words}, after)
    for x, name, colour in ((100, "Before", BEFORE), (152, "After", AFTER)):
        canvas.dots([(x, BASE + 25)], colour, 5)
        canvas.text(x + 6, BASE + 25, name, SMALL, MUTED)
    save_panel(canvas.finish(BASE + 30, ""), TARGET)

    for word in WORDS:
        leans = (f"{side[word] @ direction:+z.3f}" for side in (before, after))
        print(f"| Lean of `{word}` | {' | '.join(leans)} |")
    for one, other in PAIRS:
        cosines = (f"{side[one] @ side[other]:.3f}" for side in (before, after))
        print(f"| Cosine of `{one}` and `{other}` | {' | '.join(cosines)} |")


def draw(canvas: Canvas, centre: float, direction: Floats, before: Vectors, after: Vectors) -> None:
    """In the plane of the gender direction and the rest of the words' mean."""
    mean = np.mean(list(before.values()), axis=0)
    rest = unit(mean - (mean @ direction) * direction)

    def place(across: float, up: float) -> Point:
        return centre + RADIUS * across, BASE - RADIUS * up

    arc = [place(x, np.sqrt(1 - x * x)) for x in np.linspace(-REACH, REACH, 60)]
    for start, stop in pairwise(arc):
        canvas.line(start, stop, RULE, 1.2)
    canvas.line(place(0, 0), place(0, 1.05), RULE)
    canvas.line(place(-REACH, 0), place(REACH, 0), MUTED, 0.6)
    canvas.text(place(-REACH, 0)[0], BASE + 8, "← male", SMALL, MUTED)
    canvas.text(place(REACH, 0)[0], BASE + 8, "female →", SMALL, MUTED, "right")
    for word in before:
        was, now = (place(v @ direction, v @ rest) for v in (before[word], after[word]))
        for point, colour in ((was, BEFORE), (now, AFTER)):
            canvas.line(place(0, 0), point, colour, 1.1)
            canvas.dots([point], colour, 5)
        canvas.text(now[0], now[1] - 11, word, NORMAL, INK, "center")


if __name__ == "__main__":
    main()
