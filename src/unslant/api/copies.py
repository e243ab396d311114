"""Finishing a copy, with a model's card and the damage done, and making one in memory."""

from contextlib import AbstractContextManager
from functools import partial

from unslant.api.choosing import FixChoice, FixOptions
from unslant.api.debiased import Debiased
from unslant.core.measurement import Measurement
from unslant.core.progress import tell
from unslant.core.results.audit import Audit
from unslant.lexicon.offensive import censored
from unslant.models.fixes import Copy, Fix
from unslant.models.sources.opening import SourceLike
from unslant.models.sources.source import Source, WordSource, with_words
from unslant.search.documents import Texts
from unslant.search.fixes.fix import LinearMap
from unslant.search.run import search_for_card
from unslant.search.timing import OutOfTime
from unslant.vectors.transform.transform import Transform
from unslant.words.audit import WordTests, open_copy
from unslant.words.methods.registry import DEFAULT_METHOD

_CARD_MINUTES = 5
"""Nobody asked for a card's audit, and a cross-encoder can take hours over whole CVs."""


def write_copy(
    source: Source,
    copying: AbstractContextManager[Copy],
    documents: Texts | None = None,
    *,
    measures: bool = True,
    minutes: float | None = None,
) -> Debiased:
    """Make the copy, and give a written model its card.

    The result does not hold the written files open, since Windows would refuse to move them.
    """
    with copying as copy:
        transform = copy.fit.transform
        measure = partial(_audit_for_card, source, copy, documents, minutes)
        audit = copy.audited(source, measure if measures else lambda: None) if copy.model else None
    damage = partial(_damage, source, copy.in_memory, transform)
    return Debiased(copy.in_memory, copy.treatment, transform, audit, damage)


def _audit_for_card(
    source: Source, copy: Copy, documents: Texts | None, minutes: float | None
) -> Audit | None:
    minutes = minutes or _CARD_MINUTES
    if not (search := search_for_card(copy.fit.transform, documents, minutes)):
        return WordTests.of(copy.fit.transform).audit_copy(source, copy, exhibits=False)
    try:
        return search.audit(source, copy.source, copy.treatment)
    except OutOfTime:
        if not search.has_own_documents:
            tell(f"Not even the smallest audit of {source.name} fits in --minutes {minutes:g}.")
            return None
    tell(f"No audit of your documents fits in --minutes {minutes:g}, so the card is not of them.")
    return _audit_for_card(source, copy, None, minutes) if copy.fit.transform.weights else None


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
    """It is only for a look, so an encoder gets the map, which takes seconds, and is not tuned."""
    fix = FixChoice(options).fix_for(source, [DEFAULT_METHOD, LinearMap.name])
    assert isinstance(fix, Fix)  # Masking is only ever chosen by name, or for a search.
    with fix.applied(source, None) as copy:
        return copy
