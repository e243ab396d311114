"""`--gate`, `--fail-above` and `--fail-below`: an exit code for CI that differs from an error's."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import typer

from unslant.core.errors import UnslantError
from unslant.core.text import listed, printable

OVER_THE_LIMIT = 3
_ABOVE, _BELOW = "--fail-above", "--fail-below"

Values = Mapping[str, float | None]
"""A result's figures, by id."""


@dataclass(frozen=True)
class Limit:
    option: str
    name: str
    id: str
    """The figure that `name` means. The name of a kind means its headline."""
    bound: float


def parse_limits(
    given: Iterable[str] | None,
    ids: Mapping[str, str],
    remedies: Mapping[str, str] | None = None,
    option: str = _ABOVE,
) -> list[Limit]:
    """Check each MEASURE=VALUE before the slow work. `ids` has each name that a limit may take.

    `remedies` says what to do about each kind or measure that exists, but not in this run.
    """
    spelled = {name.casefold(): name for name in ids}
    limits = []
    for text in given or ():
        typed, _, value = (part.strip() for part in text.partition("="))
        try:
            bound = float(value)
        except ValueError:
            bound = math.nan
        if not 0 <= bound < math.inf:
            raise UnslantError(
                f"{option} {text!r} is not MEASURE=NUMBER. The limit is on a value's size, so "
                "write 0 or more, with a decimal point: ...=0.2."
            )
        name = spelled.get(typed.casefold())
        if name is None:
            advice = _advice(typed.casefold(), ids, remedies or {})
            raise UnslantError(f"{option}: no measure of this run is named {typed!r}. {advice}")
        limits.append(Limit(option, name, ids[name], bound))
    return limits


def _advice(typed: str, known: Collection[str], remedies: Mapping[str, str]) -> str:
    kind, _, measure = typed.partition(".")
    for name in (typed, kind):
        if name in remedies and name not in known:
            return remedies[name]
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


def audit_limits(above: list[str] | None, below: list[str] | None, keywords: Any) -> list[Limit]:
    """`keywords` are those of the library call. They say which measures it will have."""
    if not above and not below:
        return []
    from unslant.api.audit import asks_for_words, tests_for
    from unslant.core.measurement import DAMAGE, QUALITY, SEARCH
    from unslant.lexicon.builtin import SPEC_NAMES
    from unslant.words.audit import WordTests
    from unslant.words.measures.registry import QUALITY_MEASURES

    words, search = tests_for(keywords | {"minutes": None})
    of_search = search.measures if search else []
    lower = {measure.id: measure.id for measure in of_search if measure.better == "lower"}
    higher = [measure.id for measure in of_search if measure.better == "higher"]
    absent = {DAMAGE: "Limits are on bias and quality. Read this figure from --json."}
    if search:
        absent |= dict.fromkeys((f"{SEARCH}.ndcg", f"{SEARCH}.recall"), "Add --qrels.")
    else:
        absent[SEARCH] = "Add --documents and --queries."
    if search is None or asks_for_words(keywords):
        lower |= words.limitable
        higher += [f"{QUALITY}.{measure.name}" for measure in QUALITY_MEASURES]
        with_slow = WordTests(keywords | {"full": True, "matters": None}).limitable
        unasked = set(SPEC_NAMES) - {spec.name for spec in words.specs}
        absent |= dict.fromkeys(with_slow, "It is slow, so add --full.")
        absent |= {name: f"Add {name} to --bias." for name in unasked}
    else:
        absent |= dict.fromkeys((*SPEC_NAMES, QUALITY), "Add --words.")

    remedies = absent | dict.fromkeys(higher, f"Higher is better, so use {_BELOW}.")
    limits = parse_limits(above, lower, remedies)
    remedies = absent | dict.fromkeys(lower, f"Lower is better, so use {_ABOVE}.")
    limits += parse_limits(below, {name: name for name in higher}, remedies, _BELOW)
    shares = {measure.id for measure in of_search if not measure.unit}
    for limit in limits:
        if limit.id in shares and limit.bound > 1:
            raise UnslantError(f"{limit.id} is a share, from 0 to 1. Write 20% as 0.2.")
    return limits


def enforce(
    limits: Iterable[Limit], values_by_source: Mapping[str, Values], reasons: Iterable[str] = ()
) -> None:
    """Exit if any source breaks a limit, or the gate gave `reasons`. A lone source has the name "".

    A reversed bias is bias too, so sizes are compared. What has no value cannot pass.
    """
    failures, unmeasured = list(reasons), {}
    for limit in limits:
        for source, values in values_by_source.items():
            name = f"{limit.name} of {source}" if source else limit.name
            if (value := values.get(limit.id)) is None:
                unmeasured[name] = limit.option
            elif limit.option == _ABOVE and abs(value) > limit.bound:
                failures.append(f"{name} is {value:g}, past the limit of {limit.bound:g}.")
            elif limit.option == _BELOW and value < limit.bound:
                failures.append(f"{name} is {value:g}, under the limit of {limit.bound:g}.")
    for failure in failures:
        typer.echo(printable(failure), err=True)
    if unmeasured:
        options = " and ".join(sorted(set(unmeasured.values())))
        raise UnslantError(
            f"{options} cannot judge {listed([*unmeasured])}, which could not be measured here. "
            "Set the limit on another measure."
        )
    if failures:
        raise typer.Exit(OVER_THE_LIMIT)
