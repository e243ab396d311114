"""The console, and the parts that every command's output is made of."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table

from unslant.text import printable

_PIPE_WIDTH = 120


def console(*, stderr: bool = False) -> Console:
    """A console that takes no text for markup, so that a token such as `[red]` stays text."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = max(made.width, _PIPE_WIDTH)
    return made


def table(*headings: str) -> Table:
    """A heading that starts with `>` marks a column of numbers."""
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for heading in headings:
        if heading.startswith(">"):
            made.add_column(heading[1:], justify="right", no_wrap=True)
        else:
            made.add_column(heading, overflow="fold")
    return made


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        console(stderr=True).print(f"Warning: {printable(warning)}", soft_wrap=True)
