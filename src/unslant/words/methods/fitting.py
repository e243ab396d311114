"""What every method is given and gives back, and how to fit one kind of bias after another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.results.words import SpecificWords
from unslant.core.text import listed
from unslant.core.vocabulary import fold
from unslant.lexicon.binding import Binding
from unslant.vectors.transform.selectors import LinearSelector
from unslant.vectors.transform.steps import Step
from unslant.vectors.transform.transform import Transform, Transformed

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    """What all methods share. An option that only some have is an argument of those."""

    protect: tuple[str, ...] = ()
    """Words to leave as they are, in any spelling."""
    neutralise: tuple[str, ...] = ()
    """Words that take the whole change, whatever the seeds and the classifiers say."""
    only: tuple[str, ...] | None = None
    """If given, no word moves but these and those to neutralise."""
    language: str = "en"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.only == ():
            raise UnslantError("The list of the only words to move is empty. Add words or omit it.")
        neutral = self.keys(self.neutralise)
        if both := [word for word in self.protect if fold(word, self.language) in neutral]:
            raise UnslantError(
                f"Both the words to protect and the words to neutralise hold {listed(both)}. "
                "Take each out of one list."
            )

    def keys(self, words: Iterable[str]) -> frozenset[str]:
        return frozenset(fold(word, self.language) for word in words)


@dataclass(frozen=True)
class Fitted:
    steps: tuple[Step, ...]
    gate: LinearSelector | None = None
    """Selects the gender-neutral words of the input, if the method has such a classifier."""
    specific_words: tuple[SpecificWords, ...] = ()
    skipped: Mapping[str, str] = field(default_factory=dict)
    """Why the vocabulary cannot support a spec, by its name."""
    warnings: tuple[str, ...] = ()

    def then(self, later: "Fitted") -> "Fitted":
        """These steps, then others that were fitted on their output."""
        return Fitted(
            self.steps + later.steps,
            self.gate if self.steps else later.gate,
            self.specific_words + later.specific_words,
            {**self.skipped, **later.skipped},
            self.warnings + later.warnings,
        )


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
    """Prepare each spec. Returns those that worked, with their results, and why others did not."""
    prepared, skipped = [], {}
    for binding in bindings:
        try:
            prepared.append((binding, prepare(binding)))
        except TooFewWords as error:
            skipped[binding.spec.name] = str(error)
    return prepared, skipped
