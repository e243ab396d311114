"""Paths such as `s3://bucket/key`. They come from universal-pathlib, and act as `Path` does."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.core.files import DATASET_MARK, PathLike, user_path

_ADDRESS = re.compile(r"[a-z][a-z0-9+]+://", re.I)


def is_remote(path: object) -> bool:
    return not isinstance(path, Path)


def located(name: PathLike) -> Path:
    """A local path, or a remote one. Endpoints and credentials are the back end's own settings."""
    if not isinstance(name, str) or not _ADDRESS.match(name):
        return user_path(name)
    library = optional("upath", "remote", f"The address {name}")
    try:
        # A cached listing would miss what the workers write.
        path = library.UPath(name, use_listings_cache=False)
        if path.protocol in ("file", "local"):
            return Path(path.path)
        path.fs  # noqa: B018 (It loads the back end.)
    except (ImportError, ValueError, TypeError) as error:
        raise UnslantError(
            f'Cannot open {name} ({error}). For s3://, run `pip install ".[remote]"` in your clone '
            "of Unslant. For another kind of address, install its fsspec back end."
        ) from error
    return cast(Path, path)


@contextmanager
def reaching(*paths: Path | None) -> Iterator[None]:
    """Report any failure as that of the remote `paths`, since back ends share no error type."""
    try:
        yield
    except Exception as error:
        remote = [str(path) for path in paths if path and is_remote(path)]
        if isinstance(error, UnslantError) or not remote:
            raise
        raise UnslantError(
            f"Cannot use {' or '.join(remote)} ({type(error).__name__}: {error}). Check the "
            "address, the credentials and the endpoint, such as AWS_ENDPOINT_URL."
        ) from error


def check_output(path: Path, source: Path, *, replace: bool) -> None:
    """As `files.check_output`, for a remote output."""
    if path == source or path in source.parents:
        raise UnslantError(f"{path} is also an input. Write to another name.")
    if not path.name or not path.parents[-1].exists():
        raise UnslantError(f"Cannot write {path}. Give a new name inside a bucket that exists.")
    if path.is_dir() and not (path / DATASET_MARK).exists():
        raise UnslantError(f"{path} is a folder. Give a new name to write to.")
    if not replace and path.exists():
        raise UnslantError(f"{path} already exists. Pass --force to replace it.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """As `files.replacing`. A store has no rename of a folder, so the files move one by one."""
    staging: Any = path.parent / f".unslant-{secrets.token_hex(6)}.part"
    store = staging.fs
    try:
        staging.mkdir(parents=True, exist_ok=True)
        yield staging / path.name
        if path.exists() and path.is_dir() != (staging / path.name).is_dir():
            raise UnslantError(f"{path} is not the same kind as the output. Write to another name.")
        folder, root = staging.parent.path.rstrip("/"), staging.path
        stale = set(store.find(cast(Any, path).path))
        # The mark goes first, so that --force may replace what an interruption leaves.
        for file in sorted(store.find(root), key=lambda name: not name.endswith(DATASET_MARK)):
            target = folder + file[file.index(staging.name) + len(staging.name) :]
            store.makedirs(target.rpartition("/")[0], exist_ok=True)
            store.mv(file, target)
            stale.discard(target)
        for file in stale:
            store.rm_file(file)
    finally:
        with suppress(OSError):
            remove_folder(staging)


def remove_folder(folder: Any) -> None:
    with suppress(FileNotFoundError):  # A store has no empty folders.
        folder.fs.rm(folder.path, recursive=True)
