from typing import Annotated

import typer

import unslant
from unslant.cli import options
from unslant.cli.output import show, showing_progress


def replicate(
    source: options.Source,
    treat_as: Annotated[
        str | None,
        typer.Option(
            "--as",
            metavar="NAME",
            help="What SOURCE is, if it is not recognised: google-news, google-news-cut, "
            "glove-42b or numberbatch.",
        ),
    ] = None,
) -> None:
    """Print the write-ups' published figures beside measured ones."""
    from unslant.report.terminal.words import replication_text

    with showing_progress():
        result = unslant.replicate(source, treat_as=treat_as)
    show(replication_text(result))
