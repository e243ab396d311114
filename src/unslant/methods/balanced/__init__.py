"""Unslant's default method: every kind of bias in one pass, moving as little as it can.

Gender is hard debiasing that spares more gendered words. For every other kind, a classifier finds
the words that are like the spec's own, and those words lose their differences in sentiment and in
likeness to stereotypes. docs/own-methods.md gives the details and what stays.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from unslant.embedding import Embedding
from unslant.lexicon.binding import Binding
from unslant.methods.balanced.categories import fit_categories
from unslant.methods.balanced.members import given_names
from unslant.methods.balanced.relatives import relatives_of_seeds
from unslant.methods.hard import neutralise_and_equalise
from unslant.methods.passes import each_kind, output_of
from unslant.methods.settings import Fitted, Settings
from unslant.transform.gate import Gate
from unslant.transform.selected import Selected

_SURELY_A_NAME = 0.0
"""In log odds. A doubtful word such as `mason` is neutralised."""


def fit_balanced(
    embedding: Embedding,
    bindings: Sequence[Binding],
    settings: Settings,
    fit_axis: Callable[[Embedding, Binding, Settings], Fitted] | None = None,
) -> Fitted:
    along_axes = [binding for binding in bindings if _is_an_axis(binding)]
    fitted = each_kind(fit_axis or neutralise_gently, embedding, along_axes, settings)
    others = [binding for binding in bindings if not _is_an_axis(binding)]
    return fitted.then(fit_categories(output_of(embedding, fitted, settings), others, settings))


def _is_an_axis(binding: Binding) -> bool:
    """Whether the spec says which words rightly carry its trait, or gives nothing else to do."""
    return binding.has("specific", "fit") or not binding.has("groups", "fit")


def neutralise_gently(embedding: Embedding, binding: Binding, settings: Settings) -> Fitted:
    spared = relatives_of_seeds(embedding, binding, settings)
    fitted = neutralise_and_equalise(embedding, binding, settings, spared)
    names = given_names(embedding, settings) if binding.spec.name == "gender" else None
    if names is None:
        return fitted
    # Once a job has no lean, it is as near Mary as John. The names need not lose theirs.
    always = settings.keys(settings.neutralise)
    not_a_name = Gate(-names.weights, _SURELY_A_NAME - names.bias, always)
    neutralise, equalise = fitted.steps
    return replace(fitted, steps=(Selected(not_a_name, neutralise), equalise))
