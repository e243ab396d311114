"""The `unslant` command. Each subcommand makes one library call and prints its result.

Modules here import the library inside their functions, so that `--help` starts at once.
"""

import gc
import io
import os
import sys
import warnings
from collections import Counter
from importlib import import_module
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from unslant.cli.output import showing_notices
from unslant.core.errors import UnslantError
from unslant.core.files import guarded
from unslant.core.text import printable

COMMANDS = (
    "run",
    "audit",
    "compare",
    "word",
    "report",
    "debias",
    "apply",
    "retrofit",
    "mask",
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


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer would keep the last of two values, and drop the first in silence."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and not option.multiple and not getattr(option, "is_flag", False):
                ctx.fail(f"{option.opts[0]} takes one value, and is given {count} times. Keep one.")
        return super().parse_args(ctx, args)


for name in COMMANDS:
    app.command(cls=_Command)(getattr(import_module(f"unslant.cli.{name}"), name))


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
    warnings.filterwarnings("ignore", "'C' was deprecated", FutureWarning)  # See pyproject.toml.
    # At Python's default, a run spends a twentieth of its time looking for garbage.
    gc.set_threshold(20_000)
    # NumPy's and SciPy's idle threads would otherwise spin, and take the cores from each other.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    # A pipe on Windows, or an old locale, cannot carry every character.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with guarded(), showing_notices():
            app(prog_name="unslant")
    except UnslantError as error:
        typer.echo(f"Error: {printable(str(error))}", err=True)
        _drop_unwritable_output()
        sys.exit(1)


def _drop_unwritable_output() -> None:
    """Python would try once more on its way out, and print the error again."""
    try:
        typer.echo(nl=False)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
