"""Progress on standard error while a call runs, and its result on standard output."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from unslant.core import progress
from unslant.core.progress import LOGGER
from unslant.core.text import printable

if TYPE_CHECKING:
    from rich.console import RenderableType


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
    handler, level = _Notices(), LOGGER.level
    LOGGER.addHandler(handler)
    LOGGER.setLevel(logging.INFO)
    try:
        yield
    finally:
        LOGGER.removeHandler(handler)
        LOGGER.setLevel(level)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Bars in a terminal; in a log, a line for each step."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    from unslant.report.terminal.console import console

    errors = console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    bars = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)

    @contextmanager
    def listener(description: str) -> Iterator[progress.Report]:
        if not errors.is_terminal and not bars.tasks:
            errors.print(f"{printable(description)} ...", soft_wrap=True)
        task = bars.add_task(printable(description), total=None)
        try:
            yield lambda share: bars.update(task, total=1, completed=share)
        finally:
            bars.remove_task(task)

    with bars, progress.listening(listener):
        yield


def show(parts: Iterable["RenderableType"], warnings: Iterable[str] = ()) -> None:
    from unslant.report.terminal.console import console, put, warn

    warn(warnings)
    output = console()
    for part in parts:
        put(output, part)


def wrote(*files: Path | None, figures: Path | None = None) -> list[str]:
    """A closing line that names what was written, if anything."""
    parts = [str(path) for path in files if path] + [f"the figures in {figures}"] * bool(figures)
    return [printable(f"Wrote {' and '.join(parts)}.")] if parts else []
