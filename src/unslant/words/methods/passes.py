"""Fitting one kind of bias after another."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.lexicon.binding import Binding
from unslant.vectors.transform.transform import Transform, Transformed
from unslant.words.methods.settings import Fitted, Settings

T = TypeVar("T")


def output_of(embedding: Embedding, fitted: Fitted, settings: Settings) -> Embedding:
    if not fitted.steps:
        return embedding
    return Transformed(embedding, Transform(fitted.steps, settings.language))


def each_kind(
    fit: Callable[[Embedding, Binding, Settings], Fitted],
    embedding: Embedding,
    bindings: Sequence[Binding],
    settings: Settings,
) -> Fitted:
    """Fit each spec on the output of the one before, noting those that have too few words."""
    fitted = Fitted(())
    for binding in bindings:
        try:
            latest = fit(output_of(embedding, fitted, settings), binding, settings)
        except TooFewWords as error:
            latest = Fitted((), skipped={binding.spec.name: str(error)})
        fitted = fitted.then(latest)
    return fitted


def supported(
    prepare: Callable[[Binding], T], bindings: Sequence[Binding]
) -> tuple[list[tuple[Binding, T]], dict[str, str]]:
    """For a method that fits kinds together: what each one gave, and why the others gave none."""
    prepared, skipped = [], {}
    for binding in bindings:
        try:
            prepared.append((binding, prepare(binding)))
        except TooFewWords as error:
            skipped[binding.spec.name] = str(error)
    return prepared, skipped
