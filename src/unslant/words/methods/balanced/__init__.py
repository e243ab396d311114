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
from unslant.words.methods.balanced.axis import Axis, equalising_step, fit_axis
from unslant.words.methods.balanced.categories import category_steps, degrading_step
from unslant.words.methods.balanced.checks import Checker
from unslant.words.methods.balanced.members import STEREOTYPES, check_members, members_of
from unslant.words.methods.balanced.names import names_left, names_step
from unslant.words.methods.balanced.people import FEWEST_NAMES, People, find_people
from unslant.words.methods.balanced.sample import NO_ROWS, Sample, rows_to_fit
from unslant.words.methods.balanced.shrinking import Tastes
from unslant.words.methods.balanced.watches import watches_of_axis, watches_of_category
from unslant.words.methods.passes import supported
from unslant.words.methods.settings import Fitted, Settings

# The share of common words' neighbours that must be left after each part, so that the first does
# not use up what the later ones need. The last is a little over the 90% that is promised.
_AFTER_AXES, _AFTER_NAMES, _AFTER_CATEGORIES = 0.945, 0.918, 0.911
_FOR_EQUALISING = 0.005


@dataclass(frozen=True, eq=False)
class Parts:
    """The chosen specs, sorted by how each is treated, and what was learnt for them."""

    sample: Sample
    axes: list[Axis]
    groups: list[Binding]
    names: list[Binding]
    degrading: list[Binding]
    people: People | None
    skipped: dict[str, str]

    @property
    def gender(self) -> Axis | None:
        return next((axis for axis in self.axes if "gender" in axis.binding.spec.traits), None)


def fit_balanced(embedding: Embedding, bindings: Sequence[Binding], settings: Settings) -> Fitted:
    return checked_steps(learn(embedding, bindings, settings))


def learn(embedding: Embedding, bindings: Sequence[Binding], settings: Settings) -> Parts:
    sample = Sample(embedding, settings)
    names = [b for b in bindings if NAME_TRAITS.intersection(b.spec.traits)]
    along_axes = [b for b in bindings if b not in names and _is_an_axis(sample, b)]
    along_axes.sort(key=lambda binding: "gender" not in binding.spec.traits)
    others = [b for b in bindings if b not in names and b not in along_axes]
    # Degrading terms wrong every group, so they join each category instead of making their own.
    degrading = [binding for binding in others if "degrading" in binding.spec.traits]
    groups = [binding for binding in others if binding not in degrading]
    usable, skipped = supported(check_members, groups or ([] if names else degrading))
    people = None
    if names or any("gender" in binding.spec.traits for binding in along_axes):
        not_names = [members_of(groups), rows_to_fit(bindings, ["neutral", "specific"])]
        people = find_people(sample, rows_to_fit(names, ["groups"]), np.concatenate(not_names))
    if people is None:
        few = f"the vocabulary has fewer than {FEWEST_NAMES} people's names to fit on"
        skipped, names = skipped | {binding.spec.name: few for binding in names}, []
    axes, unfit = supported(
        lambda b: fit_axis(sample, b, people if "gender" in b.spec.traits else None), along_axes
    )
    groups = [binding for binding, _ in usable]
    return Parts(sample, [a for _, a in axes], groups, names, degrading, people, unfit | skipped)


def _is_an_axis(sample: Sample, binding: Binding) -> bool:
    """Whether the spec says which words rightly carry its trait, or leaves nothing to shrink."""
    if binding.has("specific", "fit") or not binding.has("groups", "fit"):
        return True
    return not len(rows_to_fit([binding], STEREOTYPES)) + len(sample.opinions[0])


def checked_steps(parts: Parts) -> Fitted:
    sample, gender = parts.sample, parts.gender
    if not (parts.axes or parts.groups or parts.names):
        return Fitted((), skipped=parts.skipped)
    checker, eased = Checker(sample), []
    for axis in parts.axes:
        checker.watch(watches_of_axis(sample, axis))
        # Equalised pairs serve only words that have lost their whole lean.
        if checker.admit(axis.proposal(sample), _AFTER_AXES):
            checker.admit(equalising_step(sample, axis), _AFTER_AXES - _FOR_EQUALISING)
        else:
            eased.append(axis)
    notes = _treat_people(parts, checker, gender in eased) if parts.groups or parts.names else []
    return Fitted(
        tuple(checker.steps),
        gender.gate(sample) if gender and gender.binding.spec.english_traits else None,
        tuple(axis.carriers.record for axis in parts.axes),
        parts.skipped,
        (*checker.warnings, *notes),
    )


def _treat_people(parts: Parts, checker: Checker, gender_was_eased: bool) -> list[str]:
    """Names, then words for groups. Returns what the user should know."""
    sample, people = parts.sample, parts.people
    notes: list[str] = []
    tastes = Tastes.of(sample, parts.degrading)
    names = people.rows if people else NO_ROWS
    categories = list(category_steps(sample, parts.groups, tastes, names))
    for binding in parts.groups:
        checker.watch(watches_of_category(sample, binding, tastes))
    if people and parts.names:
        kept = parts.gender.basis if parts.gender else people.gender_direction(sample)
        if gender_was_eased:
            # Other words still lean along that axis, and would be drawn nearer to names by it.
            kept = np.vstack([kept, people.gender_direction(sample)])
        for binding in parts.names:
            checker.watch(watches_of_category(sample, binding, tastes, people.rows))
        groups = [category.step.choice for category in categories]
        proposal = names_step(sample, people, parts.names, tastes, kept, groups)
        checker.admit(proposal, _AFTER_NAMES)
        notes += names_left(sample, people, proposal.step.choice)
    floors = np.linspace(_AFTER_NAMES, _AFTER_CATEGORIES, len(categories) + 2)[1:]
    for proposal, floor in zip(categories, floors[:-1], strict=True):
        checker.admit(proposal, floor)
    # Not before now, since this gap is wider while only some of the categories have moved.
    for binding in parts.degrading:
        checker.watch(watches_of_category(sample, binding, tastes))
    if parts.gender and len(tastes.degrading):
        checker.admit(degrading_step(sample, parts.gender, parts.degrading, tastes), floors[-1])
    return notes
