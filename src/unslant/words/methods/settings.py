"""What a method is given, and what it gives back."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from unslant.core.errors import UnslantError
from unslant.core.results.words import SpecificWords
from unslant.core.text import listed
from unslant.core.vocabulary import fold
from unslant.vectors.transform.selectors import LinearSelector
from unslant.vectors.transform.steps import Step
from unslant.words.methods.registry import DEFAULT_LAMBDA, DEFAULT_STEPS

if TYPE_CHECKING:
    from unslant.search.people.template import Template


@dataclass(frozen=True)
class Settings:
    components: int | None = None
    """The dimensions of each bias subspace. None is one fewer than its groups."""
    lambda_: float = DEFAULT_LAMBDA
    strength: float = 1.0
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
    documents: tuple["Template", ...] = ()
    """Those of the user's that a method may learn from."""
    prefixes: tuple[str, str] = ("", "")
    """What the user puts before a query, and before a document."""
    steps: int = DEFAULT_STEPS
    minutes: float | None = None
    checkpoints: Path | None = None
    """The folder in which unfinished training is kept."""

    def __post_init__(self) -> None:
        if self.components is not None and self.components < 1:
            raise UnslantError(
                f"The subspace cannot have {self.components} components. Give 1 or more."
            )
        if not 0 <= self.strength <= 1:
            raise UnslantError(f"The strength cannot be {self.strength}. Give 0 to 1.")
        if not 0 <= self.lambda_ < math.inf:
            raise UnslantError(f"Lambda cannot be {self.lambda_}. Give a number from 0 up.")
        if self.steps < 1:
            raise UnslantError(f"Tuning cannot take {self.steps} steps. Give 1 or more.")
        if self.minutes is not None and not self.minutes > 0:
            raise UnslantError(f"Tuning cannot take {self.minutes} minutes. Give more than 0.")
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
    masks: bool = False
    """Whether it is the documents that change, and not the source."""
    checkpoint: Path | None = None
    """To delete once the result is safe."""

    def then(self, later: "Fitted") -> "Fitted":
        """These steps, then others that were fitted on their output."""
        return Fitted(
            self.steps + later.steps,
            self.gate if self.steps else later.gate,
            self.specific_words + later.specific_words,
            {**self.skipped, **later.skipped},
            self.warnings + later.warnings,
            later.masks,
            later.checkpoint,
        )
