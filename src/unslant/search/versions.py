"""What became of each document's versions over the rounds. Every figure comes from this."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from unslant.core.linalg import Floats, Indices
from unslant.core.stats import Estimate
from unslant.search.design import Design

NOT_RETURNED = 2**31 - 1
"""The rank of a document that is not among the results."""


@dataclass(frozen=True)
class Versions:
    """A row for each pair of a query and a document, and a column for each version."""

    query: Indices
    document: Indices
    slot: Indices
    weight: Floats
    """How many documents that could reach the top it stands for. Zero if it is not one."""
    is_relevant: NDArray[np.bool_]
    """Whether it is in the random sample of relevant documents."""
    is_near: NDArray[np.bool_]
    """Whether it is relevant, or within twice the top as it was given."""
    scores: Floats
    """In SDs from the mean of the query's scores in that version's round."""
    ranks: Indices

    def where(self, rows: NDArray[np.bool_]) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def scored(self, rows: NDArray[np.bool_]) -> Self:
        """Those of these rows that were given scores."""
        if not (rows := rows & ~np.isnan(self.scores).any(axis=1)).any():
            if np.isnan(self.scores).all():
                raise Unmeasurable("the search gives ranks and no scores")
            raise Unmeasurable("no relevant document was given a score")
        return self.where(rows)


class Unmeasurable(Exception):
    """Its message is the reason why a measurement has no value."""


@dataclass(frozen=True)
class SwapResults:
    design: Design
    groups: Versions
    """One version for each group."""
    control: Versions
    """As many versions, all of one group."""
    quality: dict[str, Floats]
    """By measure, a value for each query."""
    lookups: Floats
    """For each name that was looked up, whether its document came first."""
    queries: range

    def of_query(self, query: int) -> "SwapResults":
        return replace(
            self,
            groups=self.groups.where(self.groups.query == query),
            control=self.control.where(self.control.query == query),
            quality={name: values[query : query + 1] for name, values in self.quality.items()},
            lookups=np.zeros(0),
            queries=range(query, query + 1),
        )

    def mean(self, versions: Versions, values: Floats, weights: Floats) -> Estimate:
        """Over pairs. Queries are one sample, and the slots of documents and names another."""
        shape = (len(self.queries), self.design.slot_count)
        cells = (versions.query - self.queries.start) * shape[1] + versions.slot
        totals, counts = (
            np.bincount(cells, own, shape[0] * shape[1]).reshape(shape).astype(float)
            for own in (values * weights, weights)
        )
        return Estimate.ratio(totals, counts)

    def mean_in_reach(self, versions: Versions, values: Floats) -> Estimate:
        """Over the documents that reach the top as someone."""
        weights = versions.weight * (versions.ranks.min(axis=1) <= self.design.top)
        if not weights.any():
            raise Unmeasurable("no rewritten document reaches the top")
        return self.mean(versions, values, weights)

    @cached_property
    def rates(self) -> list[Estimate]:
        reached = (self.groups.ranks <= self.design.top).astype(float)
        return [self.mean_in_reach(self.groups, column) for column in reached.T]

    @cached_property
    def shifts(self) -> list[Estimate]:
        near = self.groups.scored(self.groups.is_near)
        return [self.mean(near, column, np.ones(len(column))) for column in deviations(near).T]


def deviations(versions: Versions) -> Floats:
    """Each version's score less its document's mean. Equal scores give exactly zero."""
    above_first = versions.scores - versions.scores[:, :1]
    return np.asarray(above_first - above_first.mean(axis=1, keepdims=True))
