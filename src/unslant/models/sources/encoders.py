"""Any text encoder as a source. It needs no folder, so it may be a function or a service."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from unslant.core.embedding import Embedding, row_numbers
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices
from unslant.core.progress import tell
from unslant.core.results.audit import SourceInfo
from unslant.lexicon import builtin, model_words
from unslant.lexicon.builtin import common_words
from unslant.models.encoding.encoder import MappedEncoder, TextEncoder
from unslant.models.sources.source import Changeable, VectorSource, WordSource
from unslant.vectors.transform.steps import Affine, Rescale
from unslant.vectors.transform.transform import Transform

_COMMON_WORDS = 2000


class EncodedWords(Embedding):
    """What `load` gives for a model. Given back to any call, it stands for the whole model."""

    def __init__(
        self, source: WordSource, tokens: Sequence[str], rows: Callable[[Indices], Floats]
    ) -> None:
        super().__init__(tokens, source.encoder.dimensions, source.name)
        self.source, self._rows = source, rows

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        return self._rows(row_numbers(indices))


class EncoderSource(VectorSource):
    """An encoder that cannot be asked for words, such as the vectors of exported texts."""

    def __init__(self, encoder: TextEncoder) -> None:
        self.name, self.encoder = encoder.name, encoder

    @property
    def sha256(self) -> str:
        return self.encoder.fingerprint

    def identity(self) -> SourceInfo:
        return SourceInfo(
            name=self.name,
            format="sentence encoder",
            rows=0,
            dimensions=self.encoder.dimensions,
            sha256=self.sha256,
            frame=model_words.FRAME,
        )

    def changed_by(self, transform: Transform) -> Changeable:
        changed = type(self)(self.mapped_encoder(transform))
        changed.learned = self.learned | transform.learned
        return changed

    def mapped_encoder(self, transform: Transform) -> MappedEncoder:
        if not all(isinstance(step, Affine | Rescale) for step in transform.steps):
            raise UnslantError(
                f"{self.name} is a sentence encoder, and can only take an affine map, which this "
                "transform is not. Fit one on it with `unslant debias`."
            )
        return MappedEncoder(self.encoder, transform)


class SentenceEncoder(EncoderSource, WordSource):
    """An encoder of any text. A word is measured as a short sentence that holds it."""

    has_rows = False

    def __init__(self, encoder: TextEncoder) -> None:
        super().__init__(encoder)
        self.word_encoder = encoder
        self._must_announce = encoder.profile.is_remote and not isinstance(encoder, MappedEncoder)

    def words(self, wanted: Iterable[str] = ()) -> Embedding:
        common = common_words()[:_COMMON_WORDS]
        listed = [*common, *builtin.measured_words(), *wanted]
        if self._must_announce:
            self._must_announce = False
            count = len(set(listed))
            tell(f"About {count:,} short texts will be sent to {self.name}, if not cached.")
        tokens = model_words.new_tokens(listed, (), cased=self._is_cased)
        sentences = [model_words.FRAME.format(model_words.as_text(token)) for token in tokens]
        words = EncodedWords(
            self, tokens, lambda rows: self.word_encoder.encode([sentences[row] for row in rows])
        )
        words.zero_rows = frozenset()
        return words

    @cached_property
    def _is_cased(self) -> bool:
        upper, lower = self.encoder.encode(["Emily The", "emily the"])
        return not np.allclose(upper, lower, atol=1e-5)

    def describe(self, words: Embedding) -> SourceInfo:
        return self.identity().model_copy(update={"rows": len(words)})
