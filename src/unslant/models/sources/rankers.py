"""A ranker that gives no vectors, as a source: a cross-encoder, a service or a function."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.results.audit import SourceInfo
from unslant.models.encoding.cache import CachedRanker, Store
from unslant.models.encoding.encoder import TextEncoder
from unslant.models.encoding.ranker import Ranker
from unslant.models.sources.source import Source
from unslant.vectors.transform.transform import Transform


class RankerSource(Source):
    offers = frozenset({"ranker"})
    has_words = has_copy = False

    def __init__(self, ranker: Ranker, store: Store | None = None) -> None:
        self.name, self._ranker = ranker.name, CachedRanker(ranker, store)

    @property
    def ranker(self) -> Ranker:
        return self._ranker

    @property
    def encoder(self) -> TextEncoder:  # type: ignore[override]
        raise self._has_no_vectors()

    def words(self, wanted: Iterable[str] = ()) -> Embedding:
        raise self._has_no_vectors()

    def describe(self, words: Embedding) -> SourceInfo:
        raise self._has_no_vectors()

    def identity(self) -> SourceInfo:
        sha256 = self.ranker.fingerprint
        return SourceInfo(name=self.name, format="ranker", rows=0, dimensions=0, sha256=sha256)

    def changed_by(self, transform: Transform) -> Source:
        raise self._has_no_vectors()

    def staged(self, output: Path) -> AbstractContextManager[Source]:
        raise self._has_no_vectors()

    def _has_no_vectors(self) -> UnslantError:
        return UnslantError(
            f"{self.name} scores documents for a query, and has no vectors for words. Audit it "
            "with `unslant audit SOURCE --documents FILE --queries FILE`, and no word tests."
        )
