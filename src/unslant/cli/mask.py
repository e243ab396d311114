from pathlib import Path
from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress, wrote


def mask(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Documents, as CSV, JSON Lines or Parquet.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT", help="The copy, in FILE's format.")
    ],
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column", metavar="NAME", help="A column to mask. By default, text and any title."
        ),
    ] = None,
    name_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The column of people's names. By default, any name."),
    ] = None,
    force: options.Force = False,
) -> None:
    """Take names, Mr and Ms, and he and she out of documents."""
    keywords = options.passed_on(locals())
    with showing_progress():
        result = unslant.mask_file(**keywords)
    counts = (
        f"Changed {result.rows_changed:,} of {result.rows:,} rows. A name was given and removed in "
        f"{result.names_told:,}, and found and removed in {result.names_found:,}."
    )
    left = (
        "Other words can still tell a person's gender or origin. Test what is decided from these "
        "texts with `unslant decisions`."
    )
    show([counts, left, *wrote(output)], result.warnings)
