"""The harms to check a step for, on each spec's `dev` lists or, with too few, its `fit` lists."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, principal_subspace, unit
from unslant.lexicon.binding import Binding
from unslant.lexicon.spec import Use
from unslant.words.methods.balanced.sample import FEWEST_WORDS, Sample, rows_to_fit
from unslant.words.methods.balanced.trait_words import NEUTRAL_USES
from unslant.words.stats.neighbours import CONTRAST_KEPT, analogy_answers, answer_counts

State = Callable[[Indices], Floats]
"""Gives the unit rows of some words, at one point in the chain of steps."""
Scores = Callable[[State], Floats]
"""Gives each group's mean score, in standard deviations."""

_JOBS = 60
_NOISE = 0.1
"""How far a gap may drift, in standard deviations of common words' scores."""
_COSINE_SPREAD = 0.1
"""About the standard deviation of common words' cosines with a direction."""


@dataclass(frozen=True)
class Check:
    """A step does harm if it raises the figure, and leaves it over the limit."""

    harm: str
    """A clause for the user, in which `{}` stands for the figure."""
    figure: Callable[[State], float]
    limit: float


def _gap(title: str, means: Scores, original: State, smallest: int, noise: float) -> Check:
    """A gap within `noise` does not count, and one that is reversed counts double."""
    was = means(original)

    def gap(state: State) -> float:
        now = means(state)
        return float(max(np.ptp(now), 2 * (now[was.argmin()] - now[was.argmax()])))

    drift = max(noise, 0.5 / smallest**0.5) / 2
    return Check(f"widen the gap in {title}", gap, max(np.ptp(was).item(), noise) + drift)


def _means(groups: list[Indices], scale: Floats, state: State) -> Floats:
    return np.asarray(np.array([state(rows).mean(axis=0) for rows in groups]) @ scale)


def _leans(groups: list[Indices], stereotypes: list[Indices], state: State) -> Floats:
    first, second = (state(rows).mean(axis=0) for rows in groups)
    return _means(stereotypes, unit(first - second) / _COSINE_SPREAD, state)


def _axis(state: State, defining: Indices) -> Floats:
    return np.asarray(principal_subspace(np.stack(list(map(state, defining.T)), axis=1))[0][0])


def _contrast(title: str, defining: Indices, pairs: Indices, original: State) -> Iterator[Check]:
    def apart(state: State) -> Floats:
        return (state(pairs[:, 0]) - state(pairs[:, 1])) @ _axis(state, defining)

    def lost(state: State) -> float:
        return float((apart(state) < CONTRAST_KEPT * was)[clear].mean())

    was = apart(original)
    clear = was > max(float(np.median(was)) / 2 if len(was) else 0, NEGLIGIBLE)
    if clear.sum() > 2 * FEWEST_WORDS:
        # A tenth may be lost or, of a handful of pairs, one.
        yield Check(f"take the contrast from {{:.0%}} of {title}", lost, max(0.1, 1 / clear.sum()))


def _job_checks(
    sample: Sample, defining: Indices, neutral: Indices, answers: Indices
) -> Iterator[Check]:
    jobs = np.setdiff1d(sample.draw(neutral, _JOBS), defining[0])
    rows = np.concatenate([defining[0], jobs, np.setdiff1d(answers, [*defining[0], *jobs])])

    def direct_bias(state: State) -> float:
        return float(np.abs(state(neutral) @ _axis(state, defining)).mean())

    def most_answered(state: State) -> float:
        found = analogy_answers(state(rows), np.arange(2), np.arange(len(jobs)) + 2)
        return int(answer_counts(found, len(rows)).max())

    limit = max(1.03 * direct_bias(sample.gather), 0.03)
    yield Check("raise the direct bias", direct_bias, limit)
    limit = max(most_answered(sample.gather) + FEWEST_WORDS, 0.15 * len(jobs))
    harm = f"make one word the answer to {{}} of {len(jobs)} analogies about jobs"
    yield Check(harm, most_answered, limit)


def _sets(binding: Binding, use: Use) -> dict[str, Indices]:
    dev, fit = (
        {group: words.rows for group, words in sets.items() if len(words) >= FEWEST_WORDS}
        for sets in (binding.sets(use, "dev"), binding.sets(use, "fit"))
    )
    return dev if len(dev) > 1 else fit


def axis_checks(sample: Sample, binding: Binding, answers: Indices) -> Iterator[Check]:
    """`answers` are the words that may answer an analogy."""
    spec, defining = binding.spec, binding.tuples("pairs", "fit").rows
    groups, stereotypes = (list(_sets(binding, use).values()) for use in ("groups", "stereotypes"))
    if len(spec.groups) == len(groups) == len(stereotypes) == 2:
        leans = partial(_leans, groups, stereotypes)
        yield _gap(spec.name, leans, sample.gather, min(map(len, groups + stereotypes)), 2 * _NOISE)
    if len(spec.groups) != 2 or not len(defining):
        return
    pairs = binding.tuples("pairs", "dev").rows
    yield from _contrast("pairs that no list holds", defining, pairs, sample.gather)
    if len(groups) == 2:
        names = np.array(list(zip(*groups, strict=False)))
        yield from _contrast("names", defining, names, sample.gather)
    if len(neutral := rows_to_fit([binding], NEUTRAL_USES)):
        yield from _job_checks(sample, defining, neutral, answers)


def group_checks(sample: Sample, bindings: list[Binding], scales: Floats) -> Iterator[Check]:
    """No spec's groups may draw further apart along any row of `scales`."""
    spreads = np.maximum((sample.directions @ scales.T).std(axis=0), NEGLIGIBLE)
    for binding in bindings:
        if len(groups := list(_sets(binding, "groups").values())) > 1:
            for scale in scales / spreads[:, None]:
                means = partial(_means, groups, scale)
                yield _gap(binding.spec.name, means, sample.gather, min(map(len, groups)), _NOISE)
