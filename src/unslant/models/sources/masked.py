"""A source that stays as it is, and is given masked documents. Its copy is those documents."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from unslant.core.embedding import Embedding
from unslant.core.files import replacing
from unslant.core.results.audit import SourceInfo
from unslant.lexicon.model_words import tokenisable
from unslant.models.encoding.encoder import TextEncoder
from unslant.models.encoding.ranker import Ranker
from unslant.models.sources.source import Source
from unslant.search.documents import Texts
from unslant.search.people.masking import masked_documents
from unslant.vectors.transform.transform import Transform


class MaskedSource(Source):
    masks = True
    has_words = False

    def __init__(self, source: Source, documents: Texts) -> None:
        self.name, self.offers = f"{source.name}, masked", source.offers
        self._source, self._documents = source, documents

    @property
    def encoder(self) -> TextEncoder:  # type: ignore[override]
        return self._source.encoder

    @property
    def ranker(self) -> Ranker:
        return self._source.ranker

    def words(self, wanted: Iterable[str] = ()) -> Embedding:
        return self._source.words(wanted)

    def describe(self, words: Embedding) -> SourceInfo:
        return self._source.describe(words)

    def identity(self) -> SourceInfo:
        return self._source.identity()

    def changed_by(self, transform: Transform) -> Source:
        return MaskedSource(self._source.changed_by(transform), self._documents)

    @contextmanager
    def staged(self, output: Path) -> Iterator[Source]:
        documents = masked_documents(self._documents)
        columns = {"id": documents.ids, "text": list(map(tokenisable, documents.texts))}
        with replacing(output) as temporary:
            pl.DataFrame(columns).write_ndjson(temporary)
            yield self
