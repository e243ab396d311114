"""Progress on standard error while a call runs, and its result on standard output."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from unslant.core import progress
from unslant.core.text import joined, printable

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import Progress


class _Notices(logging.Handler):
    """Prints each notice once, however often its file is read."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._shown:
            self._shown.add(message)
            typer.echo(message, file=sys.stderr)


@contextmanager
def showing_notices() -> Iterator[None]:
    handler, level = _Notices(), progress.LOGGER.level
    progress.LOGGER.addHandler(handler)
    progress.LOGGER.setLevel(logging.INFO)
    try:
        yield
    finally:
        progress.LOGGER.removeHandler(handler)
        progress.LOGGER.setLevel(level)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Bars in a terminal, for as long as a step runs. In a log, a line for each outermost step."""
    bars: Progress | None = None

    @contextmanager
    def listener(description: str) -> Iterator[progress.Report]:
        nonlocal bars
        if not (bars and bars.tasks):
            bars = _started_bars(description)
        shown = bars
        task = shown.add_task(printable(description), total=None)
        try:
            yield lambda share: shown.update(task, total=1, completed=share)
        finally:
            if len(shown.tasks) == 1:
                shown.live.stop()
            shown.remove_task(task)

    try:
        with progress.listening(listener):
            yield
    finally:
        # After an error, a step inside a generator may still be open.
        if bars:
            bars.live.stop()


def _started_bars(description: str) -> "Progress":
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    from unslant.report.terminal.console import console

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    bars = Progress(*columns, console=console(stderr=True), transient=True)
    if bars.console.is_interactive:
        bars.start()
    else:
        bars.console.print(f"{printable(description)} ...", soft_wrap=True)
    return bars


def show(parts: Iterable["RenderableType"], warnings: Iterable[str] = ()) -> None:
    from unslant.report.terminal.console import console, put, warn

    warn(warnings)
    output = console()
    for part in parts:
        put(output, part)


def wrote(*files: Path | None, figures: Path | None = None) -> list[str]:
    """A closing line that names what was written, if anything."""
    parts = [str(path) for path in files if path] + [f"the figures in {figures}"] * bool(figures)
    return [printable(f"Wrote {joined(parts)}.")] if parts else []
