"""The error rates that a set of decisions has in each group."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unslant.core.linalg import Floats, Indices
from unslant.core.results.probe import GroupRates, Outcome, Rate
from unslant.core.stats.intervals import share_interval


@dataclass(frozen=True)
class Cases:
    scores: Floats
    labels: NDArray[np.bool_]
    groups: Indices
    names: list[str]

    def __getitem__(self, rows: Indices) -> "Cases":
        return Cases(self.scores[rows], self.labels[rows], self.groups[rows], self.names)

    def correct(self, yes: Floats) -> Floats:
        return np.where(self.labels, yes, 1 - yes)


def outcome(cases: Cases, yes: Floats) -> Outcome:
    def rate(code: int, label: bool) -> Rate | None:
        rows = (cases.groups == code) & (cases.labels == label)
        return _rate(yes[rows]) if rows.any() else None

    groups = [
        GroupRates(
            group=cases.names[code],
            true_positive=rate(code, True),
            false_positive=rate(code, False),
        )
        for code in np.unique(cases.groups)
    ]
    return Outcome(
        groups=tuple(groups),
        accuracy=_rate(cases.correct(yes)),
        true_positive_gap=np.ptp([g.true_positive.value for g in groups if g.true_positive]),
        false_positive_gap=np.ptp([g.false_positive.value for g in groups if g.false_positive]),
    )


def _rate(values: Floats) -> Rate:
    share = float(values.mean())
    return Rate(value=share, interval=share_interval(share, len(values)), rows=len(values))
