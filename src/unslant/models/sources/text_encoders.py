"""Any text encoder as a source. It needs no folder, so it may be a function or a service."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.results.audit import SourceInfo
from unslant.lexicon import model_words
from unslant.models.encoding.encoder import MappedEncoder, TextEncoder
from unslant.models.sources.encoded_words import EncodedWords, no_words
from unslant.models.sources.source import Source
from unslant.vectors.transform.steps import Affine, Rescale
from unslant.vectors.transform.transform import Transform

_COMMON_WORDS = 2000


class EncoderSource(Source):
    offers = frozenset({"texts", "ranker"})
    has_copy = False

    def __init__(self, encoder: TextEncoder, *, has_words: bool = True) -> None:
        self.name, self.encoder = encoder.name, encoder
        self.word_encoder, self.has_words = encoder, has_words

    @cached_property
    def _is_cased(self) -> bool:
        upper, lower = self.encoder.encode(["Emily The", "emily the"])
        return not np.allclose(upper, lower, atol=1e-5)

    def tokens(self, wanted: Iterable[str], *, cased: bool) -> list[str]:
        common = model_words.common_words()[:_COMMON_WORDS]
        listed = chain(common, model_words.measured_words(), wanted)
        return model_words.new_tokens(listed, (), cased=cased)

    def words(self, wanted: Iterable[str] = ()) -> Embedding:
        """Each word is the vector of a short sentence that holds it."""
        tokens = self.tokens(wanted, cased=self._is_cased)
        sentences = [model_words.FRAME.format(model_words.as_text(token)) for token in tokens]
        words = EncodedWords(
            self, tokens, lambda rows: self.word_encoder.encode([sentences[row] for row in rows])
        )
        words.zero_rows = frozenset()
        return words

    def describe(self, words: Embedding) -> SourceInfo:
        return SourceInfo.of(words, "sentence encoder", self._sha256, model_words.FRAME)

    def identity(self) -> SourceInfo:
        return self.describe(no_words(self))

    @property
    def _sha256(self) -> str:
        return self.encoder.fingerprint

    def changed_by(self, transform: Transform) -> Source:
        changed = EncoderSource(self._mapped(transform), has_words=self.has_words)
        changed.learned = self.learned | transform.learned
        return changed

    def _mapped(self, transform: Transform) -> MappedEncoder:
        if not all(isinstance(step, Affine | Rescale) for step in transform.steps):
            raise UnslantError(
                f"{self.name} is a sentence encoder, and can only take an affine map, which this "
                "transform is not. Fit one on it with `unslant debias`."
            )
        return MappedEncoder(self.encoder, transform)

    def check_writable(self, output: Path) -> None:
        raise self._has_no_files()

    def staged(self, output: Path) -> AbstractContextManager[Source]:
        raise self._has_no_files()

    def _has_no_files(self) -> UnslantError:
        return UnslantError(
            f"{self.name} has no files, so no copy of it can be written. Call `debias` with no "
            "output, and apply the result's transform to the vectors that it gives."
        )
