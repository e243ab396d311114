"""What every public call works on, whatever the user named."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.results.audit import Audit, SourceInfo
from unslant.core.traits import Need
from unslant.models.encoding.encoder import TextEncoder, Trainable
from unslant.models.encoding.ranker import CosineRanker, Ranker
from unslant.vectors.transform.transform import Transform


class Source(ABC):
    name: str
    encoder: TextEncoder
    offers: frozenset[Need]
    """What it has of its own. Methods and measures are chosen by this, and never by its class."""
    files: Sequence[Path] = ()
    """What an output must not replace."""
    suffix = ""
    """The ending of a copy's name."""
    has_words = True
    """False if it can only be audited as a search."""
    has_copy = True
    """False if there is nothing to write, as for a function or a service."""
    has_card = False
    """Whether a copy holds its own audit, and so is audited whenever it is written."""
    unit_rows: bool | None = None
    """True if a changed copy's rows must be rescaled to length one, and False if they must not."""
    rows_changed: int | None = None
    """In a copy that was written, how many rows differ from the original's."""
    warnings: tuple[str, ...] = ()
    """What a user of the changed source must know."""
    learned: frozenset[str] = frozenset()
    """The digests of the documents that it was fitted on, which never judge it."""
    masks = False
    """Whether documents are masked before it reads them."""

    @property
    def network(self) -> Trainable | None:
        """If it offers weights."""
        return None

    @property
    def ranker(self) -> Ranker:
        return CosineRanker(self.encoder)

    @abstractmethod
    def words(self, wanted: Iterable[str] = ()) -> Embedding:
        """Its word vectors. A model has no list of its own, and adds any `wanted` words."""

    def words_to_fit(self, wanted: Iterable[str] = ()) -> Embedding:
        """The word vectors that a method may see."""
        return self.words()

    @abstractmethod
    def describe(self, words: Embedding) -> SourceInfo:
        """What a result records of it, when these of its words were measured."""

    def identity(self) -> SourceInfo:
        """What a result records of it, when none of its words were measured."""
        return self.describe(self.words())

    @abstractmethod
    def changed_by(self, transform: Transform) -> "Source":
        """The debiased source, in memory."""

    def write(self, folder: Path) -> None:
        """Fill a folder with a model's files."""
        raise UnslantError(f"{self.name} has no folder to copy. Save its transform instead.")

    def check_writable(self, output: Path) -> None:  # noqa: B027
        """Refuse, before the work, an output that `staged` could not write."""

    @abstractmethod
    def staged(self, output: Path) -> AbstractContextManager["Source"]:
        """Write it and yield the copy, read back. It takes its name when the block succeeds."""

    def annotate(self, audit: Audit) -> None:  # noqa: B027
        """In a staged copy that has a card, write that."""
