from pathlib import Path
from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress, wrote
from unslant.core.files import check_output


def report(
    result: Annotated[
        Path, typer.Argument(metavar="FILE.json", help="A saved audit, comparison or probe.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The page. By default, FILE.html."),
    ] = None,
    figures: options.Figures = None,
    force: options.Force = False,
) -> None:
    """Draw the report again from a saved result."""
    page = output or result.parent / f"{result.stem}.html"
    if result.is_file():
        check_output(page, inputs=[result], replace=force)
    with showing_progress():
        unslant.render(result, page, figures=figures)
    show(wrote(page, figures=figures))
