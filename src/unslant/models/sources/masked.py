"""What `unslant.masking` returned, as a source: the original, with the same masking in front."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from unslant.core.linalg import Floats
from unslant.models.encoding.encoder import TextEncoder, TextRole
from unslant.models.encoding.ranker import FunctionRanker
from unslant.models.sources.encoders import EncoderSource
from unslant.models.sources.source import RankerSource, Source, VectorSource

Mask = Callable[[Sequence[str]], list[str]]


def masked_source(original: Source, mask: Mask) -> Source:
    name, inner = f"{original.name}, masked", original.ranker
    if isinstance(original, VectorSource):
        return EncoderSource(_MaskedEncoder(original.encoder, mask, name))
    ranker = FunctionRanker(lambda query, documents: inner.score(query, mask(documents)), name)
    ranker.profile = replace(inner.profile, cacheable=False)
    return RankerSource(ranker)


class _MaskedEncoder(TextEncoder):
    def __init__(self, encoder: TextEncoder, mask: Mask, name: str) -> None:
        self.name, self.dimensions, self.profile = name, encoder.dimensions, encoder.profile
        self._encoder, self._mask = encoder, mask

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(f"masked {self._encoder.fingerprint}".encode()).hexdigest()

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        return self._encoder.encode(texts if role == "query" else self._mask(texts), role)
