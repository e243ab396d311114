"""The `unslant` command. Each subcommand makes one library call and prints its result.

Modules here import the library inside their functions, so that `--help` starts at once.
"""

import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from unslant.errors import UnslantError
from unslant.text import printable

COMMANDS = (
    "run",
    "audit",
    "compare",
    "word",
    "report",
    "debias",
    "apply",
    "gendered",
    "analogies",
    "sentiment",
    "probe",
    "decisions",
    "replicate",
    "spec",
    "convert",
    "info",
    "sources",
)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name in COMMANDS:
    app.command()(getattr(import_module(f"unslant.cli.{name}"), name))


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"unslant {version('unslant')}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the social bias in word embeddings, remove it, and see what went and what stayed."""


def main() -> None:
    try:
        app(prog_name="unslant")
    except UnslantError as error:
        typer.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(1)
