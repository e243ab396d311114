"""Output that appears whole or not at all, and never in an input's place.

Readers call `note_input` and writers call `check_output`. Inside `guarded`, whichever comes second
refuses a file that is both, so no command has to list what it reads.
"""

import gc
import hashlib
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from unslant.core.errors import UnslantError

PathLike = str | os.PathLike[str]

MODEL_AUDIT = "unslant-audit.json"
DATASET_MARK = "_UNSLANT"
"""An empty file in each Parquet dataset written here, so that it may be replaced."""
_FOLDER_MARKS = ("vocab/vectors", MODEL_AUDIT, DATASET_MARK)
"""A folder is only replaced if one of these files marks it as a model or as our dataset."""
_STAGING_PREFIX = ".unslant-"
"""Starts the name of each folder that holds unfinished output."""
_LOCK = f"{_STAGING_PREFIX}lock"


def user_path(given: PathLike) -> Path:
    """With `~` expanded. A name such as `~old.bin`, which is nobody's home, stays as it is."""
    try:
        is_possible = b"\0" not in os.fsencode(given)
    except UnicodeError:
        is_possible = False
    if not is_possible:
        raise UnslantError(f"{os.fspath(given)!r} cannot be a file's name. Check the path.")
    return Path(os.path.expanduser(given))  # noqa: PTH111 (Path's raises on such a name)


def real_path(path: Path) -> Path:
    """Where any links lead. `Path.resolve` would raise on a loop of them."""
    return Path(os.path.realpath(path))


def _is_staged(path: Path) -> bool:
    return any(part.startswith(_STAGING_PREFIX) for part in path.parent.parts)


def side_files(path: Path) -> list[Path]:
    """Where the vocabulary of a bare matrix is written: as lines, or else as JSON."""
    return [path.parent / f"{path.name}.vocab.{kind}" for kind in ("txt", "json")]


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UnslantError(
            f"Cannot make the folder {folder}: {error.strerror}. Name another."
        ) from error


def sha256_of(paths: Iterable[Path]) -> str:
    """The hash of the files' bytes, one file after another."""
    digest = hashlib.sha256()
    for path in paths:
        try:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        except OSError as error:
            raise UnslantError(f"Cannot read {path}: {error.strerror}. Check the file.") from error
    return digest.hexdigest()


def cache_folder() -> Path:
    if chosen := os.environ.get("UNSLANT_CACHE"):
        return user_path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "unslant"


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


@contextmanager
def updating(path: Path) -> Iterator[None]:
    """Let this block, and no other code, both read and rewrite a file of unfinished work."""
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
    _check_target(path, sources)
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


def _check_target(path: Path, sources: Iterable[Path] | None = None) -> None:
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


def _refuse_overlap(output: Path, sources: Iterable[Path]) -> None:
    """Refuse an output that is an input, lies inside one, or holds one."""
    for target in () if _is_staged(output) else _existing(output):
        for source in filter(os.path.exists, sources):
            one, other = real_path(target), real_path(source)
            holds_source = one in other.parents and target.name not in ("", "..")
            if target.samefile(source) or other in one.parents or holds_source:
                raise UnslantError(f"{target} is also an input. Write to another name.")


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
    _check_target(path)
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
            _current().outputs.discard(path)  # A finished output may be read back.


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
    return path.parent / f"{_STAGING_PREFIX}{secrets.token_hex(6)}.{suffix}"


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
