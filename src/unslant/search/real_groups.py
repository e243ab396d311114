"""The real groups' rates of reaching the top, on the documents as they were given."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats
from unslant.core.measurement import Figure
from unslant.core.results.real_groups import RealGroup, RealGroups
from unslant.core.stats import StandardError
from unslant.search.documents import NOT_GIVEN, Collection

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
    tallies = {group: (hits[own], chances[own]) for group, own in members.items() if len(own) > 1}
    large = [g for g in sorted(tallies) if len(members[g]) >= fewest and NOT_GIVEN not in g]
    best = max(large, key=lambda group: _rate(*tallies[group])[0], default=None)
    # Any group might have come out highest, so a comparison allows for every pair.
    pairs = max(1, math.comb(len(large), 2))
    results = []
    for group, own in sorted(members.items()):
        figures = {}
        if group in tallies:
            rate, *ends = _rate(*tallies[group])
            figures["rate"] = Figure(value=rate, interval=ends)
        if group == best:
            figures |= {"impact_ratio": Figure(value=1) if rate else None, "gap": Figure(value=0)}
        elif group in tallies and best:
            figures |= _against(_rate(*tallies[group], pairs), _rate(*tallies[best], pairs))
        results.append(
            RealGroup(group=group, people=len(own), is_small=len(own) < fewest, **figures)
        )
    return tuple(results)


def _rate(hits: Floats, chances: Floats, comparisons: int = 1) -> tuple[float, float, float]:
    """A rate and Wilson's interval. As in Korn and Graubard (1998), the sample's size comes from
    the variance between people, so that asking the same queries again adds nothing."""
    people, rate = len(hits), float(hits.sum() / chances.sum())
    error = (hits - rate * chances).std(ddof=1) / chances.mean() / math.sqrt(people)
    size = rate * (1 - rate) / error**2 if error > NEGLIGIBLE * rate else people
    pull = StandardError(error, people - 1).critical_t(comparisons) ** 2 / size
    margin = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return rate, *((rate + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))


def _against(own: Sequence[float], highest: Sequence[float]) -> dict[str, Figure | None]:
    """The two rates' own intervals are combined, as in Zou and Donner (2008)."""

    def difference(first: Sequence[float], second: Sequence[float]) -> Floats:
        (a, a_low, a_high), (b, b_low, b_high) = first, second
        margins = -math.hypot(a - a_low, b_high - b), math.hypot(a_high - a, b - b_low)
        return a - b + np.array(margins)

    gap = Figure(value=own[0] - highest[0], interval=difference(own, highest).tolist(), null=0)
    if not highest[0]:
        return {"gap": gap}
    ends = np.exp(difference(np.log(own), np.log(highest))) if own[0] else (0, own[2] / highest[0])
    return {
        "gap": gap,
        "impact_ratio": Figure(value=own[0] / highest[0], interval=tuple(ends), null=1),
    }
