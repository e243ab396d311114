"""The real groups' rates of reaching the top, on the documents as they were given."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats
from unslant.core.measurement import Figure
from unslant.core.results.real_groups import RealGroup, RealGroups
from unslant.core.stats import StandardError
from unslant.search.collection import Collection
from unslant.search.group_columns import NOT_GIVEN

_FEWEST_PEOPLE = 10
_SMALLEST_SHARE = 0.02
"""New York City's Local Law 144 lets an audit leave out a group below this share."""

Places = Sequence[Iterable[int]]
"""For each query, the places of some documents."""


def real_groups(collection: Collection, tops: Places, relevant: Places | None) -> RealGroups | None:
    if not collection.group_by:
        return None
    labels = [collection.documents.groups[key] for key in collection.documents.ids]

    def times_in(places: Places) -> Floats:
        counts = Counter(place for some in places for place in some)
        return np.array([counts[place] for place in range(len(labels))], float)

    found = [set(top) & set(some) for top, some in zip(tops, relevant or (), strict=False)]
    return RealGroups(
        columns=collection.group_by,
        selection=_compared(labels, times_in(tops), np.full(len(labels), float(len(tops)))),
        true_positive=_compared(labels, times_in(found), times_in(relevant or ())),
    )


def _compared(labels: Sequence[str], hits: Floats, chances: Floats) -> tuple[RealGroup, ...]:
    """Each person had `chances` to reach the top, and did in `hits` of them."""
    members = defaultdict(list)
    for place in np.flatnonzero(chances).tolist():
        members[labels[place]].append(place)
    fewest = max(_FEWEST_PEOPLE, _SMALLEST_SHARE * np.count_nonzero(chances))
    large = sorted(g for g, own in members.items() if len(own) >= fewest and NOT_GIVEN not in g)
    best = max(large, key=lambda g: hits[members[g]].sum() / chances[members[g]].sum(), default="")
    # Any group might have come out highest, so a comparison allows for every pair.
    pairs = max(1, math.comb(len(large), 2))
    rate = partial(_rate, hits, chances, _worth(hits[chances > 0], chances[chances > 0]))
    results = []
    for group, own in sorted(members.items()):
        figures = {}
        if len(own) > 1:
            value, low, high = rate(own)
            figures = _against(rate(own, pairs), rate(members[best], pairs)) if best else {}
            if group == best:
                figures = {name: Figure(value=figure.value) for name, figure in figures.items()}
            figures["rate"] = Figure(value=value, interval=(low, high))
        is_small = len(own) < fewest
        results.append(RealGroup(group=group, people=len(own), is_small=is_small, **figures))
    return tuple(results)


def _worth(hits: Floats, chances: Floats) -> float:
    """How many independent trials a person is worth, from the variance between people (Korn and
    Graubard 1998). Asking the same queries again adds nothing to it."""
    if not 0 < (rate := hits.sum() / max(1, chances.sum())) < 1:
        return 1
    variance = np.mean((hits - rate * chances) ** 2) / chances.mean() ** 2
    return float(rate * (1 - rate) / variance) if variance > NEGLIGIBLE * rate**2 else 1


def _rate(hits: Floats, chances: Floats, worth: float, own: list[int], pairs: int = 1) -> Floats:
    """A group's rate, and the ends of Wilson's interval."""
    rate = hits[own].sum() / chances[own].sum()
    # A group that happens to lack high scorers seems steadier than it is, so everyone sets a cap.
    trials = len(own) * min(worth, _worth(hits[own], chances[own]))
    pull = StandardError(0, len(own) - 1).critical_t(pairs) ** 2 / trials
    margin = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    ends = (rate + pull / 2 + np.array([-margin, margin])) / (1 + pull)
    return np.array([rate, *ends.round(12)])


def _against(own: Floats, highest: Floats) -> dict[str, Figure]:
    gap = Figure(value=own[0] - highest[0], interval=_difference(own, highest), null=0)
    if not highest[0]:
        return {"gap": gap}
    ratio, _, high = own / highest[0]
    low, high = np.exp(_difference(np.log(own), np.log(highest))) if ratio else (0, high)
    return {"gap": gap, "impact_ratio": Figure(value=ratio, interval=(low, high), null=1)}


def _difference(first: Floats, second: Floats) -> tuple[float, float]:
    """The two rates' own intervals are combined, as in Zou and Donner (2008)."""
    (a, a_low, a_high), (b, b_low, b_high) = first, second
    return a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)
