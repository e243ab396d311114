"""What a method is given, and what it gives back."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from unslant.core.errors import UnslantError
from unslant.core.results.words import SpecificWords
from unslant.core.text import listed
from unslant.core.vocabulary import fold
from unslant.vectors.transform.selectors import LinearSelector
from unslant.vectors.transform.steps import Step
from unslant.words.methods.registry import DEFAULT_LAMBDA


@dataclass(frozen=True)
class Settings:
    components: int | None = None
    """The dimensions of each bias subspace. None is one fewer than its groups."""
    lambda_: float = DEFAULT_LAMBDA
    protect: tuple[str, ...] = ()
    """Words to leave as they are, in any spelling."""
    neutralise: tuple[str, ...] = ()
    """Words that take the whole change, whatever the seeds and the classifiers say."""
    only: tuple[str, ...] | None = None
    """If given, no word moves but these and those to neutralise."""
    language: str = "en"
    seed: int = 0
    cross_validate: bool = False
    """Whether to score the SVM, which takes ten more fits."""

    def __post_init__(self) -> None:
        if self.components is not None and self.components < 1:
            raise UnslantError(
                f"The subspace cannot have {self.components} components. Give 1 or more."
            )
        if not 0 <= self.lambda_ < math.inf:
            raise UnslantError(f"Lambda cannot be {self.lambda_}. Give a number from 0 up.")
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
    """Tells gender-neutral words from gendered ones in the input, for a method that does."""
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
