"""Linear classifiers as directions."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from unslant.core.linalg import Floats, unit

_INVERSE_PENALTIES = (2.0, 0.02, 0.3, 20.0)
"""The usual classifier first, then smoother and rougher ones."""
_SUBSETS = 8
_SUBSET_INVERSE_PENALTY = 6.0


def sentiment_directions(rows: Floats, positive: np.ndarray, seed: int) -> Floats:
    """Unit weight vectors of the classifiers that someone might train on such words."""
    rows, random = rows.astype(np.float32), np.random.default_rng(seed)
    fits = [(penalty, np.arange(len(rows))) for penalty in _INVERSE_PENALTIES]
    sides = (np.flatnonzero(positive), np.flatnonzero(~positive))
    for _ in range(_SUBSETS):
        third = [random.permutation(side)[: len(side) // 3] for side in sides]
        fits.append((_SUBSET_INVERSE_PENALTY, np.concatenate(third)))
    models = (
        LogisticRegression(C=penalty, max_iter=1000).fit(rows[chosen], positive[chosen])
        for penalty, chosen in fits
    )
    return unit(np.array([model.coef_[0] for model in models]))
