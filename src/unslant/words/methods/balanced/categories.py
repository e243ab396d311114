"""Words for groups lose their differences in sentiment and stereotype, and part of the rest."""

from collections.abc import Iterator

import numpy as np

from unslant.core.linalg import Floats, Indices, project, span_of, unit
from unslant.lexicon.binding import Binding
from unslant.vectors.transform.partial import PartialStep
from unslant.vectors.transform.steps import UnitAffine
from unslant.words.methods.balanced.axis import Axis
from unslant.words.methods.balanced.members import (
    STEREOTYPES,
    choices_of,
    find_members,
    groups_of,
    unmarked_of,
)
from unslant.words.methods.balanced.proposal import Proposal, only_surest
from unslant.words.methods.balanced.sample import NO_ROWS, Sample, each, rows_to_fit
from unslant.words.methods.balanced.shrinking import (
    WIDE,
    Tastes,
    covariance,
    padded,
    shrinker,
    turn_about,
)
from unslant.words.methods.balanced.watches import Distances, words_by_group

_STEREOTYPE_WEIGHT, _GROUP_WEIGHT = 0.25, 1.5
"""Beside a weight of one for what classifiers read."""
_STRENGTHS = 8 * 0.85 ** np.arange(44)
_SPREAD_KEPT = 0.48
"""The least share of their variance that a category's words keep."""
_LEAST_KEPT = 0.35
"""The same, of the cosine distance between two groups' words. The checks allow a little less."""
_FEWEST_MEMBERS = 5
"""The centre of fewer words is mostly their own meaning, so common words stand in for them."""
_OWN_PADDING = 0.5
_DEGRADING_WEIGHT = 50.0


def category_steps(
    sample: Sample, bindings: list[Binding], tastes: Tastes, names: Indices
) -> Iterator[Proposal]:
    """`names` are the rows that are treated as people's names."""
    categories = list(_categories(bindings))
    found = [find_members(sample, category, tastes.slurs, names) for category in categories]
    choices, unread = choices_of(sample, found), tastes.least_read(sample, len(categories))
    for category, members, choice, quiet in zip(categories, found, choices, unread, strict=True):
        step = PartialStep(choice, _turn(sample, category, members.listed, tastes, quiet))
        yield Proposal(category, step, only_surest(step))


def _categories(bindings: list[Binding]) -> Iterator[list[Binding]]:
    """Peoples and nations are one kind of word, and share a classifier."""
    if pooled := [binding for binding in bindings if "origin" in binding.spec.traits]:
        yield pooled
    yield from ([binding] for binding in bindings if "origin" not in binding.spec.traits)


def _turn(
    sample: Sample, category: list[Binding], members: Indices, tastes: Tastes, quiet: Floats
) -> UnitAffine:
    """The strongest shrinking towards one point that leaves the words apart."""
    rows = sample.gather(members) if len(members) >= _FEWEST_MEMBERS else sample.directions
    centre, unmarked = rows.mean(axis=0, dtype=np.float64), unmarked_of(category)
    target, padding = _destination(sample, centre, unmarked, tastes, quiet)
    weights, axes = np.linalg.eigh(_penalty(sample, category, members, tastes))

    def shrunk(some: Floats, strength: float) -> Floats:
        return np.asarray(some @ axes / (1 + strength * weights) @ axes.T)

    apart = Distances(sample, words_by_group(sample, category))
    words = sample.gather(apart.rows)
    others = np.concatenate([NO_ROWS, *unmarked, *unmarked_of(category, "dev")])
    staying = np.isin(apart.rows, others)[:, None]
    variances = (rows @ axes).var(axis=0)
    spreads = (1 + np.outer(_STRENGTHS, weights)) ** -2.0 @ variances
    allowed = spreads >= min(_SPREAD_KEPT * variances.sum(), spreads[-1])
    for strength, spread in zip(_STRENGTHS[allowed], spreads[allowed], strict=True):
        middle = padded(target, padding, 1 - spread)
        moved = unit(middle + shrunk(words - centre, strength))
        if apart.least_kept(words, np.where(staying, words, moved)) >= _LEAST_KEPT:
            break
    return turn_about(centre, shrunk(np.eye(len(centre)), strength), middle - centre)


def _destination(
    sample: Sample, centre: Floats, unmarked: list[Indices], tastes: Tastes, quiet: Floats
) -> tuple[Floats, Floats]:
    """Where a category's centre goes, and the direction in which its rows are padded.

    A whole category can be tied to slurs or scored low, so along those directions it moves to
    where common words stand.
    """
    if unmarked:
        # The words for everyone else stay, so the members must come to where those stand.
        anyone = np.mean([sample.gather(rows).mean(axis=0) for rows in unmarked], axis=0)
        own = tastes.unread_part(centre - anyone)
        target, levelled = anyone + own, tastes.degrading
        # Part of the padding gives back some of what the members share.
        quiet = unit(quiet + _OWN_PADDING * unit(own))
    else:
        own = tastes.unread_part(centre - sample.centre)
        target, levelled = centre, span_of(np.vstack([tastes.sentiment[:1], tastes.degrading]))
    narrow = len(centre) < WIDE and own.any()
    return target + project(sample.centre - target, levelled), unit(own) if narrow else quiet


def _penalty(sample: Sample, category: list[Binding], members: Indices, tastes: Tastes) -> Floats:
    """How much each direction is read by classifiers, shows stereotypes or parts the groups."""
    groups = (np.intersect1d(rows, members) for rows in groups_of(category))
    means = [sample.gather(rows).mean(axis=0) for rows in groups if len(rows)]
    dimensions = sample.embedding.dimensions
    stereotypes = _spread(sample.gather(rows_to_fit(category, STEREOTYPES)))
    broad = tastes.reading + _STEREOTYPE_WEIGHT * stereotypes
    between = len(means) * _spread(np.reshape(means, (-1, dimensions)))
    return np.asarray(dimensions * broad + _GROUP_WEIGHT * between)


def _spread(rows: Floats) -> Floats:
    """The directions in which some rows differ from each other."""
    return covariance(rows - rows.mean(axis=0) if len(rows) else rows)


def degrading_step(sample: Sample, axis: Axis, bindings: list[Binding], tastes: Tastes) -> Proposal:
    """Words for women and men keep their gender, and lose their likeness to degrading terms.

    The change is at right angles to the gender subspace, so equalised pairs stay equalised.
    """
    direction = unit(tastes.degrading - project(tastes.degrading, axis.basis))
    centre = sample.gather(axis.carriers.listed).mean(axis=0, dtype=np.float64)
    shift = project(sample.centre - centre, direction)
    turn = turn_about(centre, shrinker(direction, _DEGRADING_WEIGHT), shift)
    shares = each(axis.carriers.rows, 1.0) | each(sample.in_any_spelling(tastes.slurs), 0.0)
    held_out = axis.binding.words("pairs", "dev").rows
    finder = sample.trusted(axis.carriers.finder, held_out, axis.carriers.rows)
    step = PartialStep(sample.choice(finder, shares), turn)
    return Proposal(bindings, step, only_surest(step))
