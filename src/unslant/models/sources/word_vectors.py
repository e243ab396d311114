"""Word vectors as a source, from a file or from memory."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from unslant.core.embedding import Embedding
from unslant.core.results.audit import SourceInfo
from unslant.models.encoding.encoder import MeanOfWords
from unslant.models.sources.source import WordSource, Writable
from unslant.vectors.formats.registry import read_embedding
from unslant.vectors.formats.write import origin_of_copy, staged_like, usual_suffix
from unslant.vectors.transform.transform import Transform, Transformed


class WordVectors(WordSource, Writable):
    is_model = False

    def __init__(
        self, name: str, read: Callable[[], Embedding], original: Embedding | None = None
    ) -> None:
        """`read` is called on first use. A written copy takes the format of `original`."""
        self.name, self._read, self._original = name, read, original

    @classmethod
    def of(cls, embedding: Embedding, original: Embedding | None = None) -> "WordVectors":
        source = cls(embedding.name, lambda: embedding, original)
        source.files = embedding.inputs
        return source

    @cached_property
    def _embedding(self) -> Embedding:
        return self._read()

    @cached_property
    def encoder(self) -> MeanOfWords:  # type: ignore[override]
        return MeanOfWords(self._embedding)

    @cached_property
    def suffix(self) -> str:  # type: ignore[override]
        return usual_suffix(self._embedding)

    def words(self, wanted: Iterable[str] = ()) -> Embedding:
        return self._embedding

    def describe(self, words: Embedding) -> SourceInfo:
        return SourceInfo.of(words, words.format_title, words.sha256)

    def changed_by(self, transform: Transform) -> "WordVectors":
        return self.of(Transformed(self._embedding, transform), self._embedding)

    @contextmanager
    def staged(self, output: Path) -> Iterator[tuple["WordVectors", int]]:
        original = self._original or self._embedding
        with staged_like(original, self._embedding, output) as (path, rows_changed):
            origin = origin_of_copy(original, path)
            yield WordVectors(origin.name, lambda: read_embedding(origin)), rows_changed
