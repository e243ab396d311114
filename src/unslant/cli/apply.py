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
    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA",
            help="A Parquet file, a folder of them, a .npy matrix, or any SOURCE of `debias`.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="A file or folder like DATA.")
    ],
    column: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Parquet: the vectors. By default, the only such column."
        ),
    ] = None,
    word_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Parquet: each row's word, if the rows are words."),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, one task for each file."),
    ] = None,
    force: options.Force = False,
) -> None:
    """Debias with a saved transform, without fitting again."""
    from unslant.report.summary import what_was_done

    with showing_progress():
        treatment = unslant.apply(
            transform,
            data,
            output,
            column=column,
            word_column=word_column,
            scheduler=scheduler,
            force=force,
        ).treatment
    show([what_was_done(treatment), f"Wrote {printable(str(output))}."], treatment.warnings)
