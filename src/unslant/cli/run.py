from pathlib import Path
from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress
from unslant.text import printable


def run(
    source: options.Source = "minilm",
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to fill.")
    ] = Path("unslant-out"),
    method: options.Method = "hard",
    components: options.Components = 1,
    unit: options.Unit = False,
    protect: options.Protect = None,
    neutralise: options.Neutralise = None,
    force: options.Force = False,
    seed: options.Seed = 0,
) -> None:
    """Audit, debias, audit the written file, and report."""
    from unslant.report.audit_text import audit_text

    with showing_progress():
        result = unslant.run(
            source,
            output,
            method=method,
            components=components,
            unit=unit,
            protect=options.words_in(protect),
            neutralise=options.words_in(neutralise),
            force=force,
            seed=seed,
        )
    vectors = result.after.source.name if result.after else ""
    wrote = f"Wrote {vectors}, audit.json and report.html in {printable(str(output))}."
    show([*audit_text(result), wrote], result.warnings)
