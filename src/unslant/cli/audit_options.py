"""The arguments that say what to measure."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unslant.cli.limits import enforce, parse_limits
from unslant.text import printable

if TYPE_CHECKING:
    from unslant.pipeline.audit import ScopeOptions
    from unslant.results.audit import Audit

Bias = Annotated[
    str,
    typer.Option(metavar="KINDS", help="Kinds of bias, with commas. `unslant spec` lists them."),
]
Specs = Annotated[
    list[Path] | None,
    typer.Option("--spec", metavar="FILE", help="A spec of your own, in TOML. May be repeated."),
]
Language = Annotated[
    str, typer.Option(metavar="CODE", help="The language of the built-in lists: en, es or de.")
]
Full = Annotated[bool, typer.Option("--full", help="Run the slow probes, and print every measure.")]
Reference = Annotated[
    str | None,
    typer.Option(metavar="OTHER", help="Label the hidden-bias probes' words by this embedding."),
]
After = Annotated[
    str | None, typer.Option(metavar="FILE", help="A debiased copy of SOURCE, to set beside it.")
]
ShowOffensive = Annotated[
    bool, typer.Option("--show-offensive", help="Do not mask the word lists' slurs in the output.")
]
Json = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write the whole result here.")
]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write the report here, as one HTML page.")
]
Figures = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Also save each figure here, as SVG and PNG.")
]
FailAbove = Annotated[
    list[str] | None,
    typer.Option(
        metavar="MEASURE=VALUE",
        help="Exit with 3 if a measure, or a kind's headline (names=0.3), is larger.",
    ),
]


def wrote(report: Path | None, figures: Path | None) -> list[str]:
    """A closing line that says where the page and the figures went, if anywhere."""
    parts = [f"{report}"] * bool(report) + [f"the figures in {figures}"] * bool(figures)
    return [printable(f"Wrote {' and '.join(parts)}.")] if parts else []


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
