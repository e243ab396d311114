from pathlib import Path
from typing import Annotated, Any

import typer

import unslant
from unslant.cli import options
from unslant.cli.limits import AuditLimits
from unslant.cli.output import show, showing_progress, wrote
from unslant.cli.search_options import with_search_options
from unslant.core.text import printable
from unslant.words.methods.registry import DEFAULT_LAMBDA


@with_search_options
def run(
    search: Any,
    source: options.Source = "minilm",
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to fill.")
    ] = Path("unslant-out"),
    method: options.Method = None,
    bias: options.Bias = None,
    specs: options.Specs = None,
    language: options.Language = "",
    strength: options.Strength = 1.0,
    components: options.Components = None,
    lambda_: options.Lambda = DEFAULT_LAMBDA,
    unit: options.Unit = False,
    protect: options.Protect = None,
    only: options.Only = None,
    neutralise: options.Neutralise = None,
    steps: options.Steps = None,
    minutes: options.Minutes = None,
    graph: Annotated[
        str | None,
        typer.Option("--graph", metavar="GRAPH", help=f"Retrofit to this first. {options.GRAPHS}"),
    ] = None,
    relations: options.Relations = None,
    full: options.Full = False,
    reference: options.Reference = None,
    figures: options.Figures = None,
    matters: options.Matters = None,
    fail_above: options.FailAbove = None,
    fail_below: options.FailBelow = None,
    show_offensive: options.ShowOffensive = False,
    force: options.Force = False,
    seed: options.Seed = 0,
) -> None:
    """Audit, debias, audit the written file, and report."""
    keywords = options.passed_on(locals(), "fail_above", "fail_below", "matters", "search")
    from unslant.api.run import AUDIT_FILE, MASKED_FILE, REPORT_FILE, TRANSFORM_FILE
    from unslant.report.terminal.audit import audit_text

    limits = AuditLimits(
        fail_above,
        fail_below,
        {"bias": bias or (), "specs": specs or (), "language": language or "en", "full": full}
        | search,
    )
    with showing_progress():
        result = unslant.run(**keywords, **search, matters=options.sizes(matters))
    copy = result.treatment.output if result.treatment else None
    names: list[str | None] = [copy] if copy == MASKED_FILE else [copy, TRANSFORM_FILE]
    if result.treatment and result.treatment.retrofitting:
        names = [result.treatment.retrofitting.output, *names]
    files = f"{', '.join(filter(None, names))}, {AUDIT_FILE} and {REPORT_FILE}"
    written = f"Wrote {files} in {printable(str(output))}."
    show([*audit_text(result), written, *wrote(figures=figures)], result.warnings)
    limits.enforce(result)
