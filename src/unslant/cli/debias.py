from pathlib import Path
from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress
from unslant.text import printable


def debias(
    source: options.Source,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="In SOURCE's format; gzipped if it ends in .gz."
        ),
    ],
    method: options.Method = "hard",
    components: options.Components = 1,
    unit: options.Unit = False,
    protect: options.Protect = None,
    neutralise: options.Neutralise = None,
    force: options.Force = False,
    seed: options.Seed = 0,
) -> None:
    """Write a debiased drop-in copy."""
    from unslant.report.summary import what_was_done

    with showing_progress():
        treatment = unslant.debias(
            source,
            output,
            method=method,
            components=components,
            unit=unit,
            protect=options.words_in(protect),
            neutralise=options.words_in(neutralise),
            force=force,
            seed=seed,
        ).treatment
    wrote = f"Wrote {printable(str(output))}. `unslant audit` shows what bias and quality it has."
    show([what_was_done(treatment), wrote], treatment.warnings)
