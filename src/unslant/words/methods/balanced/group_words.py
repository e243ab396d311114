"""Words for groups lose their bad sentiment and their likeness to slurs and prejudices.

What else sets `Sikh` apart from `Baptist` is what the two words mean. A classifier scores any two
topics apart, so the step does not try to close that gap.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats, Indices, project, span_of
from unslant.core.text import listed
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.listed import listed_group_words
from unslant.lexicon.spec import Use
from unslant.vectors.transform.partial import Blend, PartialStep
from unslant.vectors.transform.selectors import LinearSelector, RowSelector
from unslant.vectors.transform.steps import Step
from unslant.words.methods.balanced.axis import Axis
from unslant.words.methods.balanced.checks import Variants
from unslant.words.methods.balanced.sample import Sample, ramp, rows_to_fit, with_share
from unslant.words.methods.balanced.valence import FURTHEST, levelling, likeness

STEREOTYPE_USES: tuple[Use, ...] = ("attributes", "traits", "stereotypes")
_UNMARKED: Use = "unmarked"
_LOG_ODDS = (-1.0, 0.5)
"""An unlisted word stays below the first, and takes the whole step above the second."""
_OUTSIDERS = 1500


def _unmarked(bindings: list[Binding]) -> Indices:
    """The words for everyone else, which stay: the group `unmarked`, and the lists of that use."""
    groups = [binding.sets("groups", "fit").get(_UNMARKED) for binding in bindings]
    return np.concatenate([rows_to_fit(bindings, [_UNMARKED]), *(g.rows for g in groups if g)])


def members_of(bindings: list[Binding]) -> Indices:
    """The `fit` words for the groups, less those that only stand for everyone else."""
    rows = rows_to_fit(bindings, ["terms", "groups"])
    return np.setdiff1d(rows, [*rows_to_fit(bindings, ["neutral"]), *_unmarked(bindings)])


def check_group_words(binding: Binding) -> None:
    if not len(members_of([binding])):
        missing = listed(binding.words("groups", "fit").missing, 3)
        raise TooFewWords(f"the vocabulary has 0 words to fit on; it lacks {missing}")


def in_wordnet(sample: Sample, traits: Collection[str] = ("origin", "belief")) -> Indices:
    return sample.spellings(word for trait, word in listed_group_words() if trait in traits)


def category_levelling(
    sample: Sample, category: list[Binding], sentiment: Floats, degrading: Floats, kept: Floats
) -> Step:
    """The words come to where common words stand in likeness to degrading terms, and rise to it in
    sentiment. They lose their differences in likeness to prejudices, and keep those in `kept`."""
    level, own = sample.centre, sample.gather(members_of(category)).mean(axis=0)
    if len(unmarked := _unmarked(category)):
        # The words for everyone else stay, so the members must come to where those stand.
        level = own = sample.gather(unmarked).mean(axis=0)
    prejudices = likeness(sample, rows_to_fit(category, STEREOTYPE_USES))
    even = levelling(span_of(np.vstack([kept, sentiment])), (degrading, level), (prejudices, own))
    if not len(sentiment):
        return even
    # Classifiers disagree on which groups are liked, so lowering any would widen some gap.
    (scale,) = sentiment - project(sentiment, kept)
    disliked = LinearSelector(-scale, float(scale @ level))
    return Blend((even, replace(levelling(kept, (sentiment, level)), gate=disliked)))


def find_group_words(
    sample: Sample, category: list[Binding], spared: Indices, names: Indices
) -> RowSelector:
    """`spared` words are no group's unless the spec says so. Nor are people's `names`."""
    members, opinions = members_of(category), np.concatenate(sample.opinions)
    # Colours are spared even if a spec lists them, unless the spec is about colours.
    if np.isin(members, colours := sample.spellings(data_lines("colours.txt"))).mean() < 0.5:
        members = np.setdiff1d(members, colours)
    own = [_unmarked(category), rows_to_fit(category, (*STEREOTYPE_USES, "neutral"))]
    never = sample.in_any_spelling(np.concatenate([spared, *own]))
    ordinary = np.setdiff1d([*never, *sample.in_any_spelling(opinions)], members)
    traits = {trait for binding in category for trait in binding.spec.english_traits}
    known = np.union1d(np.setdiff1d(in_wordnet(sample, traits), [*ordinary, *names]), members)
    # The outsiders that are nearest the members teach the most.
    directions = sample.gather(ordinary)
    nearest = ordinary[np.argsort(-directions @ likeness(sample, members)[0])[:_OUTSIDERS]]
    outsiders = np.setdiff1d([*nearest, *sample.draw(names, _OUTSIDERS)], members)
    detector = ramp(sample.detector_of(members, outsiders, penalty=1.0), *_LOG_ODDS)
    detector = sample.picking_few(detector, np.union1d(known, ordinary))
    scores = detector.scores(directions)
    # A lexicon may list a word for a group as an opinion. Such a word counts as the group's if the
    # classifier is sure of that, although it was taught the opposite.
    mistaken = ordinary[(scores > 0) & ((scores < 1) | np.isin(ordinary, never))]
    forced = np.intersect1d(sample.to_neutralise, mistaken)
    shares = with_share(mistaken, 0.0) | with_share(np.append(known, forced), 1.0)
    return sample.selector(detector, shares)


def degrading_steps(sample: Sample, axis: Axis, slurs: Indices) -> Variants:
    """Words for women and men keep their gender, and lose their likeness to degrading terms.

    The change is at right angles to the gender subspace, so equalised pairs stay equalised.
    """
    words, scale = axis.trait_words, likeness(sample, slurs)
    shares = with_share(words.rows, 1.0) | with_share(sample.in_any_spelling(slurs), 0.0)
    choice = sample.selector(sample.picking_few(words.detector, words.rows), shares)
    # An unlisted word that is as sexual as the terms themselves is one, and keeps its sense.
    low, high = scale[0] @ np.array([sample.centre, sample.gather(slurs).mean(axis=0)]).T
    terms = ramp(RowSelector(scale, np.zeros(1)), (low + high) / 2, high)
    even = levelling(axis.basis, (scale, sample.centre))
    return gentle_steps(replace(choice, unless=terms), even)


def gentle_steps(choice: RowSelector, even: Step) -> Variants:
    """In small or undertrained vectors a classifier picks many wrong words, so it is dropped."""
    yield "it runs", PartialStep(choice, even, furthest=FURTHEST)
    only_listed = replace(choice, weights=choice.weights[:0], biases=choice.biases[:0])
    yield "it moves only the words on its lists", PartialStep(only_listed, even, furthest=FURTHEST)
