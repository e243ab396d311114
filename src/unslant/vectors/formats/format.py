"""What a format provides, and the embedding that its reader returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from unslant.core import progress
from unslant.core.embedding import Embedding, row_numbers
from unslant.core.errors import UnslantError
from unslant.core.files import sha256_of
from unslant.core.linalg import Floats, Indices
from unslant.vectors.formats.origin import Origin
from unslant.vectors.formats.row_store import RowStore
from unslant.vectors.transform.transform import Transform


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
    check: Callable[[Embedding, Origin], None] | None = None
    """Refuse a written file that does not hold the embedding. The default reads all of it."""
    check_copy: Callable[[Embedding, Origin], None] | None = None
    """A quicker `check` for what `copy` wrote."""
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

    def __init__(self, origin: Origin, format: Format, tokens: list[str], store: RowStore) -> None:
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


def transform_behind(embedding: Embedding) -> Transform | None:
    """What a changed embedding's rows pass through, which a copy may record or imitate."""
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
