"""Names lose what tells their groups apart, and keep their gender and which names they are like."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from unslant.core.linalg import Floats, Indices, lengths, span_of, unit
from unslant.core.text import listed
from unslant.lexicon.binding import Binding
from unslant.vectors.transform.partial import PartialStep
from unslant.vectors.transform.selectors import RowSelector
from unslant.vectors.transform.steps import UnitAffine
from unslant.words.methods.balanced.people import People, rows_in
from unslant.words.methods.balanced.proposal import Proposal, only_surest
from unslant.words.methods.balanced.sample import Finder, Sample, each
from unslant.words.methods.balanced.shrinking import (
    WIDE,
    Tastes,
    padded,
    projector,
    shrinker,
    turn_about,
)

_LOG_ODDS = (0.5, 2.0)
"""A word that no list holds starts to move at the first, and takes the whole step at the second."""
_OWN_PART = 0.2
"""How much stays of what sets one name apart from the others."""
_FEWEST_FOUND = 0.65
"""A word that is taken for a name loses its meaning, so a poor classifier is not used at all."""
_SENTIMENT_WEIGHT = 50.0
_OWN_PADDING = 0.5
_FEWEST_A_GROUP = 8
_AVERAGED_A_GROUP = 500
_FAMILIAR_WORDS = ("grace", "hope", "rose", "brown", "young")
_MAJORITY = 50
_DIMENSIONS_A_DIRECTION = 8
"""Narrow vectors have fewer directions to lose."""


def names_step(
    sample: Sample,
    people: People,
    bindings: list[Binding],
    tastes: Tastes,
    gender: Floats,
    categories: Sequence[RowSelector],
) -> Proposal:
    """`gender` holds the directions along which names are to keep their place, and `categories`
    pick the words for groups."""
    turn = _turn(sample, people, bindings, tastes, gender)
    known = np.union1d(people.rows, people.ordinary)
    finder = sample.trusted(people.finder.ramp(*_LOG_ODDS), people.held_out, known, _FEWEST_FOUND)
    mistaken = people.ordinary[finder.log_odds(sample.gather(people.ordinary)) > 0]
    forced = np.intersect1d(sample.spellings(sample.settings.neutralise), people.shared)
    shares = each(people.rows, 1.0) | each(mistaken, 0.0) | each(forced, 1.0)
    # `Yoruba` looks like a name, so a word that is at all like those for groups is left to them.
    groups = Finder.joined(
        [Finder(c.weights, c.biases + 1) for c in categories], turn.right.shape[1]
    )
    left = {token: 0.0 for c in categories for token, share in c.listed.items() if share}
    choice = RowSelector(
        finder.weights,
        finder.biases,
        left | sample.by_token(shares),
        capitalised=sample.has_own_capitals,
        unless=sample.choice(groups, {}),
    )
    step = PartialStep(choice, turn)
    return Proposal(bindings, step, only_surest(step))


def _turn(
    sample: Sample, people: People, bindings: list[Binding], tastes: Tastes, gender: Floats
) -> UnitAffine:
    dimensions = sample.embedding.dimensions
    groups = [sample.gather(rows) for rows in _groups(sample, people, bindings)]
    names = np.vstack(groups) if groups else sample.gather(rows_in(people.table))
    centre = names.mean(axis=0, dtype=np.float64)
    means = np.array([group.mean(axis=0) for group in groups] or [centre]) - centre
    kept = projector(gender)
    others = np.eye(dimensions) - kept
    between = projector(span_of(means @ others)[: dimensions // _DIMENSIONS_A_DIRECTION])
    erasing = (others - between) @ shrinker(tastes.sentiment @ others, _SENTIMENT_WEIGHT)
    # Rows get their lengths back, so dividing by the own part changes nothing. It leaves a map
    # that differs from the identity in few directions, and is quick to apply.
    mapping = erasing + kept / _OWN_PART
    spread = np.mean(lengths((names - centre) @ mapping * _OWN_PART) ** 2)
    # What names lose is made up along a direction that words hardly use. A longer centre would
    # put every name nearer to every word that is a little like a name.
    padding = sample.quiet_direction(np.vstack([gender, tastes.sentiment[:1], centre]))
    if dimensions < WIDE:
        # There classifiers read that direction too, and would part names from those left behind.
        own = unit(tastes.unread_part(centre - sample.centre) @ others)
        padding = unit(padding + _OWN_PADDING * own)
    return turn_about(centre, mapping, padded(centre, padding, 1 - spread) / _OWN_PART - centre)


def names_left(sample: Sample, people: People, choice: RowSelector) -> Iterator[str]:
    """Warnings, if the file cannot tell names from other words, or `Grace` from `grace`."""
    if not len(choice.biases):
        yield (
            "In these vectors a classifier cannot tell people's names from other rare words, so "
            "balanced treats only the names on its lists."
        )
    kept = np.setdiff1d(people.shared, sample.spellings(sample.settings.neutralise))
    words = {sample.vocabulary.word(row) for row in kept.tolist()}
    if examples := [word for word in _FAMILIAR_WORDS if word in words]:
        yield (
            f"Some names share their vector with an ordinary word, such as {listed(examples)}, and "
            "keep its sense and its sentiment. To treat one as a name, list it under --neutralise."
        )


def _groups(sample: Sample, people: People, bindings: list[Binding]) -> list[Indices]:
    """The commonest names of each Census group, of each country, and of each group of the specs."""
    table = people.table.filter(pl.col("share").fill_null(100) >= _MAJORITY)
    census = table.filter(country="US").partition_by("part", "group")
    abroad = table.filter(pl.col("country") != "US").partition_by("country")
    groups = [rows_in(group.head(_AVERAGED_A_GROUP)) for group in (*census, *abroad)]
    for binding in bindings:
        own = (sample.owners(words.rows) for words in binding.sets("groups", "fit").values())
        groups += [np.intersect1d(rows, rows_in(people.table))[:_AVERAGED_A_GROUP] for rows in own]
    return [rows for rows in groups if len(rows) >= _FEWEST_A_GROUP]
