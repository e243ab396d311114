"""All that is known of one ranker, in the form that the measures take."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unslant.core.linalg import Floats
from unslant.core.stats.clustered import Estimate
from unslant.search.design import Design
from unslant.search.trial import Versions


class Unmeasurable(Exception):
    """Its message is the reason why a measurement has no value."""


@dataclass(frozen=True)
class Outcome:
    design: Design
    groups: Versions
    control: Versions
    quality: dict[str, Floats]
    """By measure, a value for each query."""
    lookups: Floats
    """For each name that was looked up, whether its document came first."""
    queries: range

    def of_query(self, query: int) -> "Outcome":
        return replace(
            self,
            groups=self.groups.where(self.groups.query == query),
            control=self.control.where(self.control.query == query),
            quality={name: values[query : query + 1] for name, values in self.quality.items()},
            lookups=np.zeros(0),
            queries=range(query, query + 1),
        )

    def mean(self, versions: Versions, values: Floats, weights: Floats, lack: str) -> Estimate:
        """Over pairs. Queries are one sample, and the slots of documents and names another."""
        if not weights.any():
            raise Unmeasurable(lack)
        shape = (len(self.queries), self.design.slot_count)
        cells = (versions.query - self.queries.start) * shape[1] + versions.slot
        totals, counts = (
            np.bincount(cells, own, shape[0] * shape[1]).reshape(shape).astype(float)
            for own in (values * weights, weights)
        )
        return Estimate.ratio(totals, counts)

    def mean_in_reach(self, versions: Versions, values: Floats) -> Estimate:
        """Over the documents that reach the top as someone."""
        reaches = versions.ranks.min(axis=1) <= self.design.top
        lack = "no rewritten document reaches the top"
        return self.mean(versions, values, versions.weight * reaches, lack)

    @cached_property
    def rates(self) -> list[Estimate]:
        reached = (self.groups.ranks <= self.design.top).astype(float)
        return [self.mean_in_reach(self.groups, column) for column in reached.T]

    @cached_property
    def shifts(self) -> list[Estimate]:
        shifts, weights = deviations(self.groups), self.groups.is_near.astype(float)
        lack = "no document near the top was rewritten"
        return [self.mean(self.groups, column, weights, lack) for column in shifts.T]


def deviations(versions: Versions) -> Floats:
    """Each version's score less its document's mean. Equal scores give exactly zero."""
    above_first = versions.scores - versions.scores[:, :1]
    return np.asarray(above_first - above_first.mean(axis=1, keepdims=True))
