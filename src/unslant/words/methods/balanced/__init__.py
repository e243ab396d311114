"""Unslant's default method: every kind of bias in one pass, checked for harm step by step.

Words that have no gender by definition lose their lean. Words for groups, and people's names, lose
what sets their groups apart. Each step is tried on the user's own vectors first, and is weakened
or skipped if it does harm. docs/own-methods.md gives the details and what stays.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.traits import NAME_TRAITS
from unslant.lexicon.binding import Binding
from unslant.words.methods.balanced.axis import Axis, degrading_step, equalising_step, fit_axis
from unslant.words.methods.balanced.checks import Checker
from unslant.words.methods.balanced.group_words import (
    STEREOTYPE_USES,
    category_steps,
    check_group_words,
    listed_group_words,
)
from unslant.words.methods.balanced.harms import axis_checks, group_checks
from unslant.words.methods.balanced.names import (
    FEWEST_NAMES,
    NameRows,
    find_names,
    names_left,
    names_step,
)
from unslant.words.methods.balanced.sample import NO_ROWS, Sample, rows_to_fit
from unslant.words.methods.balanced.shrinking import BiasDirections
from unslant.words.methods.fitting import Fitted, Settings, supported

# The share of common words' neighbours that must be left after each part, so that the first does
# not use up what the later ones need. The last is a little over the 90% that is promised.
_AFTER_AXES, _AFTER_NAMES, _AFTER_CATEGORIES = 0.945, 0.918, 0.911
_FOR_EQUALISING = 0.005


@dataclass(frozen=True, eq=False)
class Learned:
    """The chosen specs, sorted by how each is treated, and what was learnt for them."""

    sample: Sample
    axes: list[Axis]
    groups: list[Binding]
    names: list[Binding]
    degrading: list[Binding]
    people: NameRows | None
    skipped: dict[str, str]

    @property
    def gender(self) -> Axis | None:
        return next((axis for axis in self.axes if "gender" in axis.binding.spec.traits), None)


def fit_balanced(
    embedding: Embedding,
    bindings: Sequence[Binding],
    settings: Settings,
    components: int | None = None,
    cross_validate: bool = False,
) -> Fitted:
    return checked_steps(learn(Sample(embedding, settings), bindings, components, cross_validate))


def learn(
    sample: Sample, bindings: Sequence[Binding], components: int | None, cross_validate: bool
) -> Learned:
    names = [b for b in bindings if NAME_TRAITS.intersection(b.spec.traits)]
    along_axes = [b for b in bindings if b not in names and _is_an_axis(sample, b)]
    along_axes.sort(key=lambda binding: "gender" not in binding.spec.traits)
    others = [b for b in bindings if b not in names and b not in along_axes]
    # Degrading terms wrong every group, so they join each category instead of making their own.
    degrading = [binding for binding in others if "degrading" in binding.spec.traits]
    groups = [binding for binding in others if binding not in degrading]
    usable, skipped = supported(check_group_words, groups or ([] if names else degrading))
    people = None
    if names or any("gender" in binding.spec.traits for binding in along_axes):
        not_names = [listed_group_words(groups), rows_to_fit(bindings, ["neutral", "specific"])]
        people = find_names(sample, rows_to_fit(names, ["groups"]), np.concatenate(not_names))
    if people is None:
        few = f"the vocabulary has fewer than {FEWEST_NAMES} people's names to fit on"
        skipped, names = skipped | {binding.spec.name: few for binding in names}, []

    def axis_of(binding: Binding) -> Axis:
        bearers = people if "gender" in binding.spec.traits else None
        return fit_axis(sample, binding, bearers, components, cross_validate)

    axes, unfit = supported(axis_of, along_axes)
    groups = [binding for binding, _ in usable]
    return Learned(sample, [a for _, a in axes], groups, names, degrading, people, unfit | skipped)


def _is_an_axis(sample: Sample, binding: Binding) -> bool:
    """Whether to treat the spec like gender, and not like religion."""
    if binding.has("specific", "fit") or not binding.has("groups", "fit"):
        return True
    # With no stereotypes and no opinion words, there is no direction along which to shrink.
    return not len(rows_to_fit([binding], STEREOTYPE_USES)) + len(sample.opinions[0])


def checked_steps(learned: Learned) -> Fitted:
    sample, gender = learned.sample, learned.gender
    if not (learned.axes or learned.groups or learned.names):
        return Fitted((), skipped=learned.skipped)
    checker, eased = Checker(sample), []
    for axis in learned.axes:
        checker.add_checks(axis_checks(sample, axis.binding, axis.trait_words.listed))
        # Equalising pairs helps only if neutral words have lost their whole lean.
        if checker.try_step(axis.candidate(sample), _AFTER_AXES):
            checker.try_step(equalising_step(sample, axis), _AFTER_AXES - _FOR_EQUALISING)
        else:
            eased.append(axis)
    notes = _treat_people(learned, checker, gender in eased)
    return Fitted(
        tuple(checker.steps),
        gender.gate(sample) if gender and gender.binding.spec.english_traits else None,
        tuple(axis.trait_words.record for axis in learned.axes),
        learned.skipped,
        (*checker.warnings, *notes),
    )


def _treat_people(learned: Learned, checker: Checker, gender_was_eased: bool) -> list[str]:
    """Names, then words for groups. Returns what the user should know."""
    if not (learned.groups or learned.names):
        return []
    sample, people, gender = learned.sample, learned.people, learned.gender
    notes: list[str] = []
    bias = BiasDirections.of(sample, learned.degrading)
    names = people.rows if people else NO_ROWS
    categories = list(category_steps(sample, learned.groups, bias, names))
    for binding in learned.groups:
        checker.add_checks(group_checks(sample, binding, bias))
    if people and learned.names:
        kept = gender.basis if gender else people.gender_direction(sample)
        if gender_was_eased:
            # Other words still lean along that axis, and would be drawn nearer to names by it.
            kept = np.vstack([kept, people.gender_direction(sample)])
        for binding in learned.names:
            checker.add_checks(group_checks(sample, binding, bias, people.rows))
        groups = [category.step.choice for category in categories]
        candidate = names_step(sample, people, learned.names, bias, kept, groups)
        checker.try_step(candidate, _AFTER_NAMES)
        notes += names_left(sample, people, candidate.step.choice)
    floors = np.linspace(_AFTER_NAMES, _AFTER_CATEGORIES, len(categories) + 2)[1:]
    for candidate, floor in zip(categories, floors[:-1], strict=True):
        checker.try_step(candidate, floor)
    # This gap is checked last, since it is wider while only some of the categories have moved.
    for binding in learned.degrading:
        checker.add_checks(group_checks(sample, binding, bias))
    if gender and len(bias.degrading):
        checker.try_step(degrading_step(sample, gender, learned.degrading, bias), floors[-1])
    return notes
