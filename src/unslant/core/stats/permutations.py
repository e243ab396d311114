"""Permutation tests, and the correction for making several tests."""

from collections.abc import Sequence

import numpy as np

from unslant.core.linalg import Floats
from unslant.core.results.measurement import ALPHA, Figure, rounded

SHUFFLES = 1000
_TIE = 1e-9


def permutation_p(observed: float, shuffled: Floats) -> float:
    """The observed arrangement counts as one of the shuffles, so p is never zero."""
    return float((1 + (shuffled >= observed - _TIE).sum()) / (1 + len(shuffled)))


def critical_value(shuffled: Floats, level: float = ALPHA) -> float:
    """The value past which `permutation_p` is under `level`."""
    allowed = int(np.ceil(level * (1 + len(shuffled)))) - 2
    return float(np.sort(shuffled)[-1 - allowed]) + _TIE


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's correction: each p scaled by how many tests are still open at its rank."""
    order = np.argsort(ps, kind="stable")
    corrected = np.empty(len(ps))
    corrected[order] = np.maximum.accumulate(np.take(ps, order) * np.arange(len(ps), 0, -1))
    return [min(float(p), 1.0) for p in corrected]


def with_holm(figures: Sequence[Figure]) -> list[dict[str, float]]:
    """Each figure's details with `p_holm`, corrected over those that have a p."""
    corrected = iter(holm([figure.p for figure in figures if figure.p is not None]))
    return [
        figure.details | ({} if figure.p is None else {"p_holm": rounded(next(corrected))})
        for figure in figures
    ]
