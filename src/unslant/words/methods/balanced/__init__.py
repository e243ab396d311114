"""Unslant's default method: every kind of bias in one pass, checked for harm step by step.

Words that have no gender by definition lose their lean. Names lose what tells their groups apart,
and words for groups their sentiment. Each step is tried on the user's own vectors first, and is
weakened or skipped if it does harm. docs/own-methods.md gives the details and what stays.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.linalg import Indices, span_of
from unslant.core.traits import NAME_TRAITS
from unslant.lexicon.binding import Binding
from unslant.lexicon.listed import spared_words
from unslant.words.methods.balanced.axis import Axis, equalising_step, fit_axis
from unslant.words.methods.balanced.checks import Checker
from unslant.words.methods.balanced.group_words import (
    STEREOTYPE_USES,
    categories,
    category_step,
    check_group_words,
    degrading_step,
    find_group_words,
    known_group_words,
)
from unslant.words.methods.balanced.harms import axis_checks, group_checks
from unslant.words.methods.balanced.names import FEWEST_NAMES, NameRows, find_names, names_step
from unslant.words.methods.balanced.sample import NO_ROWS, Sample, rows_to_fit
from unslant.words.methods.balanced.valence import Valence
from unslant.words.methods.fitting import Fitted, Settings, supported

# The share of words' neighbours that must be left after each part, so that the first does
# not use up what the later ones need. The last is a little over the 90% that is promised.
_AFTER_AXES, _AFTER_EQUALISING, _AFTER_NAMES, _AFTER_GROUPS = 0.945, 0.94, 0.92, 0.911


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
        not_names = [
            _spared(sample, degrading),
            *sample.opinions,
            known_group_words(sample, groups, {"origin", "belief"}),
            rows_to_fit(bindings, ["neutral", "specific"]),
        ]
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
    # With no stereotypes and no opinion words, there is no direction along which to move.
    return not len(rows_to_fit([binding], STEREOTYPE_USES)) + len(sample.opinions[0])


def _spared(sample: Sample, degrading: list[Binding]) -> Indices:
    """Words that must keep their sentiment, however like names or words for groups they are."""
    return np.append(sample.spellings(spared_words()), rows_to_fit(degrading, STEREOTYPE_USES))


def checked_steps(learned: Learned) -> Fitted:
    sample, gender = learned.sample, learned.gender
    if not (learned.axes or learned.groups or learned.names):
        return Fitted((), skipped=learned.skipped)
    names = learned.people.rows if learned.people else NO_ROWS
    names = np.intersect1d(names, [*sample.core, *sample.rare])
    checker = Checker(sample, names, _listed_rows(learned))
    for axis in learned.axes:
        # Names would share out the answers to analogies, and hide a word that wins among the rest.
        answers = np.union1d(np.setdiff1d(sample.rows, axis.names), axis.trait_words.listed)
        checker.checks += axis_checks(sample, axis.binding, answers)
        # Equalising pairs helps only if neutral words have lost their whole lean.
        if checker.try_step(axis.candidate(sample), _AFTER_AXES):
            checker.try_step(equalising_step(sample, axis), _AFTER_EQUALISING)
    if learned.groups or learned.names:
        _treat_people(learned, checker)
    return Fitted(
        tuple(checker.steps),
        gender.gate(sample) if gender and gender.binding.spec.english_traits else None,
        tuple(axis.trait_words.record for axis in learned.axes),
        learned.skipped,
        checker.warnings,
    )


def _listed_rows(learned: Learned) -> Indices:
    """The specs' words that the checks read."""
    rows = [axis.trait_words.listed for axis in learned.axes]
    bindings = [axis.binding for axis in learned.axes] + learned.groups + learned.names
    for binding in bindings + learned.degrading:
        uses = {each.use for each in binding.spec.lists.values()}
        rows += [binding.words(use, role).rows for use in uses for role in ("fit", "dev")]
    return np.concatenate(rows)


def _treat_people(learned: Learned, checker: Checker) -> None:
    """Names, then words for groups, then gendered words' likeness to degrading terms."""
    sample, people, gender = learned.sample, learned.people, learned.gender
    sentiment = Valence.sentiment(sample)
    degrading = Valence.likeness(sample, rows_to_fit(learned.degrading, ["traits"]))
    kept = gender.basis if gender else np.zeros((0, sample.dimensions))
    if people and learned.names:
        checker.checks += group_checks(sample, learned.names, sentiment.moves)
        of_names = span_of(np.vstack([kept, people.gender_direction(sample)]))
        step = names_step(sample, people, learned.names, sentiment, of_names)
        checker.try_step(step, _AFTER_NAMES)
    spared, names = _spared(sample, learned.degrading), people.rows if people else NO_ROWS
    checker.checks += group_checks(sample, learned.groups, sentiment.moves)
    kinds = list(categories(learned.groups))
    floors = np.linspace(_AFTER_NAMES, _AFTER_GROUPS, len(kinds) + 2)[1:-1]
    for category, floor in zip(kinds, floors, strict=True):
        choice = find_group_words(sample, category, spared, names)
        step = category_step(sample, category, [sentiment, degrading], kept, choice)
        checker.try_step(step, floor)
    if gender and len(degrading.measures):
        # This gap is checked last, since it is wider while only some of the categories have moved.
        checker.checks += group_checks(sample, learned.degrading, degrading.moves)
        checker.try_step(
            degrading_step(sample, gender, learned.degrading, degrading), _AFTER_GROUPS
        )
