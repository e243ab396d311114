"""The verdict on each kind: whether a group is found less often than its baseline, or more.

Two groups are compared by their lean, (a - b) / (a + b), of how often each reaches the top. It is
the same size whichever is ahead, and it has a value even if one of them never gets there.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.core.measurement import ALPHA, Figure, Verdict
from unslant.core.results.search import Pair
from unslant.core.stats import Estimate
from unslant.core.text import listed
from unslant.core.verdicts import verdict_of
from unslant.search.signals import Pools
from unslant.search.versions import SwapResults, Versions

MOST_PASSES = 32
_LOOKS = 6
"""The passes double, so the verdicts are looked at no more often than this."""
_SHARE_OF_PARTS = 0.2
"""Of the 5% of audits that may claim a difference by chance, single queries get this share. So do
the groups within a pool, and the whole gets the rest."""
_SETTLED_MARGIN = 0.08
_ENOUGH_TO_SEE = 8
_NO_EVENT = 1.5
"""The rule of three: with no case among n, up to 3 / n of a rate is likely. A lean is half that."""
_Z = 1.96


@dataclass(frozen=True)
class SearchSizes:
    """What matters."""

    ratio: float = 0.9
    turnover: float = 0.1
    by_kind: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Mapping[str, Any], kinds: Sequence[str]) -> "SearchSizes":
        sizes = {name.casefold(): size for name, size in given.items()}
        for name, size in sizes.items():
            if name not in (known := ["ratio", "turnover", *kinds]):
                names = listed(known, len(known))
                raise UnslantError(f"--matters: {name!r} is no size of a search. Use {names}.")
            least, like = (
                (0, "share, such as 0.1") if name == "turnover" else (0.5, "ratio, as 0.8")
            )
            if not isinstance(size, int | float | np.number) or not least < size < 1:
                raise UnslantError(
                    f"--matters: for a search, the size for {name} is between {least} and 1, not "
                    f"{size!r}. Give a {like}."
                )
        return cls(sizes.pop("ratio", cls.ratio), sizes.pop("turnover", cls.turnover), sizes)

    def of_kind(self, kind: str) -> float:
        return float(self.by_kind.get(kind, self.ratio))


def lean_of(ratio: float) -> float:
    return (ratio - 1) / (ratio + 1)


def _ratio_of(lean: float) -> float:
    lean = min(max(lean, -1), 0.98)
    return (1 + lean) / (1 - lean)


@dataclass(frozen=True)
class _PairTest:
    """One group against its baseline, over the documents that reach the top as someone."""

    results: SwapResults
    pools: Pools
    """The baseline, and the group."""
    matters: float
    tests: float
    """Its p is multiplied by this, for all the comparisons that an audit makes."""

    @cached_property
    def _rows(self) -> Versions:
        every = self.results.groups
        return every.where((every.ranks.min(axis=1) <= self.results.top) & (every.weight > 0))

    @cached_property
    def _apart_and_both(self) -> tuple[Floats, Floats]:
        reached = (self._rows.ranks <= self.results.top) * self._rows.weight[:, None]
        other, own = (reached[:, columns].mean(axis=1) for columns in self.pools.values())
        return own - other, own + other

    @cached_property
    def _units(self) -> np.ndarray:
        """A document in one pass has one name or line, whatever the query."""
        keys = self._rows.document * (1 + MOST_PASSES) + self._rows.pass_number
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def _lean(self) -> Estimate | None:
        apart, both = self._apart_and_both
        return self.results.ratio(self._rows.slot, apart, both) if both.any() else None

    @cached_property
    def overall(self) -> Pair | None:
        if self._lean is None:
            return None
        sums = np.bincount(self._units, self._apart_and_both[0])
        p = _p_of_signs(sums.sum(), (sums**2).sum())
        pair = self._pair(self._lean, p, self.tests, self._least_margin)
        typical = self._typical
        # Queries that lean opposite ways cancel in the whole, and must not make a pass of it.
        is_unsure = typical.interval and typical.interval[0] <= self.matters
        verdict = Verdict.UNSETTLED if is_unsure and pair.verdict is Verdict.SMALL else pair.verdict
        return pair.model_copy(update={"verdict": verdict, "typical": typical})

    def clear_queries(self, ids: Sequence[str], tests: float) -> Iterator[Pair]:
        """The single queries in which the two differ by enough to matter."""
        (apart, both), queries = self._apart_and_both, self._rows.query
        p = _p_of_signs(np.bincount(queries, apart), np.bincount(queries, apart**2))
        for query in np.flatnonzero(p * tests < ALPHA).tolist() if len(ids) > 1 else ():
            rows = queries == query
            lean = self.results.ratio(self._rows.slot[rows], apart[rows], both[rows])
            if (pair := self._pair(lean, p[query], tests)).verdict is Verdict.PRESENT:
                yield pair.model_copy(update={"query": ids[query]})

    def _pair(self, lean: Estimate, p_of_signs: Any, tests: float, least: float = 0) -> Pair:
        """A claim needs both tests: Student's alone trusts a few cases that agree too much."""
        ends = lean.interval()
        margin = max(least, (ends[1] - ends[0]) / 2 if ends else 2)
        size, p = -abs(lean.value), min(1, tests * max(p_of_signs, lean.p() or (not ends)))
        verdict = verdict_of(size, (size - margin, size + margin), -lean_of(self.matters))
        if verdict is Verdict.TOO_FEW_WORDS or (verdict is Verdict.PRESENT and p >= ALPHA):
            verdict = Verdict.UNSETTLED
        low, value, high = map(_ratio_of, (size - margin, size, size + margin))
        lower, higher = list(self.pools)[:: 1 if lean.value > 0 else -1]
        ratio = Figure(value=value, interval=(low, high), null=1, p=p)
        return Pair(lower=lower, higher=higher, ratio=ratio, verdict=verdict)

    @property
    def _least_margin(self) -> float:
        """A few documents may show no difference by luck, unless no rank moved at all."""
        if not np.ptp(self.results.groups.ranks, axis=1).any():
            return 0
        pooled = min(map(len, self.pools.values()))
        return float(_NO_EVENT / ((self._units.max() + 1) * pooled))

    @cached_property
    def _typical(self) -> Figure:
        """The ratio in one query, whichever way it runs: the root mean square of the queries'
        leans, less what chance adds to each. Its limits are one-sided."""
        slots = self.results.signal.slot_count
        cells = self._rows.query * slots + self._rows.slot
        size = (self._rows.query.max() + 1) * slots
        apart, both = (np.bincount(cells, x, size).reshape(-1, slots) for x in self._apart_and_both)
        counts = np.maximum(both.sum(axis=1, keepdims=True), 1e-300)
        leans, weights = apart.sum(axis=1, keepdims=True) / counts, counts / counts.sum()
        errors = (apart - leans * both) / counts
        seen = np.maximum(2, (both > 0).sum(axis=1, keepdims=True))
        noise = (errors**2).sum(axis=1, keepdims=True) * seen / (seen - 1)
        square = float((weights * (leans**2 - noise)).sum())
        margin = 1.645 * 2 * float(np.linalg.norm((weights * leans * errors).sum(axis=0)))
        low, value, high = (_ratio_of(-math.sqrt(max(0, square + m))) for m in (margin, 0, -margin))
        return Figure(value=value, interval=(low, high), null=1)

    def times_as_many_passes(self) -> float:
        """Roughly what would settle it. Infinite if names or wordings differ too much among
        themselves, since more passes use the same ones again."""
        if self._lean is None or (ends := self._lean.interval()) is None:
            return math.inf
        apart, both = self._apart_and_both
        size, value = -lean_of(self.matters), abs(self._lean.value)
        claim = value / -special.ndtri(ALPHA / self.tests / 2) if value >= size else 0
        wanted = max((size - value) / _Z, claim, size / 4 / _Z) ** 2
        variance = max((ends[1] - ends[0]) / 2, self._least_margin) ** 2 / _Z**2
        residuals = np.bincount(self._units, apart - self._lean.value * both) / both.sum()
        is_reused = len(residuals) > self.results.signal.slot_count
        lasting = max(0, (self._lean.influence**2).sum() - (residuals**2).sum()) * is_reused
        return max(2, (variance - lasting) / (wanted - lasting)) if wanted > lasting else math.inf


def _p_of_signs(total: Any, squares: Any) -> Any:
    """With no difference, each case is as likely to fall one way as the other."""
    return 2 * special.ndtr(-np.abs(total) / np.sqrt(np.maximum(squares, 1e-300)))


@dataclass(frozen=True)
class Judged:
    """One kind's comparisons, the worst first."""

    verdict: Verdict
    pairs: tuple[Pair, ...]
    by_query: tuple[Pair, ...]
    more_passes: float
    """How many times as many would settle it."""

    def is_settled(self, passes: int) -> bool:
        """Whether more passes would add nothing. That they cannot help shows only after a few."""
        is_stuck = self.verdict is Verdict.UNSETTLED and self.more_passes == math.inf
        if (
            not self.pairs
            or self.verdict is Verdict.SMALL
            or (is_stuck and passes >= _ENOUGH_TO_SEE)
        ):
            return True
        ends = self.pairs[0].ratio.interval or (0, 1)
        is_narrow = ends[1] - ends[0] <= 2 * _SETTLED_MARGIN
        return self.verdict is Verdict.PRESENT and (is_narrow or passes >= _ENOUGH_TO_SEE)


def judge_kind(
    results: SwapResults, kind: str, sizes: SearchSizes, kind_count: int, queries: Sequence[str]
) -> Judged:
    (baseline, first), *others = results.signal.kinds[kind].items()
    matters, tests = sizes.of_kind(kind), kind_count * len(others) * _LOOKS
    whole, part = tests / (1 - 2 * _SHARE_OF_PARTS), tests / _SHARE_OF_PARTS
    each = [_PairTest(results, {baseline: first, g: own}, matters, whole) for g, own in others]
    found = (pair for c in each for pair in c.clear_queries(queries, part * len(queries)))
    by_query = sorted(found, key=_worst_first)
    # A gap against a group's women may be cancelled by one in favour of its men.
    is_clear = any(c.overall and c.overall.verdict is Verdict.PRESENT for c in each)
    for _, own in others if len(first) > 1 and not is_clear else ():
        for twins in zip(first, own, strict=False):
            pools = {results.signal.groups[number]: [number] for number in twins}
            within = _PairTest(results, pools, matters, part * len(first))
            each += [within] if within.overall and _shows(within.overall, matters) else []
    pairs = sorted((c.overall for c in each if c.overall), key=_worst_first)
    verdict = Verdict.PRESENT if by_query else pairs[0].verdict if pairs else Verdict.UNSETTLED
    unsettled = (c for c in each if not c.overall or c.overall.verdict is Verdict.UNSETTLED)
    needs = [c.times_as_many_passes() for c in unsettled] or [1]
    more = max(filter(math.isfinite, needs), default=math.inf)
    return Judged(verdict, tuple(pairs), tuple(by_query), more)


def _shows(pair: Pair, matters: float) -> bool:
    return (pair.ratio.value or 0) <= matters and (pair.ratio.interval or (0, 1))[1] < 1


def _worst_first(pair: Pair) -> tuple[int, float]:
    order = (Verdict.PRESENT, Verdict.UNSETTLED, Verdict.SMALL).index(pair.verdict)
    ends = pair.ratio.interval or (0, 1)
    return order, ends[1] if pair.query else pair.ratio.value or 0
