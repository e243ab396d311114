"""A step as it is put to the checks, with the gentler forms to fall back on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from unslant.lexicon.binding import Binding
from unslant.vectors.transform.partial import PartialStep

_STRENGTHS = (0.7, 0.45, 0.2)
_SURER = 1.5


@dataclass(frozen=True, eq=False)
class Proposal:
    bindings: Sequence[Binding]
    step: PartialStep
    gentler: Iterable[tuple[str, PartialStep]] = ()
    """Each with a clause that tells the user how it differs. They are read only if needed."""
    what: str = "step"

    def forms(self) -> Iterator[tuple[str, PartialStep]]:
        """From the strongest to the weakest."""
        how, last = "it runs", self.step
        yield how, last
        for how, last in self.gentler:
            yield how, last
        for strength in _STRENGTHS:
            yield f"{how} at {strength:.0%} strength", replace(last, strength=strength)


def only_surest(step: PartialStep) -> Iterator[tuple[str, PartialStep]]:
    """On small or undertrained vectors, a classifier picks many words that it should not."""
    if len(step.choice.biases):
        surest = replace(step.choice, biases=step.choice.biases - _SURER)
        yield "it moves only the words that it is surest of", replace(step, choice=surest)
        none = replace(step.choice, weights=step.choice.weights[:0], biases=step.choice.biases[:0])
        yield "it moves only the words on its lists", replace(step, choice=none)
