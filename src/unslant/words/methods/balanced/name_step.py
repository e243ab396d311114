"""Names lose what tells their groups apart, and their sentiment. They keep the rest.

Much of what makes `Lopez` like `Gonzalez` is their group, so to bring the groups together would
leave each among strangers. The commoner names are therefore put back among their neighbours.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, project, span_of, unit
from unslant.lexicon.binding import Binding
from unslant.lexicon.core import CORE_ROWS, core_rows
from unslant.vectors.transform.partial import Blend, PartialStep
from unslant.vectors.transform.selectors import RowSelector
from unslant.vectors.transform.steps import GroupShift, Step, softmax
from unslant.vectors.transform.transform import Transform
from unslant.words.methods.balanced.checks import Variants
from unslant.words.methods.balanced.names import FEWEST_A_GROUP, MOST_AVERAGED, NameRows, groups_of
from unslant.words.methods.balanced.sample import Sample
from unslant.words.methods.balanced.valence import FURTHEST, levelling
from unslant.words.stats.neighbours import nearest

_SHRINKAGE = 0.3
_RIDGE = 0.01
_MOST_RESTORED = 8000
"""Besides the groups' own names. The transform stores a row for each."""
_ANCHORS = 20
"""A name gets back its cosines with this many of its old neighbours, and as many of its new."""
_ROUNDS, _STRIDE, _DAMPING = 3, 0.7, 1.0
"""Neighbours move at the same time, so each round goes only part of the way."""
_BLOCK = 128


def names_steps(
    sample: Sample,
    people: NameRows,
    bindings: list[Binding],
    sentiment: Floats,
    gender: Floats,
    earlier: Sequence[Step],
) -> Variants:
    """`gender` is the axis's basis, and `earlier` has the steps that come before this one."""
    groups, choice = groups_of(people, bindings), people.choice
    # Making up for the sentiment that gender carries would open a gap under retrained classifiers.
    kept = span_of(np.vstack([gender, people.by_sex]))
    shift = _group_shift(sample, choice, groups, sentiment, kept)
    step = PartialStep(choice, shift, furthest=FURTHEST)
    names = _to_restore(sample, choice, np.concatenate([rows for _, rows in groups]))
    if not len(names):
        return [("it runs", step)]
    rows = np.append(names, np.setdiff1d(np.append(sample.core, people.rows), names))
    words = sample.tokens(rows)
    was = Transform(tuple(earlier), words.language).apply(words.tokens, sample.gather(rows))
    now = Transform((step,), words.language).apply(words.tokens, was)
    is_in = [np.isin(names, members) for _, members in groups]
    chances = softmax(was[: len(names)] @ shift.weights + shift.biases)
    fixed = span_of(np.vstack([kept, sentiment]))
    is_name = choice.shares(words, was) == 1
    restored = _restored(was, now, is_name, np.column_stack([chances, *is_in]), fixed)
    return [("it runs", replace(step, step=Blend((shift, sample.patch(names, restored)))))]


def _group_shift(
    sample: Sample,
    choice: RowSelector,
    listed: list[tuple[str, Indices]],
    sentiment: Floats,
    kept: Floats,
) -> GroupShift:
    """The step that evens out each name's sentiment and brings the groups' means together.

    A name moves by the shifts of its likely groups. The shifts are solved for by ridge regression,
    so that the means meet although a name's group is never sure.
    """
    parts, members = zip(*listed, strict=True)
    groups = list(map(sample.gather, members))
    centre = np.vstack(groups).mean(axis=0, dtype=np.float64)
    # The classifier scores best, but the line between the means is what other classifiers follow.
    even = levelling(kept, (sentiment[:1], centre), along=sentiment[1:])
    weights, biases = _discriminant(groups, centre, kept)
    chances, means = [], []
    for rows, directions in zip(members, groups, strict=True):
        words = sample.tokens(rows)
        shares = choice.shares(words, directions)[:, None]
        chances.append((shares * softmax(directions @ weights + biases)).mean(axis=0))
        means.append(PartialStep(choice, even).apply(words, directions).mean(axis=0))
    # Given names meet at one point and surnames at another. Only given names have a sex to keep.
    sizes = np.array([min(len(rows), MOST_AVERAGED) for rows in groups])
    alike = np.equal.outer(parts, parts) * sizes
    apart = means - alike @ means / alike.sum(axis=1, keepdims=True)
    apart -= project(apart, kept) * np.equal(parts, "given")[:, None]
    # The mean of a small group is mostly noise, so it is matched less closely.
    weighted = np.array(chances).T * sizes / (sizes + 2 * FEWEST_A_GROUP)
    shifts = -np.linalg.solve(weighted @ chances + _RIDGE * np.eye(len(groups)), weighted @ apart)
    return GroupShift(
        even.left, even.right, even.offset, weights=weights, biases=biases, shifts=shifts
    )


def _discriminant(groups: list[Floats], centre: Floats, ignored: Floats) -> tuple[Floats, Floats]:
    """The weights and biases that give a row's log odds of being in each group."""
    means = np.array([rows.mean(axis=0) for rows in groups]) - centre
    within = np.vstack([rows - rows.mean(axis=0) for rows in groups])
    means, within = (rows - project(rows, ignored) for rows in (means, within))
    spread = within.T @ within / len(within)
    spread += np.eye(len(spread)) * max(_SHRINKAGE * spread.diagonal().mean(), NEGLIGIBLE)
    weights = np.linalg.solve(spread, means.T)
    priors = np.log([min(len(rows), MOST_AVERAGED) for rows in groups])
    return weights, priors - np.einsum("gd,dg->g", centre + means / 2, weights)


def _to_restore(sample: Sample, choice: RowSelector, members: Indices) -> Indices:
    """Of the rows that take the whole step, the groups' own names and the commonest others."""
    common = core_rows(sample.vocabulary, sample.settings.seed, 2 * CORE_ROWS)
    others = np.append(sample.core, np.setdiff1d(common, sample.core))
    own, others = (
        rows[choice.shares(sample.tokens(rows), sample.gather(rows)) == 1]
        for rows in (sample.canonical(members), others)
    )
    names, tokens = np.union1d(own, others[:_MOST_RESTORED]), sample.embedding.tokens
    # A patch goes by the token, so it would give one direction to a token's several rows.
    counts = Counter(filter({tokens[row] for row in names}.__contains__, tokens))
    return names[[counts[tokens[row]] == 1 for row in names]]


def _restored(
    was: Floats, now: Floats, is_name: np.ndarray, groups: Floats, fixed: Floats
) -> Floats:
    """The first rows of `now`, moved back towards their old cosines with the names around them.

    `groups` has a row of weights for each of those. What a whole group would do is left out, since
    that is its offset, and so is any move along the orthonormal rows of `fixed`.
    """
    asked = np.arange(len(groups))
    count = min(_ANCHORS, len(was) - 1)
    anchors = np.hstack([nearest(side, asked, count) for side in (was, now)])
    # The ridge spares a group with only a few names here, whose mean move is mostly their own.
    ridge = FEWEST_A_GROUP * np.eye(groups.shape[1])
    by_group = np.linalg.solve(groups.T @ groups + ridge, groups.T)
    blocks = np.array_split(asked, len(asked) // _BLOCK + 1)
    for _ in range(_ROUNDS):
        moves = np.vstack(
            [_towards_old_cosines(was, now, is_name, at, anchors[at]) for at in blocks]
        )
        moves = moves - project(moves, fixed)
        now[asked] = unit(now[asked] + _STRIDE * (moves - groups @ (by_group @ moves)))
    return now[asked]


def _towards_old_cosines(
    was: Floats, now: Floats, is_name: np.ndarray, asked: Indices, anchors: Indices
) -> Floats:
    """For each asked row, the short move that best gives back its cosines with its `anchors`."""
    own, others = now[asked, :, None], now[anchors]
    cosines = others @ own
    lost = was[anchors] @ was[asked, :, None] - cosines
    # A tie to an ordinary word that went with the group's offset may be a stereotype.
    lost[(lost[..., 0] > 0) & ~is_name[anchors]] = 0
    # Only a move at right angles to a row changes its cosines.
    others -= cosines * own.transpose(0, 2, 1)
    across = others.transpose(0, 2, 1)
    damped = others @ across + _DAMPING * np.eye(anchors.shape[1], dtype=np.float32)
    return np.asarray(across @ np.linalg.solve(damped, lost))[..., 0]
