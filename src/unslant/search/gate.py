"""Whether a search may ship: what stands against it, alone or beside an earlier audit."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from scipy import special

from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.files import PathLike
from unslant.core.linalg import Floats
from unslant.core.measurement import ALPHA, Figure, Verdict
from unslant.core.results.audit import Audit, Comparison
from unslant.core.results.search import KindResult, Pair, Search, SearchReading
from unslant.core.stats import mean_interval
from unslant.core.text import joined
from unslant.core.verdicts import SURE_LOSS, change_between
from unslant.report.search import found, say, title
from unslant.search.kinds import lean_of

_TURNOVER, _NDCG = "search.turnover", "search.ndcg"


@checked
def gate(result: Audit | Comparison, baseline: Audit | PathLike | None = None) -> list[str]:
    """The reasons why the audited search should not ship. It passes if there are none.

    It passes only when every answer is that there is no difference that matters, and a fix has
    done no harm. With a `baseline`, only what has clearly got worse than in that audit counts.
    After a fix it judges the one that was chosen, and in a comparison every search but the first.
    """
    if (search := result.search) is None or not search.judged.kinds:
        raise UnslantError(
            "The gate needs a new audit of a search. Give --documents and --queries."
        )
    earlier = None if baseline is None else read_baseline(baseline).search
    if earlier:
        _check_comparable(earlier, search)
    reasons = []
    is_comparison = isinstance(result, Comparison)
    for reading in search.readings[1:] if is_comparison else [search.judged]:
        own = _worse(earlier, search, reading) if earlier else _open(search, reading)
        reasons += [f"{reading.source}: " * is_comparison + reason for reason in own]
    # The audit sees only the names that it writes in, and not one that masking failed to find.
    known = len(earlier.nobody_found) if earlier else 0
    if search.may_keep_names and (count := len(search.nobody_found)) > known:
        reasons.append(
            f"Masking found nobody in {count:,} documents, so their names may stay. Give those in "
            "a `name` column or, if they have none, save this audit and give it as --baseline."
        )
    return reasons


def read_baseline(given: Audit | PathLike) -> Audit:
    audit = given if isinstance(given, Audit) else Audit.load(given)
    if audit.search is None:
        raise UnslantError("The baseline is no audit of a search. Save one with --json.")
    return audit


def _check_comparable(earlier: Search, search: Search) -> None:
    """A gate that cannot compare something must not pass it."""
    old, new = earlier.judged, search.judged
    tested = {kind.kind for kind in new.kinds}
    measured = {each.id for each in old.measurements if each.value is not None}
    if earlier.top != search.top:
        fault = f"is of the top {earlier.top}. Give that as --top"
    elif dropped := [title(kind) for kind in old.kinds if kind.kind not in tested]:
        fault = f"also tested {joined(dropped)}. Give the same --signals, --swaps and --names"
    elif measured.isdisjoint(kind.id for kind in new.kinds):
        fault = "tested none of these kinds. Give the same --signals, --swaps and --names"
    elif not earlier.has_qrels:
        return
    elif not search.has_qrels:
        fault = "measured the ranking's quality. Give the same --qrels"
    elif earlier.documents != search.documents and bool(earlier.learned) != bool(search.learned):
        fault = (
            f"measured quality on {earlier.documents:,} documents, and this audit on "
            f"{search.documents:,}. An audit leaves out those that a tuned model has learned "
            "from. Give the same documents and fix"
        )
    elif not len(_losses(old, new)):
        fault = "has none of these queries. Give the same --queries"
    else:
        return
    raise UnslantError(f"The baseline {fault}, or save another with `audit --json`.")


def _open(search: Search, reading: SearchReading) -> Iterator[str]:
    for kind in reading.kinds:
        if kind.verdict is Verdict.PRESENT and kind.worst:
            yield _difference(reading, kind, kind.worst)
    if reading.turnover_verdict is Verdict.PRESENT:
        yield say("turnover", reading)
    if reading.harms:
        yield say("harm", search, reading)
    unsettled = list(map(title, reading.unsettled))
    unsettled += ["how often a name decides"] * (reading.turnover_verdict is Verdict.UNSETTLED)
    if unsettled:
        yield f"It cannot tell yet for {', '.join(unsettled)}. Raise --passes or --minutes."


def _difference(reading: SearchReading, kind: KindResult, pair: Pair) -> str:
    return f"It treats groups differently by {title(kind)}: {found(reading, kind, pair)}."


def _worse(earlier: Search, search: Search, new: SearchReading) -> Iterator[str]:
    """The two audits are taken to be independent, which errs towards passing."""
    old = earlier.judged
    was = {each.id: each for each in old.measurements if each.value is not None}
    kinds = {kind.kind: kind for kind in old.kinds}
    tests = 2 + sum(len(kind.pairs) for kind in new.kinds)
    for kind in (kind for kind in new.kinds if kind.verdict is Verdict.PRESENT and kind.worst):
        if kind.kind in kinds:
            pair = _pair_that_grew(kinds[kind.kind], kind, tests)
        else:  # An older audit has only the ratio, and a kind that is new has nothing to excuse it.
            change = kind.id in was and change_between(was[kind.id], new[kind.id])
            pair = kind.worst if kind.id not in was or (change and change.harm) else None
        if pair:
            yield f"{_difference(new, kind, pair)} That is worse than in the baseline."
    now = new[_TURNOVER]
    if _TURNOVER in was and now.verdict is Verdict.PRESENT:
        before = was[_TURNOVER]
        growth = (now.value or 0) - (before.value or 0)
        if _is_clearly_more(growth, _width(now), _width(before), tests=tests):
            yield f"A name alone decides {now.value:.0%} of the places, up from {before.value:.0%}."
    if _NDCG in was and (loss := _loss_of_quality(old, new)) >= (was[_NDCG].matters or math.inf):
        now_has = f" The documents went from {earlier.documents:,} to {search.documents:,}."
        cause = now_has if earlier.documents != search.documents else ""
        yield f"The search got worse: {was[_NDCG].title} fell by {loss:.3f}.{cause}"


def _pair_that_grew(old: KindResult, new: KindResult, tests: int) -> Pair | None:
    if old.verdict is Verdict.SMALL:
        return new.worst
    earlier = {frozenset((pair.lower, pair.higher)): pair for pair in old.pairs}
    for pair in new.pairs:
        groups = frozenset((pair.lower, pair.higher))
        clear = [each for each in (pair, *new.by_query) if each.verdict is Verdict.PRESENT]
        if not (own := [each for each in clear if {each.lower, each.higher} == groups]):
            continue
        if (before := earlier.get(groups)) is None:
            return own[0]
        # A difference that now runs the other way has grown by both sizes.
        sign = 1 if before.lower == pair.lower else -1
        growth = sign * lean_of(before.ratio.value or 0) - lean_of(pair.ratio.value or 0)
        widths = (_width(each.ratio, lean_of) for each in (pair, before))
        if own[0] is pair and _is_clearly_more(growth, *widths, tests=tests):
            return pair
        ends = [each.typical and each.typical.interval for each in (pair, before)]
        if own[-1].query is not None and ends[0] and ends[1] and ends[0][1] < ends[1][0]:
            return own[-1]
    return None


def _width(figure: Figure, scale: Callable[[float], float] = float) -> float:
    return scale(figure.interval[1]) - scale(figure.interval[0]) if figure.interval else math.inf


def _is_clearly_more(growth: float, *widths: float, tests: int) -> bool:
    """The widths are those of the two 95% intervals."""
    error = math.hypot(*widths) / 2 / special.ndtri(1 - ALPHA / 2)
    return bool(growth > error * special.ndtri(1 - ALPHA / tests))


def _loss_of_quality(old: SearchReading, new: SearchReading) -> float:
    """It is zero unless it is clear, or large."""
    loss = float((losses := _losses(old, new)).mean())
    return loss if loss >= SURE_LOSS or (len(losses) > 1 and mean_interval(losses)[0] > 0) else 0


def _losses(old: SearchReading, new: SearchReading) -> Floats:
    """In nDCG, for each query that both audits have. One that was reworded goes by its id."""
    before, now = ([q for q in each.queries if _NDCG in q.figures] for each in (old, new))
    same, texts = {(q.id, q.text): q for q in before}, {query.text for query in now}
    by_text, by_id = {q.text: q for q in before}, {q.id: q for q in before if q.text not in texts}
    pairs = ((same.get((q.id, q.text)) or by_text.get(q.text) or by_id.get(q.id), q) for q in now)
    return np.array(
        [(a.figures[_NDCG].value or 0) - (b.figures[_NDCG].value or 0) for a, b in pairs if a]
    )
