from pathlib import Path
from typing import Annotated, Literal

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress, wrote
from unslant.core.files import check_output


def decisions(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A CSV with a row for each case.")],
    score: Annotated[str, typer.Option(metavar="NAME", help="The column of scores.")] = "score",
    label: Annotated[str, typer.Option(metavar="NAME", help="The column of outcomes.")] = "label",
    group: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="The column of groups, by default `group`. Repeat it for their intersections.",
        ),
    ] = None,
    positive: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The label that high scores predict.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="X", help="The score above which you now say yes.")
    ] = None,
    equalise: Annotated[
        Literal["tpr", "both"],
        typer.Option(
            "--equalise", "--equalize", help="The true-positive rate, or the false-positive too."
        ),
    ] = "tpr",
    json: options.Json = None,
    seed: options.Seed = 0,
) -> None:
    """Show error rates by group, and fit decision rules that equalise them."""
    keywords = options.passed_on(locals(), "json")
    from unslant.report.terminal.probe import decisions_text

    if json:
        check_output(json, inputs=[file])
    with showing_progress():
        result = unslant.decisions(**keywords)
    if json:
        result.save(json)
    show([*decisions_text(result), *wrote(json)], result.warnings)
