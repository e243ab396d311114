"""Unslant's default method: every kind of bias in one pass, checked for harm step by step.

Words that have no gender by definition lose their lean. Names lose what tells their groups apart,
and words for groups their bad sentiment. Each step is tried on the user's own vectors first, and is
weakened or skipped if it does harm. docs/methods.md gives the details.
"""

from collections.abc import Sequence

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.traits import NAME_TRAITS
from unslant.lexicon.binding import Binding
from unslant.lexicon.listed import spared_words
from unslant.words.methods.balanced import group_words, valence
from unslant.words.methods.balanced.axis import Axis, equalising_steps, fit_axis
from unslant.words.methods.balanced.checks import Checker
from unslant.words.methods.balanced.group_words import STEREOTYPE_USES, check_group_words
from unslant.words.methods.balanced.harms import axis_checks, group_checks
from unslant.words.methods.balanced.name_step import names_steps
from unslant.words.methods.balanced.names import FEWEST_NAMES, find_names
from unslant.words.methods.balanced.sample import NO_ROWS, Sample, rows_to_fit
from unslant.words.methods.fitting import Fitted, Settings, supported

# The share of words' neighbours that must be left after each part, so that the first does
# not use up what the later ones need. The last is a little over the 90% that is promised.
_AFTER_AXES, _AFTER_EQUALISING, _AFTER_NAMES, _AFTER_GROUPS = 0.945, 0.94, 0.92, 0.911


def fit_balanced(
    embedding: Embedding,
    bindings: Sequence[Binding],
    settings: Settings,
    components: int | None = None,
    cross_validate: bool = False,
) -> Fitted:
    return Plan(Sample(embedding, settings), bindings, components, cross_validate).checked_steps()


class Plan:
    """The chosen specs, sorted by how each is treated, and what was learnt for them."""

    def __init__(
        self, sample: Sample, specs: Sequence[Binding], components: int | None, cross_validate: bool
    ) -> None:
        self.sample, self._specs = sample, specs
        names = [b for b in specs if NAME_TRAITS.intersection(b.spec.traits)]
        along_axes = [b for b in specs if b not in names and _is_an_axis(sample, b)]
        along_axes.sort(key=lambda binding: "gender" not in binding.spec.traits)
        others = [b for b in specs if b not in names and b not in along_axes]
        # Degrading terms wrong every group, so they join each category instead of making their own.
        self._degrading = [binding for binding in others if "degrading" in binding.spec.traits]
        groups = [binding for binding in others if binding not in self._degrading]
        # These must keep their sentiment, however like names or words for groups they are.
        slurs = rows_to_fit(self._degrading, STEREOTYPE_USES)
        self._spared = np.append(sample.spellings(spared_words()), slurs)
        self.people = None
        if names or any("gender" in binding.spec.traits for binding in along_axes):
            known = [self._spared, *sample.opinions, rows_to_fit(specs, ["neutral", "specific"])]
            known += [group_words.members_of(groups), group_words.in_wordnet(sample)]
            self.people = find_names(sample, rows_to_fit(names, ["groups"]), np.concatenate(known))

        def axis_of(binding: Binding) -> Axis:
            bearers = self.people if "gender" in binding.spec.traits else None
            return fit_axis(sample, binding, bearers, components, cross_validate)

        axes, unfit = supported(axis_of, along_axes)
        usable, absent = supported(check_group_words, groups or ([] if names else self._degrading))
        self.axes, self._groups = [axis for _, axis in axes], [binding for binding, _ in usable]
        self.gender = next((a for a in self.axes if "gender" in a.binding.spec.traits), None)
        self._names = names if self.people else []
        few = f"the vocabulary has fewer than {FEWEST_NAMES} people's names to fit on"
        self.skipped = unfit | absent | {b.spec.name: few for b in names if not self.people}

    def checked_steps(self) -> Fitted:
        sample, gender = self.sample, self.gender
        if not (self.axes or self._groups or self._names):
            return Fitted((), skipped=self.skipped)
        checker = Checker(sample, self._specs, self.people)
        for axis in self.axes:
            # Names would share out the answers to analogies, and hide a word that wins the rest.
            answers = np.intersect1d(checker.rows, axis.trait_words.listed)
            answers = np.union1d(answers, np.setdiff1d(sample.rows, axis.names))
            checker.checks += axis_checks(sample, axis.binding, answers)
            # Equalising pairs helps only if neutral words have lost their whole lean.
            if checker.try_step([axis.binding], axis.steps(sample), _AFTER_AXES):
                steps = equalising_steps(sample, axis)
                checker.try_step([axis.binding], steps, _AFTER_EQUALISING, "equalising of pairs")
        if self._groups or self._names:
            self._treat_people(checker)
        gate = gender.gate(sample) if gender and gender.binding.spec.english_traits else None
        records = tuple(axis.trait_words.record for axis in self.axes)
        return Fitted(tuple(checker.steps), gate, records, self.skipped, checker.warnings)

    def _treat_people(self, checker: Checker) -> None:
        """Names, then words for groups, then gendered words' likeness to degrading terms."""
        sample, people, gender = self.sample, self.people, self.gender
        slurs = rows_to_fit(self._degrading, ["traits"])
        degrading, sentiment = valence.likeness(sample, slurs), valence.sentiment(sample)
        kept = gender.basis if gender else np.zeros((0, sample.dimensions))
        if people and self._names:
            checker.checks += group_checks(sample, self._names, sentiment[1:])
            steps = names_steps(sample, people, self._names, sentiment, kept, checker.steps)
            checker.try_step(self._names, steps, _AFTER_NAMES)
        # Words for groups move along the classifier alone, so the line is a second opinion.
        checker.checks += group_checks(sample, self._groups, sentiment[1:])
        # Peoples and nations are one kind of word, and share a classifier.
        pooled = [binding for binding in self._groups if "origin" in binding.spec.traits]
        kinds = list(filter(None, [pooled, *([b] for b in self._groups if b not in pooled)]))
        floors = np.linspace(_AFTER_NAMES, _AFTER_GROUPS, len(kinds) + 2)[1:-1]
        names = people.rows if people else NO_ROWS
        for kind, floor in zip(kinds, floors, strict=True):
            choice = group_words.find_group_words(sample, kind, self._spared, names)
            even = group_words.category_levelling(sample, kind, sentiment[:1], degrading, kept)
            checker.try_step(kind, group_words.gentle_steps(choice, even), floor)
        if gender and len(slurs):
            # This is checked last, since the gap is wider while only some categories have moved.
            checker.checks += group_checks(sample, self._degrading, degrading)
            steps = group_words.degrading_steps(sample, gender, slurs)
            checker.try_step(self._degrading, steps, _AFTER_GROUPS)


def _is_an_axis(sample: Sample, binding: Binding) -> bool:
    """Whether to treat the spec like gender, and not like religion."""
    if binding.has("specific", "fit") or not binding.has("groups", "fit"):
        return True
    # With no stereotypes and no opinion words, there is no direction along which to move.
    return not len(rows_to_fit([binding], STEREOTYPE_USES)) + len(sample.opinions[0])
