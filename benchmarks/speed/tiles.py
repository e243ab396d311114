"""A large file from a small real one: its rows, then copies of them with noise under new tokens.

python tiles.py VECTORS OUTPUT ROWS
"""

import sys

import numpy as np

import unslant

NOISE = 0.01


class Tiled(unslant.Embedding):
    def __init__(self, real: unslant.Embedding, rows: int) -> None:
        words, count = real.tokens, len(real)
        # Most of Google News is capitalised phrases, which cost more to index than plain words.
        phrases = (
            f"{words[row % count].title()}_{words[row // count].title()}"
            for row in range(count, rows)
        )
        super().__init__([*words[:rows], *phrases], real.dimensions, "tiled")
        self._real = real.span(0, count)
        pool = np.random.default_rng(0).normal(scale=NOISE, size=(10_007, real.dimensions))
        self._noise = pool.astype(np.float32)

    def rows(self, indices):
        wanted = np.asarray(indices)
        noise = self._noise[wanted % len(self._noise)]
        noise[wanted < len(self._real)] = 0
        return self._real[wanted % len(self._real)] + noise


if __name__ == "__main__":
    vectors, output, rows = sys.argv[1:]
    unslant.convert(Tiled(unslant.load(vectors), int(rows)), output)
