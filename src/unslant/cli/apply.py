from pathlib import Path
from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress
from unslant.text import printable


def apply(
    transform: Annotated[
        Path,
        typer.Argument(metavar="TRANSFORM", help="A file from `run` or `debias --save-transform`."),
    ],
    source: options.Source,
    output: options.Output,
    force: options.Force = False,
) -> None:
    """Debias with a saved transform, without fitting again."""
    from unslant.report.summary import what_was_done

    with showing_progress():
        treatment = unslant.apply(transform, source, output, force=force).treatment
    show([what_was_done(treatment), f"Wrote {printable(str(output))}."], treatment.warnings)
