"""Where a spec's groups lie, from its `fit` lists."""

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats, Indices, principal_subspace, project, span_of, unit
from unslant.core.text import listed
from unslant.lexicon.binding import Binding, FoundWords

_FEWEST_LEANING_WORDS = 10


def defining_tuples(embedding: Embedding, binding: Binding) -> Floats:
    """The aligned tuples as (tuples, groups, dimensions); with none, the centroids as one."""
    pairs = binding.tuples("pairs", "fit")
    if len(pairs):
        return embedding.directions(pairs.rows)
    if pairs.missing and sum(map(bool, binding.sets("groups", "fit").values())) < 2:
        pairs.at_least(1, f"pairs that define {binding.spec.name}")
    return centroids(embedding, binding)[None]


def centroids(embedding: Embedding, binding: Binding) -> Floats:
    """The mean direction of each group that has words in the vocabulary."""
    groups = present_groups(binding)
    return unit(np.array([embedding.directions(words.rows).mean(axis=0) for words in groups]))


def present_groups(binding: Binding) -> list[FoundWords]:
    name, sets = binding.spec.name, binding.sets("groups", "fit")
    if not sets:
        raise TooFewWords(f'the spec {name} has no `pairs` or `groups` list with role = "fit"')
    present = [words for words in sets.values() if len(words)]
    if len(present) < 2:
        missing = [word for words in sets.values() if not len(words) for word in words.missing]
        raise TooFewWords(
            f"the vocabulary has words for {len(present)} of the {len(sets)} groups of {name} "
            f"and 2 are needed; it lacks {listed(missing)}"
        )
    return present


def subspace_of(tuples: Floats, components: int | None = None) -> Floats:
    """Orthonormal rows: as many as asked for, or else one fewer than there are groups."""
    if components is None:
        centred = tuples - tuples.mean(axis=1, keepdims=True)
        rank = len(span_of(centred.reshape(-1, tuples.shape[-1])))
        components = max(1, min(tuples.shape[1] - 1, rank))
    return principal_subspace(tuples, components)[0]


def removable(embedding: Embedding) -> int:
    """The most dimensions that a method may take from a row, so that narrow vectors survive."""
    return max(1, embedding.dimensions // 3)


def group_directions(tuples: Floats, basis: Floats) -> Floats:
    """For each group, the unit direction towards it within the subspace."""
    means = tuples.mean(axis=0)
    return unit(project(means - means.mean(axis=0), basis))


def most_leaning(
    directions: Floats, tuples: Floats, components: int | None, most: int
) -> tuple[Floats, Indices]:
    """The rows that lean furthest to each group, equally many for each, and their groups."""
    leans = directions @ group_directions(tuples, subspace_of(tuples, components)).T
    leans -= leans.mean(axis=0) if len(leans) else 0
    groups = tuples.shape[1]
    sides = [np.flatnonzero(leans.argmax(axis=1) == group) for group in range(groups)]
    count = min(most, len(directions) // (2 * groups), *map(len, sides))
    if count < _FEWEST_LEANING_WORDS:
        raise TooFewWords(
            f"only {count} neutral words lean clearly to each of the {groups} groups, "
            f"and {_FEWEST_LEANING_WORDS} are needed"
        )
    chosen = [
        side[np.argsort(-leans[side, group], kind="stable")[:count]]
        for group, side in enumerate(sides)
    ]
    return directions[np.concatenate(chosen)], np.repeat(np.arange(groups), count)
