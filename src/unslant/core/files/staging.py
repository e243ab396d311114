"""Output that appears whole or not at all: it is written aside, and then moved into place."""

import gc
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from unslant.core.errors import UnslantError
from unslant.core.files.checks import check_target, note_written
from unslant.core.files.paths import STAGING_PREFIX, make_folder, real_path, side_files

_LOCK = f"{STAGING_PREFIX}lock"


@dataclass
class _Batch:
    places: set[Path]
    cleanup: ExitStack
    waiting: dict[Path, Path] = field(default_factory=dict)
    """The temporary path of each finished output."""
    spent: list[Path] = field(default_factory=list)


_batch: ContextVar[_Batch | None] = ContextVar("batch", default=None)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path for a file or folder, and move it to `path` if the block succeeds.

    The temporary path has the final name, in a folder of its own. Side files that are written
    next to it move with it. What is replaced keeps its mode, and a link keeps leading to it.
    """
    check_target(path)
    # A name such as `../out`, given from inside `out`, leads elsewhere once `out` is set aside.
    place = real_path(path.parent) / path.name
    staging = _hidden_beside(real_path(place), "part")
    temporary, batch = staging / path.name, _batch.get()
    with _explained(path), ExitStack() as cleanup:
        cleanup.callback(shutil.rmtree, staging, ignore_errors=True)
        staging.mkdir()
        yield temporary
        if batch and not batch.places.isdisjoint((place, place.parent)):
            batch.waiting[place] = temporary
            batch.cleanup.push(cleanup.pop_all())
        else:
            _move_all({place: temporary})
            note_written(path)


@contextmanager
def together(*outputs: Path | None, folder: Path | None = None) -> Iterator[None]:
    """These outputs, and any in `folder`, all appear when the block ends, or none of them does."""
    places = [real_path(path.parent) / path.name for path in outputs if path]
    places += [real_path(folder)] if folder else []
    if outer := _batch.get():
        outer.places.update(places)
        yield
        return
    with ExitStack() as cleanup:
        batch = _Batch(set(places), cleanup)
        cleanup.callback(_batch.reset, _batch.set(batch))
        yield
        if batch.waiting:
            # Windows will not move a file that is mapped, as a copy that was read back may be.
            gc.collect()
        with _explained(next(iter(batch.waiting), Path())):
            _move_all(batch.waiting)
    for path in batch.spent:
        path.unlink(missing_ok=True)


def delete_when_written(checkpoint: Path) -> None:
    """Delete a file of unfinished work, but not before the outputs have their names."""
    if batch := _batch.get():
        batch.spent.append(checkpoint)
    else:
        checkpoint.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make a folder, and keep other runs out of it. The system lifts a killed process's lock."""
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        for made in reversed([path for path in (folder, *folder.parents) if not path.exists()]):
            stack.callback(_remove_if_empty, made)
        make_folder(folder)
        with _explained(folder):
            try:
                stack.enter_context(FileLock(folder / _LOCK, timeout=0))
            except Timeout:
                raise UnslantError(
                    f"Another run is writing to {folder}. Wait for it, or name another folder."
                ) from None
        try:
            yield
        finally:
            # Windows refuses this, and removes the file itself when the lock is released.
            with suppress(OSError):
                (folder / _LOCK).unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnslantError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check the folder's permissions and free space."
        ) from error


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _hidden_beside(path: Path, suffix: str) -> Path:
    return path.parent / f"{STAGING_PREFIX}{secrets.token_hex(6)}.{suffix}"


def _move_all(temporaries: dict[Path, Path]) -> None:
    moves = [move for path, temporary in temporaries.items() for move in _moves(temporary, path)]
    new = [(source, target) for source, target in moves if source]
    for source, target in new:
        if target.exists():
            _copy_owner_and_mode(source, target)
    if len(moves) == 1 and new[0][0].is_file():
        Path.replace(*new[0])
        return
    # Several renames are not one step, so all that they replace is first set aside. Even a
    # process that is killed here leaves no new file beside an old one.
    old = [(path, _hidden_beside(path, "old")) for _, path in moves if os.path.lexists(path)]
    with ExitStack() as cleanup, ExitStack() as undo:
        for source, target in (*old, *new):
            undo.callback(_move_back, source, target)
            source.rename(target)
        undo.pop_all()
        for _, aside in old:
            cleanup.callback(shutil.rmtree if aside.is_dir() else Path.unlink, aside)


def _moves(temporary: Path, path: Path) -> Iterator[tuple[Path | None, Path]]:
    """Each new file and where it goes. An old side file that has no successor gets None."""
    if path.exists() and path.is_dir() != temporary.is_dir():
        kind = "folder" if temporary.is_dir() else "file"
        raise UnslantError(f"The output is a {kind} and {path} is not. Write to another name.")
    beside = {path.parent / f.name: f for f in temporary.parent.iterdir() if f != temporary}
    if beside and path.is_symlink() and not all(name.is_symlink() for name in beside):
        raise UnslantError(
            f"{path} is a link, and this format has several files. Write to {real_path(path)}."
        )
    for name in dict.fromkeys([*beside, *side_files(path)] if beside else ()):
        yield (beside[name], real_path(name)) if name in beside else (None, name)
    yield temporary, real_path(path)


def _move_back(source: Path, target: Path) -> None:
    if not os.path.lexists(source):
        target.rename(source)


def _copy_owner_and_mode(new: Path, old: Path) -> None:
    """Give a new file or folder the owner and mode of the one that it replaces."""
    if new.is_dir():
        for inner in new.iterdir():
            if (old / inner.name).exists() and (old / inner.name).is_dir() == inner.is_dir():
                _copy_owner_and_mode(inner, old / inner.name)
    else:
        # A full disk may only show when the data is flushed, so flush while the old file stands.
        with new.open("rb+") as file:
            os.fsync(file.fileno())
    status = old.stat()
    # Only root may give a file away, and some file systems keep neither owners nor modes.
    for owners in ((-1, status.st_gid), (status.st_uid, -1)) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(new, *owners)
    with suppress(PermissionError):
        new.chmod(stat.S_IMODE(status.st_mode))
