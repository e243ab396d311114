"""A folder of Parquet files, partitioned or not, and the other files that lie among them."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.files import DATASET_MARK
from unslant.core.text import listed
from unslant.vectors.formats.parquet_io import arrow, is_parquet

_SUMMARY = "_metadata"
_SCHEMA = "_common_metadata"
_TABLE_LOGS = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


@dataclass(frozen=True)
class Dataset:
    """Every path is relative to `folder`."""

    folder: Path
    data: tuple[Path, ...]
    others: tuple[Path, ...]
    hidden: tuple[Path, ...]
    """Left out: checksums that would go stale, and work in progress that holds old vectors."""

    @classmethod
    def open(cls, folder: Path) -> "Dataset":
        for log, kind in _TABLE_LOGS.items():
            if any(folder.glob(log)):
                raise UnslantError(
                    f"{folder} is a table in {kind} format, whose log would not match new files. "
                    "Export it as plain Parquet first."
                )
        data: list[Path] = []
        others: list[Path] = []
        hidden: list[Path] = []
        for path in _walk(folder, ()):
            relative = Path(*path.relative_to(folder).parts)
            if _is_hidden(path):
                hidden.append(relative)
            elif path.name not in (_SUMMARY, _SCHEMA) and is_parquet(path):
                data.append(relative)
            else:
                others.append(relative)
        return cls(folder, tuple(data), tuple(others), tuple(hidden))

    @property
    def warnings(self) -> tuple[str, ...]:
        names = [str(path) for path in self.hidden if path.suffix != ".crc"]
        return (f"Hidden in {self.folder}, and not copied: {listed(names)}.",) if names else ()

    def complete(self, copy: Path) -> None:
        """Add the other files to a folder that holds the new data files."""
        for path in self.others:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            if path.name == _SUMMARY:
                self._summarise(copy, path)
            else:
                with (self.folder / path).open("rb") as old, (copy / path).open("wb") as new:
                    shutil.copyfileobj(old, new)
        (copy / DATASET_MARK).touch()

    def _summarise(self, copy: Path, summary: Path) -> None:
        """Rebuild a `_metadata` file, whose offsets of row groups are wrong for the new files."""
        merged = None
        try:
            old = _footer(self.folder / summary)
            groups = map(old.row_group, range(old.num_row_groups))
            names = dict.fromkeys(group.column(0).file_path for group in groups)
            known = {path for path in self.data if summary.parent in path.parents}
            for name in (name for name in names if summary.parent / name in known):
                footer = _footer(copy / summary.parent / name)
                footer.set_file_path(name)
                if merged is None:
                    merged = footer
                else:
                    merged.append_row_groups(footer)
        except (RuntimeError, arrow().ArrowException) as error:
            raise UnslantError(
                f"{self.folder / summary} does not describe its files ({error}). Delete it."
            ) from error
        if merged is not None:
            with (copy / summary).open("wb") as file:
                merged.write_metadata_file(file)


def _footer(path: Path) -> Any:
    with path.open("rb") as file:
        return arrow("pyarrow.parquet").read_metadata(file)


def _is_hidden(path: Path) -> bool:
    """As Spark and pyarrow see it: `_temporary` is hidden, and the partition `_day=1` is not."""
    is_private = path.name.startswith("_") and "=" not in path.name and path.is_dir()
    return is_private or path.name.startswith(".")


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Files, and hidden folders unopened, in order of name. Links are followed."""
    if folder.resolve() in above:
        raise UnslantError(f"{folder} links to a folder that holds it. Remove the link.")
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not _is_hidden(path):
            yield from _walk(path, (*above, folder.resolve()))
        else:
            yield path
