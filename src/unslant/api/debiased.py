"""What `debias` and `apply` return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from unslant.core.embedding import Embedding
from unslant.core.linalg import Floats
from unslant.core.measurement import Measurement
from unslant.core.results.audit import Audit, Treatment
from unslant.models.sources import interop
from unslant.models.sources.source import Source, with_words
from unslant.vectors.transform.transform import Transform


@dataclass(frozen=True)
class Debiased:
    _changed: Embedding | Source = field(repr=False)
    treatment: Treatment
    transform: Transform
    audit: Audit | None = None
    """For a model that was written, the figures on its card."""
    _measure_damage: Callable[[], tuple[Measurement, ...]] = field(
        default=tuple, repr=False, compare=False
    )

    @cached_property
    def embedding(self) -> Embedding:
        """The debiased vectors, computed as they are read. A cross-encoder has none."""
        if isinstance(self._changed, Embedding):
            return self._changed
        return with_words(self._changed).words()

    @cached_property
    def damage(self) -> tuple[Measurement, ...]:
        """What changed that should not have, as in an audit. It is measured when first read."""
        return self.audit.damage if self.audit else self._measure_damage()

    def to_numpy(self) -> Floats:
        """A new float32 matrix, in the order of `embedding.tokens`."""
        return interop.to_numpy(self.embedding)

    def to_gensim(self) -> Any:
        """New gensim `KeyedVectors`."""
        return interop.to_gensim(self.embedding)

    def to_pandas(self) -> Any:
        """A new pandas frame, indexed by token."""
        return interop.to_pandas(self.embedding)
