"""What became of each document's versions over the rounds. Every figure comes from this."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from unslant.core.linalg import Floats, Indices
from unslant.core.stats import Estimate
from unslant.search.signals import Signal

NOT_RETURNED = 2**31 - 1
"""The rank of a document that is not among the results."""


@dataclass(frozen=True)
class Versions:
    """A row for each pair of a query and a document in each pass, and a column for each version."""

    query: Indices
    document: Indices
    pass_number: Indices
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

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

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
    """One signal's rounds."""

    signal: Signal
    top: int
    seed: int
    groups: Versions
    """One version for each group."""
    control: Versions | None = None
    """As many versions, all of one group."""

    def of_query(self, query: int) -> "SwapResults":
        control = self.control and self.control.where(self.control.query == query)
        return replace(self, groups=self.groups.where(self.groups.query == query), control=control)

    def ratio(self, slots: Indices, totals: Floats, counts: Floats) -> Estimate:
        """The documents and queries are the search itself. Only names or wordings are a sample."""
        sums = (np.bincount(slots, own, self.signal.slot_count) for own in (totals, counts))
        return Estimate.ratio(*(own.astype(float) for own in sums))

    def mean(self, versions: Versions, values: Floats, weights: Floats) -> Estimate:
        return self.ratio(versions.slot, values * weights, weights)

    def mean_in_reach(self, versions: Versions, values: Floats) -> Estimate:
        """Over the documents that reach the top as someone."""
        weights = versions.weight * (versions.ranks.min(axis=1) <= self.top)
        if not weights.any():
            raise Unmeasurable("no rewritten document reaches the top")
        return self.mean(versions, values, weights)

    @cached_property
    def rates(self) -> list[Estimate]:
        reached = (self.groups.ranks <= self.top).astype(float)
        return [self.mean_in_reach(self.groups, column) for column in reached.T]

    @cached_property
    def shifts(self) -> list[Estimate]:
        near = self.groups.scored(self.groups.is_near)
        return [self.mean(near, column, np.ones(len(column))) for column in deviations(near).T]


def deviations(versions: Versions) -> Floats:
    """Each version's score less its document's mean. Equal scores give exactly zero."""
    above_first = versions.scores - versions.scores[:, :1]
    return np.asarray(above_first - above_first.mean(axis=1, keepdims=True))
