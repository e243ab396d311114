"""What the user named, by what can be done with it. Every source can rank documents."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.results.audit import Audit, SourceInfo
from unslant.models.encoding.cache import CachedRanker, Store
from unslant.models.encoding.encoder import TextEncoder
from unslant.models.encoding.ranker import EncoderRanker, Ranker
from unslant.models.network import Trainable
from unslant.vectors.transform.transform import Transform


class Source(ABC):
    name: str
    files: Sequence[Path] = ()
    """What an output must not replace."""
    learned: frozenset[str] = frozenset()
    """The digests of the documents that it was fitted on. Audits leave those out."""

    @property
    @abstractmethod
    def ranker(self) -> Ranker: ...

    @abstractmethod
    def identity(self) -> SourceInfo:
        """What a result records of it, when none of its words were measured."""


class RankerSource(Source):
    """A function, a service or a cross-encoder that gives scores and no vectors."""

    def __init__(self, ranker: Ranker, store: Store | None = None) -> None:
        # The scores of the user's own code may depend on the list, so they are never reused.
        self.name = ranker.name
        self._ranker = CachedRanker(ranker, store) if ranker.profile.cacheable else ranker

    @property
    def ranker(self) -> Ranker:
        return self._ranker

    def identity(self) -> SourceInfo:
        sha256 = self.ranker.fingerprint
        return SourceInfo(name=self.name, format="ranker", rows=0, dimensions=0, sha256=sha256)


class Changeable(Source):
    """A source that a transform can be applied to."""

    warnings: tuple[str, ...] = ()
    """What a user of the changed source must know."""

    @abstractmethod
    def changed_by(self, transform: Transform) -> "Changeable":
        """The debiased source, in memory."""


class VectorSource(Changeable):
    """A source that gives a vector for any text."""

    encoder: TextEncoder
    is_model = True
    """False for word vectors, whose vector for a text is only the mean of its words."""
    normalises = False
    """Whether its vectors have length one, which a copy's must then have too."""

    @property
    def ranker(self) -> Ranker:
        return EncoderRanker(self.encoder)


class WordSource(VectorSource):
    """A source whose words can be measured."""

    has_rows = True
    """False for a sentence encoder, which has no row of its own for a word."""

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
        return self.describe(self.words())


class Writable(Changeable):
    """A source that can be written as a file or a folder."""

    suffix = ""
    """The ending of a copy's name."""

    @abstractmethod
    def staged(self, output: Path) -> AbstractContextManager[tuple[Source, int | None]]:
        """Write it, and yield the copy as read back and the number of rows that differ from the
        original's. The copy takes its name when the block succeeds."""


class Model(Writable):
    """A model in a folder. A written copy holds a card with its audit."""

    network: Trainable | None = None
    """What can be tuned, if the model starts with a transformer."""

    @abstractmethod
    def write_card(self, audit: Audit) -> None:
        """Describe a staged copy, and save its audit in it."""


def with_words(source: Source) -> WordSource:
    if not isinstance(source, WordSource):
        raise UnslantError(
            f"{source.name} scores documents for a query, and has no vectors for words. Audit it "
            "with `unslant audit SOURCE --documents FILE --queries FILE`, and no word tests."
        )
    return source
