"""Where files are: the paths that users give, and the names that Unslant reserves."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from unslant.core.errors import UnslantError

PathLike = str | os.PathLike[str]

MODEL_AUDIT = "unslant-audit.json"
DATASET_MARK = "_UNSLANT"
"""An empty file in each Parquet dataset written here, so that it may be replaced."""
STAGING_PREFIX = ".unslant-"
"""Starts the name of each folder that holds unfinished output."""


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
