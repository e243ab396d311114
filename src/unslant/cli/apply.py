from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress
from unslant.core.text import printable


def apply(
    transform: Annotated[
        str,
        typer.Argument(metavar="TRANSFORM", help="A file from `run` or `debias --save-transform`."),
    ],
    data: Annotated[
        str,
        typer.Argument(
            metavar="DATA",
            help="A Parquet file, a folder of them or a .npy matrix, here or at an address such "
            "as s3://; or any SOURCE of `debias`.",
        ),
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="OUT", help="A file or folder like DATA.")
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
    text_column: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Parquet: each row's text, of which a sample is checked against the transform's "
            "model. By default a column with a name such as `text`; '' for no check.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="The transform's model, if it is not found by name."),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, by file or by row group."),
    ] = None,
    force: options.Force = False,
) -> None:
    """Debias with a saved transform, without fitting again."""
    from unslant.report.treatment import what_was_done

    with showing_progress():
        treatment = unslant.apply(
            transform,
            data,
            output,
            column=column,
            word_column=word_column,
            text_column=text_column,
            model=model,
            scheduler=scheduler,
            force=force,
        ).treatment
    show([what_was_done(treatment), f"Wrote {printable(output)}."], treatment.warnings)
