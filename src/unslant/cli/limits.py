"""`--fail-above`: an exit code for CI that differs from an error's."""

import math
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING

import typer

from unslant.errors import UnslantError
from unslant.text import listed, printable

if TYPE_CHECKING:
    from unslant.api.audit import ScopeOptions
    from unslant.results.audit import Audit

OVER_THE_LIMIT = 3


def parse_limits(
    given: Iterable[str], known: Collection[str], remedies: Mapping[str, str] | None = None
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
                f"--fail-above {text!r} is not MEASURE=NUMBER. The limit is on a value's size, so "
                "write 0 or more, with a decimal point: ...=0.2."
            )
        name = spelled.get(typed.casefold())
        if name is None:
            advice = _advice(typed.casefold(), known, remedies or {})
            raise UnslantError(f"--fail-above: no measure of this run is named {typed!r}. {advice}")
        limits[name] = min(limit, limits.get(name, limit))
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


def enforce(limits: Mapping[str, float], values: Mapping[str, float | None]) -> None:
    """A reversed bias is bias too, so sizes are compared. What has no value cannot pass."""
    over = {
        name: value
        for name, limit in limits.items()
        if (value := values.get(name)) is not None and abs(value) > limit
    }
    for name, value in over.items():
        typer.echo(printable(f"{name} is {value:g}, past the limit of {limits[name]:g}."), err=True)
    if unmeasured := [name for name in limits if values.get(name) is None]:
        raise UnslantError(
            f"--fail-above cannot judge {listed(unmeasured)}, which could not be measured here. "
            "Set the limit on another measure."
        )
    if over:
        raise typer.Exit(OVER_THE_LIMIT)


class AuditLimits:
    """`--fail-above` for an audit. With a before and an after, it judges the after."""

    def __init__(self, given: list[str] | None, options: "ScopeOptions") -> None:
        from unslant.api.audit import Scope
        from unslant.lexicon.builtin import SPEC_NAMES
        from unslant.results.measurement import DAMAGE, QUALITY

        scope = Scope(options)
        self._ids = scope.limitable
        slow = Scope({**options, "full": True}).limitable if given else {}
        absent = set(SPEC_NAMES) - {spec.name for spec in scope.specs}
        remedies = {
            **dict.fromkeys(slow, "It is slow, so add --full."),
            **{name: f"Add {name} to --bias." for name in absent},
            **dict.fromkeys((QUALITY, DAMAGE), "Limits are on bias. Read this figure from --json."),
        }
        remedies = {name: text for name, text in remedies.items() if name not in self._ids}
        self._limits = parse_limits(given or (), self._ids, remedies)

    def enforce(self, audit: "Audit") -> None:
        reading = audit.after or audit.before
        values = {measurement.id: measurement.value for measurement in reading.measurements}
        enforce(self._limits, {name: values.get(self._ids[name]) for name in self._limits})
