"""`--fail-above` and `--fail-below`: an exit code for CI that differs from an error's."""

import math
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING

import typer

from unslant.core.errors import UnslantError
from unslant.core.text import listed, printable

if TYPE_CHECKING:
    from unslant.api.audit import AuditOptions
    from unslant.core.results.audit import Audit, Comparison
    from unslant.search.audit import SearchTest
    from unslant.words.audit import WordTests

OVER_THE_LIMIT = 3
_ABOVE, _BELOW = "--fail-above", "--fail-below"


def parse_limits(
    given: Iterable[str],
    known: Collection[str],
    remedies: Mapping[str, str] | None = None,
    option: str = _ABOVE,
) -> dict[str, float]:
    """Check each MEASURE=VALUE before the slow work.

    `remedies` says what to do about each kind or measure that exists, but not in this run.
    """
    spelled = {name.casefold(): name for name in known}
    limits: dict[str, float] = {}
    for text in given:
        typed, _, value = (part.strip() for part in text.partition("="))
        try:
            limit = float(value)
        except ValueError:
            limit = math.nan
        if not 0 <= limit < math.inf:
            raise UnslantError(
                f"{option} {text!r} is not MEASURE=NUMBER. The limit is on a value's size, so "
                "write 0 or more, with a decimal point: ...=0.2."
            )
        name = spelled.get(typed.casefold())
        if name is None:
            advice = _advice(typed.casefold(), known, remedies or {})
            raise UnslantError(f"{option}: no measure of this run is named {typed!r}. {advice}")
        stricter = min if option == _ABOVE else max
        limits[name] = stricter(limit, limits.get(name, limit))
    return limits


def _advice(typed: str, known: Collection[str], remedies: Mapping[str, str]) -> str:
    kind, _, measure = typed.partition(".")
    if remedy := remedies.get(typed) or remedies.get(kind):
        return remedy
    of_kind = [name for name in known if name.casefold().startswith(f"{kind}.")] if measure else []
    # Every measure of a kind starts alike, so only the rest says which is meant.
    ends = {name.partition(".")[2]: name for name in of_kind}
    hints = (
        [name for name in of_kind or known if (measure or kind) in name.partition(".")[2]]
        or [ends[end] for end in get_close_matches(measure, ends)]
        or of_kind
        or get_close_matches(typed, known, cutoff=0.7)
        or [name for name in known if "." not in name]
        or list(known)
    )
    return f"Try {listed(hints)}." if hints else "These lists give nothing to set a limit on."


def enforce(
    limits: Mapping[str, float],
    values: Mapping[str, float | None],
    floors: Mapping[str, float] | None = None,
) -> None:
    """A reversed bias is bias too, so sizes are compared. What has no value cannot pass."""
    floors = floors or {}
    known = {name: value for name, value in values.items() if value is not None}
    failures = [
        f"{name} is {known[name]:g}, {side} the limit of {limit:g}."
        for side, own in (("past", limits), ("under", floors))
        for name, limit in own.items()
        if name in known and (abs(known[name]) > limit if side == "past" else known[name] < limit)
    ]
    for failure in failures:
        typer.echo(printable(failure), err=True)
    for option, own in ((_ABOVE, limits), (_BELOW, floors)):
        if unmeasured := [name for name in own if name not in known]:
            raise UnslantError(
                f"{option} cannot judge {listed(unmeasured)}, which could not be measured here. "
                "Set the limit on another measure."
            )
    if failures:
        raise typer.Exit(OVER_THE_LIMIT)


class AuditLimits:
    """With a before and an after, it judges the after. In a comparison, all but the first."""

    def __init__(
        self, above: list[str] | None, below: list[str] | None, options: "AuditOptions"
    ) -> None:
        self._ids: dict[str, str] = {}
        self._limits: dict[str, float] = {}
        self._floors: dict[str, float] = {}
        if not above and not below:
            return
        from unslant.api.audit import asks_for_words
        from unslant.search.audit import SearchTest
        from unslant.words.audit import WordTests

        tests, search = WordTests(options), SearchTest.of(options)
        words = tests if search is None or asks_for_words(options) else None
        lower, higher = _lower_is_better(words, search), _higher_is_better(words, search)
        self._ids = lower | higher
        absent = _absent(words, search, options)
        remedies = absent | dict.fromkeys(higher, f"Higher is better, so use {_BELOW}.")
        self._limits = parse_limits(above or (), lower, _without(remedies, lower))
        remedies = absent | dict.fromkeys(lower, f"Lower is better, so use {_ABOVE}.")
        self._floors = parse_limits(below or (), higher, _without(remedies, higher), _BELOW)
        for measure in search.measures if search else ():
            if not measure.unit and (self._limits | self._floors).get(measure.id, 0) > 1:
                raise UnslantError(f"{measure.id} is a share, from 0 to 1. Write 20% as 0.2.")

    def enforce(self, result: "Audit | Comparison") -> None:
        if result.kind == "audit":
            judged = {"": (result.after or result.before).measurements}
        else:
            columns = zip(*(row.measurements for row in result.rows), strict=True)
            judged = {f" of {name}": own for name, own in zip(result.names, columns, strict=True)}
            del judged[f" of {result.names[0]}"]
        values = {(m.id, whose): m.value for whose, own in judged.items() for m in own}
        limits, floors = (
            {name + whose: limit for name, limit in own.items() for whose in judged}
            for own in (self._limits, self._floors)
        )
        ids = self._ids.items()
        enforce(
            limits, {n + whose: values.get((i, whose)) for n, i in ids for whose in judged}, floors
        )


def _lower_is_better(words: "WordTests | None", search: "SearchTest | None") -> dict[str, str]:
    """The names that a limit takes, and the id of each."""
    measures = search.measures if search else ()
    of_search = {measure.id: measure.id for measure in measures if measure.better == "lower"}
    return of_search | (words.limitable if words else {})


def _higher_is_better(words: "WordTests | None", search: "SearchTest | None") -> dict[str, str]:
    from unslant.core.results.measurement import QUALITY
    from unslant.words.measures.registry import QUALITY_MEASURES

    measures = search.measures if search else ()
    ids = [measure.id for measure in measures if measure.better == "higher"]
    ids += [f"{QUALITY}.{measure.name}" for measure in QUALITY_MEASURES if words]
    return {name: name for name in ids}


def _absent(
    words: "WordTests | None", search: "SearchTest | None", options: "AuditOptions"
) -> dict[str, str]:
    """What to do about each kind or measure that exists, but not in this run."""
    from unslant.core.results.measurement import DAMAGE, QUALITY, SEARCH
    from unslant.lexicon.builtin import SPEC_NAMES
    from unslant.search.registry import SEARCH_MEASURES
    from unslant.words.audit import WordTests

    remedies = {DAMAGE: "Limits are on bias and quality. Read this figure from --json."}
    if search:
        remedies |= {
            measure.id: "Add --qrels." for measure in SEARCH_MEASURES if measure.needs_qrels
        }
    else:
        remedies[SEARCH] = "Add --documents and --queries."
    if not words:
        return remedies | dict.fromkeys((*SPEC_NAMES, QUALITY), "Add --words.")
    slow = WordTests({**options, "full": True}).limitable
    unasked = set(SPEC_NAMES) - {spec.name for spec in words.specs}
    remedies |= dict.fromkeys(slow, "It is slow, so add --full.")
    return remedies | {name: f"Add {name} to --bias." for name in unasked}


def _without(remedies: Mapping[str, str], known: Collection[str]) -> dict[str, str]:
    return {name: text for name, text in remedies.items() if name not in known}
