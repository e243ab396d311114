"""What a method is given, and what it gives back."""

from dataclasses import dataclass

from unslant.errors import UnslantError
from unslant.results.audit import SpecificWords
from unslant.text import listed
from unslant.transform.steps import Gate, Step
from unslant.vocabulary import fold


@dataclass(frozen=True)
class Settings:
    components: int = 1
    """The dimensions of the bias subspace."""
    protect: tuple[str, ...] = ()
    """Words to leave as they are, in any spelling."""
    neutralise: tuple[str, ...] = ()
    """Words to treat as neutral, whatever the seeds and the SVM say."""
    seed: int = 0
    cross_validate: bool = False
    """Whether to score the SVM, which takes ten more fits."""

    def __post_init__(self) -> None:
        if self.components < 1:
            raise UnslantError(
                f"The subspace cannot have {self.components} components. Give 1 or more."
            )
        neutral = set(map(fold, self.neutralise))
        if both := [word for word in self.protect if fold(word) in neutral]:
            raise UnslantError(
                f"Both the words to protect and the words to neutralise hold {listed(both)}. "
                "Take each out of one list."
            )


@dataclass(frozen=True)
class Fitted:
    steps: tuple[Step, ...]
    gate: Gate | None = None
    """Tells neutral words from specific ones, for a method that does."""
    specific_words: SpecificWords | None = None
