"""The console, and the parts that every command's output is made of."""

from collections.abc import Iterable

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.constrain import Constrain
from rich.segment import Segment, Segments
from rich.table import Table

from unslant.core.text import printable

_PIPE_WIDTH = 120
_SCREEN_WIDTH = 80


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


def narrow(*parts: RenderableType) -> RenderableType:
    """Wrapped at 80 columns, in a pipe too, so that it can be pasted anywhere."""
    return Constrain(Group(*parts), _SCREEN_WIDTH)


def put(output: Console, part: RenderableType) -> None:
    """Print with no spaces at the ends of lines. In a pipe, a plain string stays on one line,
    and a command always does, so that it can be pasted."""
    if isinstance(part, str) and (part.startswith("unslant ") or not output.is_terminal):
        output.print(part, soft_wrap=True)
        return
    for line in output.render_lines(part, pad=False):
        length = cell_len("".join(segment.text for segment in line).rstrip())
        output.print(Segments([*Segment.adjust_line_length(line, length), Segment.line()]), end="")


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        put(console(stderr=True), f"Warning: {printable(warning)}")
