"""`--fail-above`: an exit code for CI that differs from an error's."""

import math
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING

import typer

from unslant.errors import UnslantError
from unslant.text import listed, printable

if TYPE_CHECKING:
    from unslant.pipeline.audit import ScopeOptions
    from unslant.results.audit import Audit

OVER_THE_LIMIT = 3


def parse_limits(given: Iterable[str], known: Collection[str]) -> dict[str, float]:
    """Check each MEASURE=VALUE before the slow work."""
    limits = {}
    for text in given:
        name, _, value = (part.strip() for part in text.partition("="))
        try:
            limits[name] = float(value)
        except ValueError:
            limits[name] = math.nan
        if not math.isfinite(limits[name]):
            raise UnslantError(f"--fail-above {text!r} is not MEASURE=NUMBER. Write, say, ...=0.2.")
        if name not in known:
            hints = get_close_matches(name, known, n=3, cutoff=0.4) or list(known)
            raise UnslantError(f"--fail-above: no measure is named {name!r}. Try {listed(hints)}.")
    return limits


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
        from unslant.pipeline.audit import Scope

        self._ids = Scope(options).limitable
        self._limits = parse_limits(given or (), self._ids)

    def enforce(self, audit: "Audit") -> None:
        reading = audit.after or audit.before
        values = {found.id: found.value for found in reading.measurements}
        enforce(self._limits, {name: values.get(self._ids[name]) for name in self._limits})
