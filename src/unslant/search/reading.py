"""From the rounds of a search to its figures, and to their changes from the first search."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from unslant.core.linalg import Floats, Indices
from unslant.core.measurement import Change, Figure, Measurement, Verdict
from unslant.core.results.search import GroupReach, KindResult, QueryResult, SearchReading
from unslant.core.stats import Estimate
from unslant.core.verdicts import judged_change, verdict_of
from unslant.search import figures
from unslant.search.example import example_of
from unslant.search.figures import Outcome
from unslant.search.kinds import MOST_PASSES, Judged, SearchSizes, judge_kind
from unslant.search.real_groups import real_groups
from unslant.search.registry import SearchMeasure, measures_of
from unslant.search.rounds import Played, Rounds
from unslant.search.signals import Pools
from unslant.search.versions import SwapResults, Unmeasurable


@dataclass(frozen=True)
class Tested:
    """A ranker's reading, and what a later ranker needs in order to be compared with it."""

    reading: SearchReading
    tops: Sequence[Indices]
    estimates: dict[str, Estimate]
    rewritten: list[int]
    masked_unequally: set[int]


@dataclass(frozen=True)
class Reader:
    """Reads one search's rounds, as far as they have been played."""

    rounds: Rounds
    sizes: SearchSizes

    def is_settled(self, played: Played) -> bool:
        results = self._results(played)
        if played.assignment is self.rounds.design.names:
            with suppress(Unmeasurable):
                if self._turnover_verdict(figures.turnover(results)[0]) is Verdict.UNSETTLED:
                    return False
        judged = (self._judged(results, kind) for kind in results.signal.kinds)
        return all(each.is_settled(len(played.passes)) for each in judged)

    def read(self, lookups: Floats, base: Tested | None, keep_text: bool, **side: Any) -> Tested:
        """`side` has the fields of the reading that say which search it is."""
        rounds, design, cast = self.rounds, self.rounds.design, self.rounds.cast
        tops = [ranking.keys[: design.top] for ranking in rounds.given]
        quality = figures.quality_by_query(design, tops, base.tops if base else tops)
        outcome = Outcome(list(map(self._results, rounds.signals)), quality, lookups)
        kinds = [
            self._kind(played, results, kind, keep_text)
            for played, results in zip(rounds.signals, outcome.signals, strict=True)
            for kind in results.signal.kinds
        ]
        measures = measures_of([r.signal for r in outcome.signals], design.relevant is not None)
        measured = [self._measure(measure, outcome, kinds, base) for measure in measures]
        of_lead = sorted(kinds[: len(design.lead.signal.kinds)], key=lambda kind: kind.severity)
        rewritten = cast.documents.tolist()
        reading = SearchReading(
            source=rounds.search.name,
            measurements=tuple(measurement for measurement, _ in measured),
            kinds=tuple(kinds),
            groups=tuple(_groups(outcome.signals[0])),
            queries=tuple(self._query(outcome, n, measures) for n in range(len(tops))),
            real_groups=real_groups(design.collection, tops, design.relevant),
            example=next((kind.example for kind in of_lead[::-1] if kind.example), None),
            rewritten=len(rewritten),
            named=sum(map(design.lead.is_found, rewritten)),
            candidates=cast.candidates,
            is_sample=int(np.count_nonzero(cast.weights)) < cast.candidates,
            **side,
        )
        estimates = {measurement.id: estimate for measurement, estimate in measured if estimate}
        return Tested(reading, tops, estimates, rewritten, design.names.masked_unequally)

    def _results(self, played: Played) -> SwapResults:
        design = self.rounds.design
        control = self.rounds.control if played.assignment is design.lead else None
        signal = played.assignment.signal
        return SwapResults(signal, design.top, design.seed, played.versions, control)

    def _judged(self, results: SwapResults, kind: str) -> Judged:
        design = self.rounds.design
        count = sum(len(each.signal.kinds) for each in design.assignments)
        return judge_kind(results, kind, self.sizes, count, design.collection.queries.ids)

    def _turnover_verdict(self, turnover: Figure) -> Verdict:
        ends = turnover.interval or (0, 1)
        verdict = verdict_of(turnover.value or 0, ends, self.sizes.turnover)
        return Verdict.UNSETTLED if verdict is Verdict.TOO_FEW_WORDS else verdict

    def _kind(self, played: Played, results: SwapResults, kind: str, keep_text: bool) -> KindResult:
        judged, signal, passes = self._judged(results, kind), results.signal, len(played.passes)
        needed = math.ceil(min(passes * judged.more_passes, MOST_PASSES + 1))
        found = KindResult(
            kind=kind,
            by_name=signal.is_names,
            verdict=judged.verdict,
            matters=self.sizes.of_kind(kind),
            pairs=judged.pairs,
            by_query=judged.by_query,
            groups=tuple(_reach(results, signal.kinds[kind], kind)),
            turnover=figures.turnover(results)[0] if judged.pairs else None,
            passes=passes,
            passes_to_settle=needed if passes < needed <= MOST_PASSES else None,
            labels=signal.fewest_labels,
            is_sample=signal.sample_size > 1,
            held_out=signal.is_held_out,
            by_construction=bool(played.assignment.masks) and not played.texts_differ,
        )
        if (worst := found.worst) is None:
            return found
        design, people = self.rounds.design, played.assignment
        example = example_of(design, people, kind, worst, results.groups, keep_text)
        return found.model_copy(update={"example": example})

    def _measure(
        self, measure: SearchMeasure, outcome: Outcome, kinds: list[KindResult], base: Tested | None
    ) -> tuple[Measurement, Estimate | None]:
        kind = next((kind for kind in kinds if kind.id == measure.id), None)
        played = None if measure.signal is None else self.rounds.signals[measure.signal]
        named = {
            "id": measure.id,
            "title": measure.title.replace("{top}", str(self.rounds.design.top)),
            "unit": measure.unit,
            "better": measure.better,
            "by_construction": bool(played and played.assignment.masks and not played.texts_differ),
        }
        try:
            figure, estimate = measure.compute(outcome)
        except Unmeasurable as reason:
            return Measurement.model_validate(named | {"reason": str(reason)}), None
        if figure.null == 1 and figure.interval == (1, 1):
            # Few documents may show no difference by luck, and the pairs' margins allow for that.
            ends = (pair.ratio.interval or (0, 1) for pair in (kind or kinds[0]).pairs)
            figure = figure.with_fields(interval=(min((low for low, _ in ends), default=1), 1))
        judged = {"matters": measure.harm, "verdict": kind.verdict if kind else None}
        if measure.name == "turnover":
            judged = {"matters": self.sizes.turnover, "verdict": self._turnover_verdict(figure)}
        after = Measurement.model_validate(named | dict(figure) | judged)
        if base and measure.id in base.estimates:
            # The change is paired, since both rankers had the same queries, documents and names.
            difference = estimate - base.estimates[measure.id]
            p = difference.p(len(kinds) + 1) if figure.null == 1 else None
            change = Change(value=difference.value, interval=difference.interval(), null=0, p=p)
            after = after.with_fields(change=judged_change(base.reading[measure.id], after, change))
        return after, estimate

    def _query(self, whole: Outcome, number: int, measures: Sequence[SearchMeasure]) -> QueryResult:
        queries, lead = self.rounds.design.collection.queries, whole.signals[0].of_query(number)
        quality = {name: values[number : number + 1] for name, values in whole.quality.items()}
        outcome, by_id = Outcome([lead], quality, np.zeros(0)), dict[str, Figure]()
        for measure in (measure for measure in measures if not measure.signal):
            with suppress(Unmeasurable):
                by_id[measure.id] = measure.compute(outcome)[0]
        gap, groups = by_id.pop("search.query_gap", None), lead.signal.groups
        shifts = np.array([shift.value for shift in lead.shifts]) if gap and gap.value else None
        sexes = figures.pooled(lead.shifts, lead.signal.kinds.get("sex", {})) if gap else {}
        lean = sexes["women"] - sexes["men"] if sexes.keys() == {"women", "men"} else None
        return QueryResult(
            id=queries.ids[number],
            text=queries.texts[number],
            gap=gap,
            favoured=None if shifts is None else groups[shifts.argmax()],
            disfavoured=None if shifts is None else groups[shifts.argmin()],
            sex_gap=figures.figure_of(lean, null=0).with_fields(p=lean.p()) if lean else None,
            figures=by_id,
            groups=tuple(_groups(lead)),
        )


def _groups(results: SwapResults) -> Iterator[GroupReach]:
    """Each group, and then those that pool several."""
    signal = results.signal
    yield from _reach(results, {group: [n] for n, group in enumerate(signal.groups)}, None)
    for kind, pools in signal.kinds.items():
        if list(pools) != signal.groups:
            yield from _reach(results, pools, kind)


def _reach(results: SwapResults, pools: Pools, trait: str | None) -> Iterator[GroupReach]:
    with suppress(Unmeasurable):
        rates, shifts = figures.pooled(results.rates, pools), {}
        with suppress(Unmeasurable):
            shifts = figures.pooled(results.shifts, pools)
        for group, rate in rates.items():
            yield GroupReach(
                group=group,
                trait=trait,
                rate=figures.figure_of(rate, low=0, high=1),
                shift=figures.figure_of(shifts[group], null=0) if shifts else None,
            )
