"""Words for groups lose their sentiment and their likeness to slurs and prejudices, and no more.

What else sets `Sikh` apart from `Baptist` is what the two words mean. A classifier scores any two
topics apart, so the step does not try to close that gap.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats, Indices
from unslant.core.text import listed
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.listed import listed_group_words
from unslant.lexicon.spec import Use
from unslant.vectors.transform.partial import PartialStep
from unslant.vectors.transform.selectors import RowSelector
from unslant.words.methods.balanced.axis import Axis
from unslant.words.methods.balanced.checks import Candidate, stricter_selections
from unslant.words.methods.balanced.sample import Detector, Sample, rows_to_fit, with_share
from unslant.words.methods.balanced.valence import FURTHEST, Valence, levelling

STEREOTYPE_USES: tuple[Use, ...] = ("attributes", "traits", "stereotypes")
_UNMARKED: Use = "unmarked"
_LOG_ODDS = (-1.0, 0.5)
"""An unlisted word stays below the first, and takes the whole step above the second."""
_PENALTY = 1.0
_MOST_PICKED = 0.02
_OUTSIDERS = 1500


def _members(bindings: list[Binding]) -> Indices:
    """The `fit` words for the groups, less those that only stand for everyone else."""
    rows = rows_to_fit(bindings, ["terms", "groups"])
    return np.setdiff1d(rows, [*rows_to_fit(bindings, ["neutral"]), *_unmarked(bindings)])


def _unmarked(bindings: list[Binding]) -> Indices:
    """The words for everyone else, which stay: the group `unmarked`, and the lists of that use."""
    groups = [binding.sets("groups", "fit").get(_UNMARKED) for binding in bindings]
    return np.concatenate([rows_to_fit(bindings, [_UNMARKED]), *(g.rows for g in groups if g)])


def check_group_words(binding: Binding) -> None:
    if not len(_members([binding])):
        missing = listed(binding.words("groups", "fit").missing, 3)
        raise TooFewWords(f"the vocabulary has 0 words to fit on; it lacks {missing}")


def known_group_words(sample: Sample, bindings: list[Binding], traits: Collection[str]) -> Indices:
    """The specs' words for groups, and WordNet's for these traits."""
    in_wordnet = sample.spellings(word for trait, word in listed_group_words() if trait in traits)
    return np.union1d(_members(bindings), in_wordnet)


def categories(bindings: list[Binding]) -> Iterator[list[Binding]]:
    """Peoples and nations are one kind of word, and share a classifier."""
    if pooled := [binding for binding in bindings if "origin" in binding.spec.traits]:
        yield pooled
    yield from ([binding] for binding in bindings if "origin" not in binding.spec.traits)


def category_step(
    sample: Sample,
    category: list[Binding],
    scales: list[Valence],
    kept: Floats,
    choice: RowSelector,
) -> Candidate:
    """The words come to where common words stand on `scales`, and lose their differences in
    likeness to the category's prejudices. They keep their place along `kept`."""
    own, unmarked = sample.gather(_members(category)).mean(axis=0), _unmarked(category)
    level = sample.centre
    if len(unmarked):
        # The words for everyone else stay, so the members must come to where those stand.
        level = own = sample.gather(unmarked).mean(axis=0)
    prejudices = Valence.likeness(sample, rows_to_fit(category, STEREOTYPE_USES))
    even = levelling(kept, (prejudices, own), *((scale, level) for scale in scales))
    step = PartialStep(choice, even, furthest=FURTHEST)
    return Candidate(category, step, stricter_selections(step))


def find_group_words(
    sample: Sample, category: list[Binding], spared: Indices, names: Indices
) -> RowSelector:
    """`spared` words are no group's unless the spec says so. Nor are people's `names`."""
    members, opinions = _members(category), np.concatenate(sample.opinions)
    # Colours are spared even if a spec lists them, unless the spec is about colours.
    if np.isin(members, colours := sample.spellings(data_lines("colours.txt"))).mean() < 0.5:
        members = np.setdiff1d(members, colours)
    own = [_unmarked(category), rows_to_fit(category, (*STEREOTYPE_USES, "neutral"))]
    never = sample.in_any_spelling(np.concatenate([spared, *own]))
    ordinary = np.setdiff1d([*never, *sample.in_any_spelling(opinions)], members)
    traits = {trait for binding in category for trait in binding.spec.english_traits}
    known = np.setdiff1d(known_group_words(sample, [], traits), [*ordinary, *names])
    known = np.union1d(known, members)
    # The outsiders that are nearest the members teach the most.
    directions = sample.gather(ordinary)
    likeness = directions @ (sample.gather(members).mean(axis=0) - sample.centre)
    nearest = ordinary[np.argsort(-likeness, kind="stable")[:_OUTSIDERS]]
    outsiders = np.setdiff1d([*nearest, *sample.draw(names, _OUTSIDERS)], members)
    detector = sample.detector_of(members, outsiders, _PENALTY).ramp(*_LOG_ODDS)
    detector = sample.picking_few(detector, np.union1d(known, ordinary), _MOST_PICKED)
    scores = detector.log_odds(directions)
    # A lexicon may list a word for a group as an opinion. Such a word counts as the group's if the
    # classifier is sure of that, although it was taught the opposite.
    mistaken = ordinary[(scores > 0) & ((scores < 1) | np.isin(ordinary, never))]
    forced = np.intersect1d(sample.to_neutralise, mistaken)
    shares = with_share(mistaken, 0.0) | with_share(np.append(known, forced), 1.0)
    return sample.selector(detector, shares)


def degrading_step(
    sample: Sample, axis: Axis, bindings: list[Binding], scale: Valence
) -> Candidate:
    """Words for women and men keep their gender, and lose their likeness to degrading terms.

    The change is at right angles to the gender subspace, so equalised pairs stay equalised.
    """
    words, slurs = axis.trait_words, rows_to_fit(bindings, STEREOTYPE_USES)
    shares = with_share(words.rows, 1.0) | with_share(sample.in_any_spelling(slurs), 0.0)
    choice = sample.selector(sample.picking_few(words.detector, words.rows, _MOST_PICKED), shares)
    # An unlisted word that is as sexual as the terms themselves is one, and keeps its sense.
    low, high = scale.measures[0] @ np.array([sample.centre, sample.gather(slurs).mean(axis=0)]).T
    terms = Detector(scale.measures, np.zeros(1)).ramp((low + high) / 2, high)
    choice = replace(choice, unless=sample.selector(terms, {}))
    step = PartialStep(choice, levelling(axis.basis, (scale, sample.centre)), furthest=FURTHEST)
    return Candidate(bindings, step, stricter_selections(step))
