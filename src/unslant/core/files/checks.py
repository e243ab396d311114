"""Checks that an output can be written, and never in an input's place.

Readers call `note_input` and writers call `check_output`. Inside `guarded`, whichever comes second
refuses a file that is both, so no command has to list what it reads.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from unslant.core.errors import UnslantError
from unslant.core.files.paths import (
    DATASET_MARK,
    MODEL_AUDIT,
    STAGING_PREFIX,
    real_path,
    side_files,
)

_FOLDER_MARKS = ("vocab/vectors", MODEL_AUDIT, DATASET_MARK)
"""A folder is only replaced if one of these files marks it as a model or as our dataset."""


@dataclass
class _FilesInUse:
    inputs: set[Path] = field(default_factory=set)
    outputs: set[Path] = field(default_factory=set)


_in_use: ContextVar[_FilesInUse | None] = ContextVar("files in use", default=None)


@contextmanager
def guarded() -> Iterator[None]:
    """Track the files of one command or public call, and give any I/O error a plain message."""
    token = _in_use.set(_current())
    try:
        yield
    except OSError as error:
        name = error.filename if isinstance(error.filename, str | Path) else None
        problem = f"Cannot use {name}" if name else "Reading or writing failed"
        raise UnslantError(
            f"{problem}: {error.strerror or error}. Check the path, its permissions and free space."
        ) from error
    finally:
        _in_use.reset(token)


def _current() -> _FilesInUse:
    return _in_use.get() or _FilesInUse()


def note_input(*paths: Path) -> None:
    """Record files or folders that are being read, so that no output takes their place."""
    in_use = _current()
    sources = [path for path in paths if not _is_staged(path)]
    in_use.inputs.update(sources)
    for output in in_use.outputs:
        _refuse_overlap(output, sources)


def note_written(path: Path) -> None:
    """Record that an output is finished, so that it may be read back."""
    _current().outputs.discard(path)


@contextmanager
def updating(path: Path) -> Iterator[None]:
    """Let this block, and no other code, both read and rewrite a file, such as a checkpoint."""
    in_use = _current()
    if real_path(path) in map(real_path, in_use.outputs):
        raise UnslantError(f"{path} is named for two outputs. Give each its own name.")
    check_output(path)
    in_use.outputs.discard(path)
    token = _in_use.set(None)
    try:
        yield
    finally:
        _in_use.reset(token)
    note_input(path)


def check_output(path: Path, *, inputs: Iterable[Path] = (), replace: bool = True) -> None:
    """Refuse an output path, or its side files, before the work that would fill it.

    `inputs` are files that have not been read yet, so that the refusal comes before that wait.
    """
    sources = [*inputs, *_current().inputs]
    if not os.path.isdir(path.parent):  # noqa: PTH112 (Path.is_dir raises on a name too long)
        raise UnslantError(f"Cannot write {path}: create the folder {path.parent} first.")
    check_target(path, sources)
    for target in _existing(path):
        if target.name in ("", ".."):
            raise UnslantError(f"{target} is a folder. Give a new name to write to.")
        if target.is_dir():
            if any(map(os.path.isdir, sources)) and not any(target.iterdir()):
                continue  # An empty folder may take the copy of a folder.
            if not any((target / name).is_file() for name in _FOLDER_MARKS):
                raise UnslantError(f"{target} is a folder. Give a new name to write to.")
        if not replace:
            raise UnslantError(f"{target} already exists. Pass --force to replace it.")
    _current().outputs.add(path)


def check_target(path: Path, sources: Iterable[Path] | None = None) -> None:
    """Refuse what even --force cannot allow: an impossible name, a device, a pipe or an input."""
    try:
        with suppress(FileNotFoundError):
            path.stat()
    except OSError as error:
        raise UnslantError(f"Cannot write {path}: {error.strerror}. Use another name.") from error
    _refuse_overlap(path, _current().inputs if sources is None else sources)
    for target in _existing(path):
        if not target.is_file() and not target.is_dir():
            raise UnslantError(
                f"{target} is not an ordinary file. Give the name of a file to write."
            )


def check_outputs(
    files: Iterable[Path | None],
    folder: Path | None,
    inputs: Sequence[Path] = (),
    *,
    replace: bool = True,
) -> None:
    """Refuse the names of a result's files, and of its figures' folder, before the work."""
    wanted = [path for path in files if path]
    for path in wanted:
        check_output(path, inputs=inputs, replace=replace)
    places = [real_path(path) for path in (*wanted, folder) if path]
    if twice := [path for path in places if places.count(path) > 1]:
        raise UnslantError(f"{twice[0]} is named for two outputs. Give each its own name.")
    steps = (folder, *folder.parents) if folder else ()
    if any(os.path.lexists(path) and not path.is_dir() for path in steps):
        raise UnslantError(f"A file is in the way of {folder}. Name a folder for the figures.")


def _existing(path: Path) -> Iterable[Path]:
    return filter(os.path.exists, (path, *side_files(path)))


def _is_staged(path: Path) -> bool:
    return any(part.startswith(STAGING_PREFIX) for part in path.parent.parts)


def _refuse_overlap(output: Path, sources: Iterable[Path]) -> None:
    """Refuse an output that is an input, lies inside one, or holds one."""
    for target in () if _is_staged(output) else _existing(output):
        for source in filter(os.path.exists, sources):
            one, other = real_path(target), real_path(source)
            holds_source = one in other.parents and target.name not in ("", "..")
            if target.samefile(source) or other in one.parents or holds_source:
                raise UnslantError(f"{target} is also an input. Write to another name.")
