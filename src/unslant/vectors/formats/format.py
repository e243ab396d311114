"""What a format provides, and the embedding that its reader returns."""

import threading
import weakref
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from unslant.core import progress
from unslant.core.embedding import Embedding, row_numbers
from unslant.core.errors import UnslantError
from unslant.core.files import sha256_of
from unslant.core.linalg import Floats, Indices, lengths
from unslant.vectors.formats.origin import Origin, check_shape
from unslant.vectors.transform.transform import Transform

IN_MEMORY_BYTES = 128 * 2**20
FLOAT = np.dtype("<f4")


@dataclass(frozen=True)
class Format:
    name: str
    """As `--format` takes it."""
    title: str
    suffix: str
    read: Callable[[Origin], "StoredEmbedding"]
    claims: Callable[[Origin], bool] = lambda origin: False
    """Whether `read` is the reader for this file. Formats that share a reader need one claim."""
    write: Callable[[Embedding, Path], None] | None = None
    """Write any embedding afresh."""
    copy: Callable[["StoredEmbedding", Embedding, Path], int] | None = None
    """Write a file again with other vectors, and count the rows that differ."""
    check: Callable[[Embedding, Origin, bool], None] | None = None
    """Refuse a written file that does not hold the embedding. The default reads all of it.

    The last argument says that `copy` wrote the file, so that less of it needs checking.
    """
    files: Callable[[Origin], list[Path]] = lambda origin: [origin.path]
    """Every file that is read."""
    covers: tuple[str, ...] = ()
    """Formats whose files are valid in this one as they stand."""
    takes_choices: bool = False
    """Whether the source may go on after a colon, other than to name a zip's member."""
    copy_can_cut: bool = False
    """Whether `copy` also takes the first rows alone."""
    unseen: Callable[[Origin, Sequence[str]], Floats | None] | None = None
    """The vectors that words would get from their spelling alone, if the file gives any."""


class StoredEmbedding(Embedding):
    """An embedding that remembers its file, so that a copy can keep the file's bytes."""

    suits_threads = True

    def __init__(
        self, origin: Origin, format: Format, tokens: list[str], store: "RowStore"
    ) -> None:
        if not tokens:
            raise UnslantError(f"{origin} holds no vectors. Download or export it again.")
        super().__init__(tokens, store.dimensions, origin.name)
        self.origin = origin
        self.format = format
        self.store = store
        self.zero_rows = frozenset(store.zero_rows)
        self.files = format.files(origin)
        self.format_title, self.inputs = format.title, [origin.path, *self.files]
        self.compression = origin.compression[1:] or None
        self.spells_unseen_words = format.unseen is not None
        self._stamps = _stamps(self.files)

    @property
    def sha256(self) -> str:
        with progress.step(f"Hashing {self.name}"):
            return sha256_of(self.files)

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        return self.store.rows(row_numbers(indices))

    def span(self, start: int, stop: int) -> Floats:
        return self.store.span(start, stop)

    def unseen(self, words: Sequence[str]) -> Floats | None:
        return self.format.unseen(self.origin, words) if self.format.unseen else None

    def check_unchanged(self) -> None:
        if not all(map(Path.exists, self.files)) or _stamps(self.files) != self._stamps:
            raise UnslantError(f"{self.origin} has changed since it was read. Run this again.")


def _stamps(files: list[Path]) -> list[tuple[int, int]]:
    return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, files)]


class RowStore:
    """Checked float32 rows, in memory while they are few and on disk beyond that.

    They are read and not mapped, since mapped pages count as the process's memory.
    """

    def __init__(self, source: Origin | str, dimensions: int, within: Path | None = None) -> None:
        """With `within`, the rows stay in that file, and `add` is told where."""
        self._source, self.dimensions = source, dimensions
        self.zero_rows: list[int] = []
        self._count = 0
        self._width = dimensions * FLOAT.itemsize
        self._within = within
        self._added: list[Indices] = []
        self._lengths: list[Floats] = [np.empty(0)]
        self._lock = threading.Lock()
        self._file: Any = (
            within.open("rb", buffering=0) if within else SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        )
        weakref.finalize(self, self._file.close)

    @classmethod
    def of(cls, origin: Origin, shape: tuple[int, int], blocks: Iterable[np.ndarray]) -> "RowStore":
        check_shape(str(origin), *shape)
        store = cls(origin, shape[1])
        with progress.step(f"Reading {origin.name}") as report:
            for block in blocks:
                store.add(block)
                report(len(store) / shape[0])
        return store

    def __len__(self) -> int:
        return self._count

    @property
    def lengths(self) -> Floats:
        return np.concatenate(self._lengths)

    def add(
        self,
        rows: np.ndarray,
        place: Callable[[int], str] | None = None,
        offsets: Indices | None = None,
    ) -> None:
        """Append rows. In an error, `place` says where one is, by default by its row number."""
        with np.errstate(over="ignore", invalid="ignore"):
            rows = np.ascontiguousarray(rows, dtype=FLOAT)
            squares = np.einsum("ij,ij->i", rows, rows)
        sizes = np.sqrt(squares, dtype=np.float64)
        # One pass finds the few rows that may be zero or not finite.
        for index in np.flatnonzero(~np.isfinite(squares) | (squares == 0)).tolist():
            if not (finite := np.isfinite(rows[index])).all():
                column = finite.argmin()
                where = place(index) if place else f"{self._source}, row {len(self) + index + 1:,}"
                raise UnslantError(
                    f"{where}: number {column + 1} is {rows[index, column]}. "
                    "Repair or remove the row."
                )
            if not rows[index].any():
                self.zero_rows.append(self._count + index)
            sizes[index] = lengths(rows[index])[0]
        self._lengths.append(sizes)
        self._count += len(rows)
        if self._within and offsets is not None:
            self._added.append(offsets)
        elif len(rows):
            self._file.write(rows.data.cast("B"))

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        wanted = np.asarray(indices, dtype=np.intp)
        if len(wanted) and not -len(self) <= wanted.min() <= wanted.max() < len(self):
            raise IndexError(f"there are {len(self):,} rows")
        wanted = wanted % len(self)
        offsets = self._offsets[wanted] if self._within else wanted * self._width
        rows = np.empty((len(wanted), self.dimensions), dtype=FLOAT)
        with self._lock:
            for row, offset in zip(rows, offsets.tolist(), strict=True):
                self._fill(row, offset)
        return rows

    def span(self, start: int, stop: int) -> Floats:
        stop = min(stop, len(self))
        if not self._within or stop <= start:
            rows = np.empty((max(stop - start, 0), self.dimensions), dtype=FLOAT)
            with self._lock:
                self._fill(rows, start * self._width)
            return rows
        offsets = self._offsets[start:stop]
        data = bytearray(int(offsets[-1] - offsets[0]) + self._width)
        with self._lock:
            self._fill(data, int(offsets[0]))
        return vectors_at(data, offsets - offsets[0], self.dimensions)

    @cached_property
    def _offsets(self) -> Indices:
        self._added = [np.concatenate(self._added)]
        return self._added[0]

    def _fill(self, buffer: Any, offset: int) -> None:
        self._file.seek(offset)
        left = memoryview(buffer)
        left = left.cast("B") if left.nbytes else memoryview(b"")
        while left:
            if not (count := self._file.readinto(left)):
                raise UnslantError(f"{self._within} has changed since it was read. Run this again.")
            left = left[count:]


def vectors_at(data: bytes | bytearray, offsets: Indices, dimensions: int) -> Floats:
    """The float32 vectors that start at the given bytes."""
    if not len(offsets):
        return np.empty((0, dimensions), FLOAT)
    windows = sliding_window_view(np.frombuffer(data, np.uint8), dimensions * FLOAT.itemsize)
    return windows[offsets].view(FLOAT)


def transform_behind(embedding: Embedding) -> Transform | None:
    """The transform that made this embedding, if any. A copy may record or imitate it."""
    transform: Transform | None = getattr(embedding, "transform", None)
    return transform


def decoded(tokens: Sequence[bytes]) -> list[str]:
    """Bytes that are not UTF-8 are kept, as surrogates."""
    return [token.decode("utf-8", "surrogateescape") for token in tokens]


def encoded(tokens: Sequence[str]) -> list[bytes]:
    try:
        return [token.encode("utf-8", "surrogateescape") for token in tokens]
    except UnicodeEncodeError as error:
        raise cannot_hold("UTF-8", error.object, "Remove it, or write npy.") from error


def cannot_hold(title: str, token: str, remedy: str) -> UnslantError:
    return UnslantError(f"{title} cannot hold the token {token[:80]!r}. {remedy}")
