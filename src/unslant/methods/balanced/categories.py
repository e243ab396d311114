"""Words for groups lose their differences in sentiment and stereotype, and part of the rest."""

from collections.abc import Iterator

import numpy as np

from unslant.errors import TooFewWords
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.spec import Role, Use
from unslant.linalg import Floats, Indices, project, span_of, unit
from unslant.methods.balanced.axis import Axis
from unslant.methods.balanced.proposal import Proposal, only_surest
from unslant.methods.balanced.sample import NO_ROWS, Sample, each, rows_to_fit
from unslant.methods.balanced.shrinking import Tastes, projector, shrinker, turn_about
from unslant.text import listed
from unslant.transform.eased import Eased

STEREOTYPES: tuple[Use, ...] = ("attributes", "traits", "stereotypes")
_LOG_ODDS = (-0.5, 1.0)
"""A word that no list holds starts to move at the first, and takes the whole step at the second."""
_PENALTY = 1.0
_FUNCTION_WORDS = 100
_FEWEST_HELD_OUT = 4
_OUTSIDERS = 1500
_SENTIMENT_WEIGHT = 50.0
_STEREOTYPE_WEIGHT, _OPINION_WEIGHT = 0.3, 0.5
"""For each dimension, since these words are many and spread over all of them."""
_GROUP_SHRINK = 0.6
_UNMARKED = "unmarked"


def categories_of(bindings: list[Binding]) -> Iterator[list[Binding]]:
    """Peoples and nations are one kind of word, and share a classifier."""
    if pooled := [binding for binding in bindings if "origin" in binding.spec.traits]:
        yield pooled
    yield from ([binding] for binding in bindings if "origin" not in binding.spec.traits)


def members_of(bindings: list[Binding]) -> Indices:
    """The `fit` words for the groups, less those that only stand for everyone else."""
    rows = [rows_to_fit(bindings, ["terms"]), *_groups(bindings)]
    return np.setdiff1d(np.concatenate(rows), rows_to_fit(bindings, ["neutral"]))


def check_members(binding: Binding) -> None:
    if not len(members_of([binding])):
        missing = listed(binding.words("groups", "fit").missing, 3)
        raise TooFewWords(f"the vocabulary has 0 words to fit on; it lacks {missing}")


def _groups(bindings: list[Binding], role: Role = "fit") -> list[Indices]:
    sets = (item for binding in bindings for item in binding.sets("groups", role).items())
    return [words.rows for group, words in sets if group != _UNMARKED and len(words)]


def _unmarked(bindings: list[Binding]) -> Indices:
    sets = (binding.sets("groups", "fit") for binding in bindings)
    return np.concatenate([NO_ROWS, *(some[_UNMARKED].rows for some in sets if _UNMARKED in some)])


def category_step(
    sample: Sample, category: list[Binding], tastes: Tastes, names: Indices
) -> Proposal:
    """`names` are some people's names, which look like the words for their bearers' groups."""
    colours = sample.spellings(data_lines("colours.txt"))
    members = members_of(category)
    # A spec about colours themselves keeps them.
    members = np.setdiff1d(members, colours) if np.isin(members, colours).mean() < 0.5 else members
    function_words = sample.spellings(data_lines("common-words.txt")[:_FUNCTION_WORDS])
    senses = [
        colours,
        function_words,
        *sample.opinions,
        tastes.slurs,
        rows_to_fit(category, (*STEREOTYPES, "neutral")),
    ]
    ordinary = np.setdiff1d(np.concatenate(senses), members)
    # Most opinion words are like no group's, and would only slow the classifier down.
    outsiders = np.concatenate([_most_like(sample, members, ordinary), function_words, names])
    outsiders = np.setdiff1d(outsiders, members)
    finder = sample.finder_of(members, outsiders, _PENALTY).ramp(*_LOG_ODDS)
    held_out = np.concatenate([NO_ROWS, *_groups(category, "dev")])
    tried = held_out if len(held_out) >= _FEWEST_HELD_OUT else members
    finder = sample.trusted(finder, tried, np.union1d(members, ordinary))
    centre = sample.gather(members).mean(axis=0, dtype=np.float64)
    attributes = _spread(sample.gather(rows_to_fit(category, STEREOTYPES)))
    groups = [np.intersect1d(rows, members) for rows in _groups(category)]
    means = np.array([sample.gather(rows).mean(axis=0) for rows in groups if len(rows)] or [centre])
    hiding = shrinker(tastes.opinions, _OPINION_WEIGHT * len(centre)) @ shrinker(
        np.vstack([tastes.sentiment, tastes.degrading]), _SENTIMENT_WEIGHT
    )
    mapping = (
        (np.eye(len(centre)) - _GROUP_SHRINK * projector(means - means.mean(axis=0)))
        @ shrinker(attributes, _STEREOTYPE_WEIGHT * len(centre))
        @ hiding
    )
    # A whole category can be scored low or tied to slurs, so along those two directions its
    # centre moves to where common words stand.
    levelled = span_of(np.vstack([tastes.sentiment[:1], tastes.degrading]))
    shift = np.zeros_like(centre)
    if len(unmarked := _unmarked(category)):
        # The words for everyone else stay, so the members must come to where those stand.
        towards = sample.gather(unmarked).mean(axis=0) - centre
        shift = towards - towards @ hiding
    shift += project(sample.centre - centre - shift, levelled)
    turn = turn_about(centre, mapping, shift)
    mistaken = ordinary[finder.log_odds(sample.gather(ordinary)) > 0]
    shares = each(members, 1.0) | each(sample.in_any_spelling(mistaken), 0.0)
    forced = np.intersect1d(sample.spellings(sample.settings.neutralise), [*shares])
    step = Eased(sample.choice(finder, shares | each(forced, 1.0)), turn)
    return Proposal(category, step, only_surest(step))


def _most_like(sample: Sample, members: Indices, rows: Indices) -> Indices:
    likeness = sample.gather(rows) @ (sample.gather(members).mean(axis=0) - sample.centre)
    return rows[np.argsort(-likeness, kind="stable")[:_OUTSIDERS]]


def _spread(rows: Floats) -> Floats:
    """The directions in which words differ from each other."""
    return unit(rows - rows.mean(axis=0)) if len(rows) > 1 else rows


def degrading_step(sample: Sample, axis: Axis, bindings: list[Binding], tastes: Tastes) -> Proposal:
    """Words for women and men keep their gender, and lose their likeness to degrading terms.

    The change is at right angles to the gender subspace, so equalised pairs stay equalised.
    """
    direction = unit(tastes.degrading - project(tastes.degrading, axis.basis))
    centre = sample.gather(axis.carriers.listed).mean(axis=0, dtype=np.float64)
    shift = project(sample.centre - centre, direction)
    turn = turn_about(centre, shrinker(direction, _SENTIMENT_WEIGHT), shift)
    shares = each(axis.carriers.rows, 1.0) | each(sample.in_any_spelling(tastes.slurs), 0.0)
    held_out = axis.binding.words("pairs", "dev").rows
    finder = sample.trusted(axis.carriers.finder, held_out, axis.carriers.rows)
    step = Eased(sample.choice(finder, shares), turn)
    return Proposal(bindings, step, only_surest(step))
