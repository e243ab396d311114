"""Writing under a temporary name, and moving the result into place."""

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


@dataclass(frozen=True)
class _Staged:
    temporary: Path
    path: Path
    """The name that was asked for, which may be a link."""


@dataclass
class _Batch:
    places: set[Path]
    cleanup: ExitStack
    waiting: dict[Path, _Staged] = field(default_factory=dict)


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
    staging = real_path(place).parent / f"{STAGING_PREFIX}{secrets.token_hex(6)}.part"
    staged, batch = _Staged(staging / path.name, place), _batch.get()
    with _explained(path), ExitStack() as cleanup:
        cleanup.callback(shutil.rmtree, staging, ignore_errors=True)
        staging.mkdir()
        yield staged.temporary
        if batch and not batch.places.isdisjoint((place, place.parent)):
            batch.waiting[place] = staged
            batch.cleanup.push(cleanup.pop_all())
        else:
            _move_all([staged])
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
        # Windows will not move a file that is mapped, as a copy that was read back may still be.
        gc.collect()
        with _explained(next(iter(batch.waiting), Path())):
            _move_all(list(batch.waiting.values()))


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


def _move_all(outputs: list[_Staged]) -> None:
    new = [move for staged in outputs for move in _moves(staged)]
    for source, target in new:
        if source and target.exists():
            _copy_owner_and_mode(source, target)
    if len(new) == 1 and outputs[0].temporary.is_file():
        outputs[0].temporary.replace(new[0][1])
        return
    # Several renames are not one step, so all that they replace is first set aside. Even a
    # process that is killed here leaves no new file beside an old one.
    with ExitStack() as cleanup, ExitStack() as undo:
        old = []
        for target in filter(os.path.lexists, (target for _, target in new)):
            aside = target.parent / f"{STAGING_PREFIX}{secrets.token_hex(6)}.old"
            old.append((target, aside))
        for source, target in (*old, *((s, t) for s, t in new if s)):
            undo.callback(_move_back, source, target)
            source.rename(target)
        undo.pop_all()
        for _, aside in old:
            cleanup.callback(shutil.rmtree if aside.is_dir() else Path.unlink, aside)


def _moves(staged: _Staged) -> Iterator[tuple[Path | None, Path]]:
    """Each new file and where it goes. An old side file that has no successor gets None."""
    temporary, path = staged.temporary, staged.path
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
