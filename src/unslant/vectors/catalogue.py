"""Published embeddings by name: downloaded once, checked, and cached."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.files import cache_folder
from unslant.vectors.formats.origin import Origin
from unslant.vectors.formats.registry import format_of

_BUFFER_BYTES = 2**20
_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    url: str
    terms: str
    rows: int | None = None
    size: int | None = None
    checksum: str | None = None

    @property
    def path(self) -> Path:
        return cache_folder() / self.url.rpartition("/")[2]


@cache
def catalogue() -> dict[str, Entry]:
    entries = tomllib.loads((files("unslant.vectors") / "catalogue.toml").read_text("utf-8"))
    return {name: Entry(name, **fields) for name, fields in entries.items()}


def download(entry: Entry) -> Path:
    """The entry's file. Only a download that passed its checks ever has that name."""
    path = entry.path
    if path.is_file() and entry.size in (None, path.stat().st_size):
        return path
    import pooch  # Slow to import, and needed once for each entry.

    mirror = os.environ.get("UNSLANT_MIRROR")
    url = f"{mirror.rstrip('/')}/{path.name}" if mirror else entry.url

    def transfer(url: str, temporary: str, _: object) -> None:
        with progress.step(f"Downloading {entry.name} (terms: {entry.terms})") as report:
            bar = _Bar(report)
            pooch.HTTPDownloader(bar, _BUFFER_BYTES, timeout=_TIMEOUT_SECONDS)(url, temporary, None)
        _check(entry, Origin(Path(temporary)))

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, entry.checksum, path.name, path.parent, downloader=transfer)
    except (OSError, ValueError, UnslantError) as error:
        # pooch reports a wrong sum as a ValueError, and goes on to advise its own users.
        cause = str(error).partition(" Deleted download")[0].rstrip(".")
        raise UnslantError(
            f"Cannot download {entry.name} from {url}: {cause}. Nothing was kept. Try again, "
            "or get the file another way and give its path."
        ) from error
    return path


def _check(entry: Entry, origin: Origin) -> None:
    if not origin.compression:
        raise UnslantError("the server sent an error page or some other file, not the archive")
    size = origin.path.stat().st_size
    if entry.size not in (None, size):
        raise UnslantError(f"got {size:,} bytes of the {entry.size:,} expected")
    if entry.checksum is None:
        # With no published sum, the archive's own shows whether all of it came.
        format_of(origin)
        with progress.step(f"Checking {entry.name}") as report, origin.opened(report) as content:
            while content.read(_BUFFER_BYTES):
                pass


@dataclass
class _Bar:
    """The part of tqdm's interface that pooch drives."""

    report: Callable[[float], None]
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        if self.total:
            self.report(min(1.0, self.done / self.total))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.report(1.0)
