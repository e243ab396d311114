"""The `unslant` command. Each subcommand makes one library call and prints its result.

Modules here import the library inside their functions, so that `--help` starts at once.
"""

import gc
import io
import os
import sys
import warnings
from collections import Counter
from importlib.metadata import version
from typing import Any

import typer

from unslant.cli import files, main_job, systems, words
from unslant.cli.help import Command, Commands
from unslant.cli.options import flag, with_groups_expanded
from unslant.cli.output import showing_notices, showing_progress
from unslant.core.errors import UnslantError
from unslant.core.files import guarded
from unslant.core.text import printable

COMMANDS = (
    *(main_job.run, main_job.audit, main_job.compare, main_job.debias),
    *(systems.mask, systems.decisions, systems.probe),
    *(words.word, words.analogies, words.gendered, words.sentiment),
    *(words.retrofit, words.replicate),
    *(files.apply, files.report, files.convert, files.info, files.sources, files.spec),
)

app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class _Command(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer would keep the last of two values, and drop the first in silence."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and not option.multiple and not getattr(option, "is_flag", False):
                ctx.fail(f"{option.opts[0]} takes one value, and is given {count} times. Keep one.")
        return super().parse_args(ctx, args)


for command in COMMANDS:
    app.command(cls=_Command)(with_groups_expanded(command))


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"unslant {version('unslant')}")
        raise typer.Exit


@app.callback()
def _root(
    _: bool = flag("--version", "Show the version and exit.", callback=_show_version),
) -> None:
    """Find the social bias in a search or in word vectors, remove it, and see what stayed.

    \b
    A search:      unslant run MODEL --documents cvs/ --queries jobs/
    Word vectors:  unslant run vectors.bin
    """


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
        with guarded(), showing_notices(), showing_progress():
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
