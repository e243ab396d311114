"""Every debiasing method."""

from collections.abc import Callable
from dataclasses import dataclass

from unslant.embedding import Embedding
from unslant.errors import UnslantError
from unslant.lexicon.binding import Binding
from unslant.methods.hard import fit_hard
from unslant.methods.settings import Fitted, Settings


@dataclass(frozen=True)
class Method:
    name: str
    citation: str
    caveat: str
    fit: Callable[[Embedding, Binding, Settings], Fitted]


METHODS = {
    method.name: method
    for method in (
        Method(
            "hard",
            "Bolukbasi et al. 2016",
            "It removes one gender direction. Words that leaned the same way stay close to each "
            "other, and other kinds of bias are untouched.",
            fit_hard,
        ),
    )
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise UnslantError(f"No method is named {name!r}. Use {', '.join(METHODS)}.")
    return METHODS[name]
