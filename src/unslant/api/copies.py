"""What `debias` and `apply` return: a copy, with a model's card and the damage done."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from unslant.api.choosing import FixChoice, FixOptions
from unslant.core.embedding import Embedding
from unslant.core.linalg import Floats
from unslant.core.measurement import Measurement
from unslant.core.results.audit import Audit, Treatment
from unslant.lexicon.offensive import censored
from unslant.models.fixes import Copy, Fix
from unslant.models.sources import interop
from unslant.models.sources.opening import SourceLike
from unslant.models.sources.source import Source, WordSource, with_words
from unslant.search.documents import Texts
from unslant.search.run import search_for_card
from unslant.vectors.transform.transform import Transform
from unslant.words.audit import WordTests, open_copy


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


def finished(source: Source, copy: Copy, documents: Texts | None = None) -> Debiased:
    """Call this while the copy is staged, since a written model is given its card."""
    audit, transform = None, copy.fit.transform
    if copy.model:
        if search := search_for_card(transform, documents):
            audit = search.audit(source, copy.source, copy.treatment)
        else:
            audit = WordTests.of(transform).audit_copy(source, copy, exhibits=False)
        copy.model.write_card(audit)
    damage = partial(_damage, source, copy.in_memory, transform)
    return Debiased(copy.in_memory, copy.treatment, transform, audit, damage)


def _damage(source: Source, changed: Source, transform: Transform) -> tuple[Measurement, ...]:
    """On the rows as they are computed, since reading a large copy back would double the time."""
    if not (isinstance(source, WordSource) and isinstance(changed, WordSource)):
        return ()
    return tuple(map(censored, WordTests.of(transform).quick_damage(source, changed)))


def debiased_or(after: SourceLike | None, original: WordSource, options: FixOptions) -> WordSource:
    """The copy that the user gave or, with none, one made in memory with these options."""
    if after is not None:
        return open_copy(after, original)
    return with_words(debiased_in_memory(original, options).source)


def debiased_in_memory(source: WordSource, options: FixOptions) -> Copy:
    fix = FixChoice(options).fix_for(source)
    assert isinstance(fix, Fix)  # Masking is only ever chosen by name, or for a search.
    with fix.applied(source, None) as copy:
        return copy
