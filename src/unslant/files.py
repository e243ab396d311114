"""Output that appears whole or not at all."""

import hashlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from unslant.errors import UnslantError

PathLike = str | os.PathLike[str]

MODEL_AUDIT = "unslant-audit.json"
_MODEL_FILES = ("vocab/vectors", MODEL_AUDIT)
"""A folder is only ever replaced if it holds one of these, which mark it as a model."""

DATASET_MARK = "_UNSLANT"
"""An empty file in each Parquet dataset written here, so that it too may be replaced."""


def side_files(path: Path) -> list[Path]:
    """Where the vocabulary of a bare matrix is written: as lines, or else as JSON."""
    return [path.parent / f"{path.name}.vocab.{kind}" for kind in ("txt", "json")]


def check_output(path: Path, *, inputs: Iterable[Path] = (), replace: bool = True) -> None:
    """Refuse an output path, or its side files, before the work that would fill it."""
    sources = [source for source in inputs if source.exists()]
    if not os.path.isdir(path.parent):  # noqa: PTH112 (Path.is_dir raises on a name too long)
        raise UnslantError(f"Cannot write {path}: create the folder {path.parent} first.")
    for target in filter(os.path.exists, (path, *side_files(path))):
        if any(_overlap(target, source) for source in sources):
            raise UnslantError(f"{target} is also an input. Write to another name.")
        if target.name in ("", ".."):
            raise UnslantError(f"{target} is a folder. Give a new name to write to.")
        if target.is_dir():
            if any(source.is_dir() for source in sources) and not any(target.iterdir()):
                continue
            if not any((target / name).is_file() for name in (*_MODEL_FILES, DATASET_MARK)):
                raise UnslantError(f"{target} is a folder. Give a new name to write to.")
        elif not target.is_file():
            raise UnslantError(
                f"{target} is not an ordinary file. Give the name of a file to write."
            )
        if not replace:
            raise UnslantError(f"{target} already exists. Pass --force to replace it.")


def check_outputs(
    files: Iterable[Path | None],
    folder: Path | None,
    inputs: Sequence[Path],
    *,
    replace: bool = True,
) -> None:
    """Refuse the names of a result's files, and of its figures' folder, before the work."""
    wanted = [path for path in files if path]
    for path in wanted:
        check_output(path, inputs=inputs, replace=replace)
    places = [path.resolve() for path in (*wanted, folder) if path]
    if twice := [path for path in places if places.count(path) > 1]:
        raise UnslantError(f"{twice[0]} is named for two outputs. Give each its own name.")
    if folder and any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise UnslantError(f"A file is in the way of {folder}. Name a folder for the figures.")


def _overlap(target: Path, source: Path) -> bool:
    one, other = target.resolve(), source.resolve()
    holds_source = one in other.parents and target.name not in ("", "..")
    return target.samefile(source) or other in one.parents or holds_source


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path for a file or folder, and move it to `path` if the block succeeds.

    The temporary path has the final name, in a folder of its own. Side files that are written
    next to it move with it.
    """
    # A name such as `../out`, given from inside `out`, leads elsewhere once `out` is set aside.
    folder = Path(os.path.realpath(path.parent))
    staging = folder / f".unslant-{secrets.token_hex(6)}.part"
    try:
        staging.mkdir()
        temporary = staging / path.name
        yield temporary
        _move_all(temporary, folder / path.name)
    except OSError as error:
        raise UnslantError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check the folder's permissions and free space."
        ) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _move_all(temporary: Path, path: Path) -> None:
    if os.path.lexists(path) and path.is_dir() != temporary.is_dir():
        kind = "folder" if temporary.is_dir() else "file"
        raise UnslantError(f"The output is a {kind} and {path} is not. Write to another name.")
    if path.is_file():
        # A full disk may only show when the data is flushed, so flush while the old file stands.
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
    made = [file for file in temporary.parent.iterdir() if file != temporary]
    if temporary.is_file() and not made:
        temporary.replace(path)
        return
    # Several renames are not one step, so what they replace is set aside until all are done.
    aside = Path(tempfile.mkdtemp(dir=temporary.parent))
    old = {path, *(side_files(path) if made else ()), *(path.parent / f.name for f in made)}
    moves = [(file, aside / file.name) for file in old if os.path.lexists(file)]
    moves += [(file, path.parent / file.name) for file in (*made, temporary)]
    with ExitStack() as undo:
        for source, target in moves:
            undo.callback(_move_back, source, target)
            source.rename(target)
        undo.pop_all()


def _move_back(source: Path, target: Path) -> None:
    if not os.path.lexists(source):
        target.rename(source)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UnslantError(
            f"Cannot make the folder {folder}: {error.strerror}. Name another."
        ) from error


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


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
