"""Unslant's default method: every kind of bias in one pass, moving as little as it can.

Gender is hard debiasing that spares more gendered words. For every other kind, a classifier finds
the words that are like the spec's own, and those words lose their differences in sentiment and in
likeness to stereotypes. docs/own-methods.md gives the details and what stays.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from unslant.embedding import Embedding
from unslant.lexicon.binding import Binding
from unslant.methods.balanced.categories import STEREOTYPES, fit_categories
from unslant.methods.balanced.members import given_names, knows_opinions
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
    """`fit_axis` takes the place of `neutralise_gently`, for a method that builds on this one."""
    has_opinions = knows_opinions(embedding)
    along_axes = [binding for binding in bindings if _is_an_axis(binding, has_opinions)]
    # Gender goes first, as only the first kind's gate is kept.
    along_axes.sort(key=lambda binding: "gender" not in binding.spec.english_traits)
    fitted = each_kind(fit_axis or neutralise_gently, embedding, along_axes, settings)
    others = [binding for binding in bindings if binding not in along_axes]
    gender = (along_axes[0], fitted.gate) if fitted.gate else None
    neutralised = output_of(embedding, fitted, settings)
    return fitted.then(fit_categories(neutralised, others, settings, gender))


def _is_an_axis(binding: Binding, has_opinions: bool) -> bool:
    """Whether the spec says which words rightly carry its trait, or leaves nothing to shrink."""
    shrinkable = has_opinions or any(len(binding.words(use, "fit")) for use in STEREOTYPES)
    return binding.has("specific", "fit") or not (binding.has("groups", "fit") and shrinkable)


def neutralise_gently(embedding: Embedding, binding: Binding, settings: Settings) -> Fitted:
    spared = relatives_of_seeds(embedding, binding, settings)
    fitted = neutralise_and_equalise(embedding, binding, settings, spared)
    names = given_names(embedding, settings) if "gender" in binding.spec.english_traits else None
    if names is None:
        return fitted
    # Once a job has no lean, it is as near Mary as John. The names need not lose theirs.
    always = settings.keys(settings.neutralise)
    not_a_name = Gate(-names.weights, _SURELY_A_NAME - names.bias, always)
    neutralise, equalise = fitted.steps
    return replace(fitted, steps=(Selected(not_a_name, neutralise), equalise))
