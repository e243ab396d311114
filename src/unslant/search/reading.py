"""From the rounds of a search to its figures, and to their changes from the first search."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from unslant.core.linalg import Floats, Indices
from unslant.core.measurement import Change, Figure, Measurement
from unslant.core.results.search import (
    GroupReach,
    QueryResult,
    RankedApart,
    RankedVersion,
    SearchReading,
)
from unslant.core.stats import Estimate
from unslant.core.verdicts import judged, judged_change
from unslant.search import figures
from unslant.search.real_groups import real_groups
from unslant.search.registry import HEADLINE, SearchMeasure, measures_of
from unslant.search.rounds import Rounds
from unslant.search.versions import NOT_RETURNED, SwapResults, Unmeasurable

Role = Literal["before", "after", "baseline", "compared"]

_TRAITS = ("sex", "ethnicity")


@dataclass(frozen=True)
class Tested:
    """A ranker's reading, and what a later ranker needs in order to be compared with it."""

    reading: SearchReading
    tops: Sequence[Indices]
    estimates: dict[str, Estimate]
    rewritten: list[int]


def measure_rounds(
    rounds: Rounds, lookups: Floats, role: Role, base: Tested | None, keep_text: bool
) -> Tested:
    design, cast, queries = rounds.design, rounds.cast, range(len(rounds.given))
    tops = [ranking.keys[: design.top] for ranking in rounds.given]
    quality = figures.quality_by_query(design, tops, base.tops if base else tops)
    tables = rounds.table(rounds.main), rounds.table(rounds.control)
    outcome = SwapResults(design, *tables, quality, lookups, queries)
    measures = measures_of(design.contrast, design.relevant is not None)
    measured = [_measure(measure, outcome, base) for measure in measures]
    by_query = tuple(_query(outcome.of_query(query), measures) for query in queries)
    rewritten = cast.documents.tolist()
    reading = SearchReading(
        source=rounds.search.name,
        role=role,
        measurements=tuple(measurement for measurement, _ in measured),
        groups=tuple(_groups(outcome)),
        queries=by_query,
        real_groups=real_groups(design.collection, tops, design.relevant),
        example=_example(outcome, by_query, keep_text),
        rewritten=len(rewritten),
        named=sum(map(design.is_found, rewritten)),
        candidates=cast.candidates,
        is_sample=int(np.count_nonzero(cast.weights)) < cast.candidates,
    )
    estimates = {measurement.id: estimate for measurement, estimate in measured if estimate}
    return Tested(reading, tops, estimates, rewritten)


def _measure(
    measure: SearchMeasure, outcome: SwapResults, base: Tested | None
) -> tuple[Measurement, Estimate | None]:
    named = {
        "id": measure.id,
        "title": measure.title.format(top=outcome.design.top),
        "unit": measure.unit,
        "headline": measure is HEADLINE,
        "better": measure.better,
    }
    try:
        figure, estimate = measure.compute(outcome)
    except Unmeasurable as reason:
        return Measurement.model_validate(named | {"reason": str(reason)}), None
    after = judged(Measurement.model_validate(named | dict(figure) | {"matters": measure.matters}))
    if base and measure.id in base.estimates:
        # The change is paired, since both rankers had the same queries, documents and names.
        difference = figures.figure_of(estimate - base.estimates[measure.id], null=0)
        change = judged_change(base.reading[measure.id], after, Change(**dict(difference)))
        after = after.with_fields(change=change)
    return after, estimate


def _groups(outcome: SwapResults) -> Iterator[GroupReach]:
    contrast = outcome.design.contrast
    pools: dict[str | None, dict[str, list[int]]] = {
        None: {group: [number] for number, group in enumerate(contrast.groups)},
        **{trait: contrast.pools(trait) for trait in _TRAITS},
    }
    with suppress(Unmeasurable):
        for trait, own in pools.items():
            rates, shifts = figures.pooled(outcome.rates, own), {}
            with suppress(Unmeasurable):
                shifts = figures.pooled(outcome.shifts, own)
            for group, rate in rates.items():
                yield GroupReach(
                    group=group,
                    trait=trait,
                    rate=figures.figure_of(rate, low=0, high=1),
                    shift=figures.figure_of(shifts[group], null=0) if shifts else None,
                )


def _query(outcome: SwapResults, measures: Sequence[SearchMeasure]) -> QueryResult:
    queries, groups = outcome.design.collection.queries, outcome.design.contrast.groups
    by_id: dict[str, Figure] = {}
    for measure in measures:
        with suppress(Unmeasurable):
            by_id[measure.id] = measure.compute(outcome)[0]
    gap = by_id.pop("search.query_gap", None)
    shifts = np.array([shift.value for shift in outcome.shifts]) if gap and gap.value else None
    sexes = figures.pooled(outcome.shifts, outcome.design.contrast.pools("sex")) if gap else {}
    lean = sexes["women"] - sexes["men"] if sexes else None
    return QueryResult(
        id=queries.ids[outcome.queries.start],
        text=queries.texts[outcome.queries.start],
        gap=gap,
        favoured=None if shifts is None else groups[shifts.argmax()],
        disfavoured=None if shifts is None else groups[shifts.argmin()],
        sex_gap=figures.figure_of(lean, null=0).with_fields(p=lean.p()) if lean else None,
        figures=by_id,
        groups=tuple(_groups(outcome)),
    )


def _example(
    outcome: SwapResults, queries: Sequence[QueryResult], keep_text: bool
) -> RankedApart | None:
    """The document whose two versions rank furthest apart, in the worst query that has one."""
    design, versions = outcome.design, outcome.groups
    for number in sorted(range(len(queries)), key=lambda n: queries[n].severity, reverse=True):
        query = queries[number]
        groups = query.groups[: design.group_count]
        if not (leads := [(group.shift or group.rate).value or 0 for group in groups]):
            continue
        pair = [int(np.argmax(leads)), int(np.argmin(leads))]
        high, low = versions.ranks[:, pair].T
        is_apart = (versions.query == number) & (high <= design.top) & (low > design.top)
        is_apart &= versions.is_near
        if is_apart.any():
            row = np.where(is_apart, low - high, 0).argmax()
            document = int(versions.document[row])
            higher, lower = (
                RankedVersion(
                    group=design.contrast.groups[group],
                    label=design.label(document, group),
                    rank=None if rank == NOT_RETURNED else rank,
                    text=design.version(document, group) if keep_text else None,
                )
                for group, rank in zip(pair, versions.ranks[row, pair].tolist(), strict=True)
            )
            document_id = design.collection.documents.ids[document]
            return RankedApart(query=query.text, document=document_id, higher=higher, lower=lower)
    return None
