"""Output that appears whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from unslant.errors import UnslantError

PathLike = str | os.PathLike[str]


def check_output(path: Path, *, inputs: Iterable[Path] = (), replace: bool = True) -> None:
    """Refuse an output path before the work that would fill it."""
    if path.is_dir():
        raise UnslantError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise UnslantError(f"Cannot write {path}: create the folder {path.parent} first.")
    if not path.exists():
        return
    if not path.is_file():
        raise UnslantError(f"{path} is not an ordinary file. Give the name of a file to write.")
    if any(path.samefile(source) for source in inputs):
        raise UnslantError(f"{path} is also an input. Write to another name.")
    if not replace:
        raise UnslantError(f"{path} already exists. Pass --force to replace it.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` if the block succeeds."""
    temporary = path.with_name(f".unslant-{secrets.token_hex(6)}.part")
    try:
        yield temporary
        temporary.replace(path)
    except OSError as error:
        raise UnslantError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Check the folder's permissions and free space."
        ) from error
    finally:
        if temporary.exists():
            temporary.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")
