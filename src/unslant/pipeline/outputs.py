"""The names that a command is to write to."""

from collections.abc import Iterable
from pathlib import Path

from unslant.errors import UnslantError
from unslant.files import check_output


def check_outputs(files: Iterable[Path | None], folder: Path | None, inputs: list[Path]) -> None:
    """Refuse the names of a result's files, and of its figures' folder, before the work."""
    wanted = [path for path in files if path]
    for path in wanted:
        check_output(path, inputs=inputs)
    places = [path.resolve() for path in (*wanted, folder) if path]
    if twice := [path for path in places if places.count(path) > 1]:
        raise UnslantError(f"{twice[0]} is named for two outputs. Give each its own name.")
    if folder and any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise UnslantError(f"A file is in the way of {folder}. Name a folder for the figures.")
