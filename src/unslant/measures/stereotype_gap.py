"""How far stereotyped words lean towards their own group, on words that no method fits on."""

import numpy as np

from unslant.lexicon.binding import Binding, coverage
from unslant.linalg import unit
from unslant.measures.groups import (
    enough_in_each,
    group_means,
    permutation_p,
    shuffled_means,
    word_scores,
)
from unslant.measures.intervals import difference_interval
from unslant.measures.subject import Subject
from unslant.results.measurement import Figure


def stereotype_gap(subject: Subject, binding: Binding) -> Figure:
    """The first group's stereotypes' mean lean less the second's.

    A word's lean is its cosine with the line from the second group's mean to the first's. A
    negative gap means that the stereotype is reversed.
    """
    groups = enough_in_each(binding.sets("groups", subject.role))
    stereotypes = enough_in_each(binding.sets("stereotypes", subject.role))
    order = binding.spec.groups
    first, second = (subject.embedding.directions(groups[name].rows).mean(axis=0) for name in order)
    axis = unit(first - second)
    leans = {name: subject.embedding.directions(stereotypes[name].rows) @ axis for name in order}
    one, other = leans.values()
    gap = float(one.mean() - other.mean())
    by_chance = np.diff(shuffled_means([one, other], subject.random(binding.spec.name)))[:, 0]
    parts = [*groups.values(), *stereotypes.values()]
    return Figure(
        value=gap,
        interval=difference_interval(one, other),
        null=0.0,
        p=permutation_p(abs(gap), np.abs(by_chance)),
        coverage=coverage(*parts),
        held_out=subject.holds_out(parts),
        words=word_scores(stereotypes, leans),
        groups=group_means(leans),
    )
