"""The harms to check a step for, on each spec's `dev` lists or, with too few, its `fit` lists."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, principal_subspace, unit
from unslant.lexicon.binding import Binding
from unslant.lexicon.spec import Use
from unslant.words.methods.balanced.sample import Sample, rows_to_fit
from unslant.words.methods.balanced.trait_words import NEUTRAL_USES
from unslant.words.stats.neighbours import CONTRAST_KEPT, analogy_answers, answer_counts

State = Callable[[Indices], Floats]
"""Gives the unit rows of some words, at one point in the chain of steps."""
Check = Callable[[list[State]], str | None]
"""Says what a step would do wrong, from the states at the start, before it and after it."""

_FEWEST_WORDS = 3
_SHARE_WITH_CONTRAST = 0.9
_JOBS, _SHARE_OF_JOBS = 60, 0.15
_DISTANCE_KEPT = 0.3
_NOISE = 0.1
"""How far a gap may drift, in standard deviations of common words' scores."""
_COSINE_NOISE = 0.01
"""The same, for a gap in cosines."""


def _worse(title: str, scores: list[Floats], smallest: int, noise: float) -> str | None:
    """`scores` has each group's mean in each state. A gap within `noise` does not count."""
    (was, last, now), chance = scores, 0.5 / smallest**0.5
    if np.ptp(now) > np.max([np.ptp(was), np.ptp(last), noise]) + max(noise, chance) / 2:
        return f"widen the gap in {title}"
    lead_last, lead_now = (side[was.argmax()] - side[was.argmin()] for side in (last, now))
    # Once a gap is closed, small groups change places by chance.
    if lead_now < min(lead_last, -np.ptp(was) / 2) - _NOISE - chance:
        return f"reverse the gap in {title}"
    return None


def _gap(title: str, groups: list[Indices], scale: Floats, states: list[State]) -> str | None:
    scores = [np.array([state(rows).mean(axis=0) for rows in groups]) @ scale for state in states]
    return _worse(title, scores, min(map(len, groups)), _NOISE)


def _stereotype_gap(title: str, parts: list[Indices], states: list[State]) -> str | None:
    """`parts` are two groups, then their stereotypes, which are scored along the line between."""
    scores = []
    for state in states:
        first, second, *stereotypes = (state(rows).mean(axis=0) for rows in parts)
        scores.append(np.array(stereotypes) @ unit(first - second) * _NOISE / _COSINE_NOISE)
    return _worse(title, scores, min(map(len, parts)), 2 * _NOISE)


def _merging(sample: Sample, groups: list[Indices], states: list[State]) -> str | None:
    rows, group_of = np.concatenate(groups), np.repeat(range(len(groups)), list(map(len, groups)))
    was, last, now = (1 - state(rows) @ state(rows).T for state in states)
    merged = (group_of[:, None] < group_of) & (now < np.minimum(_DISTANCE_KEPT * was, last) - 1e-4)
    if not merged.any():
        return None
    first, second = map(sample.vocabulary.word, rows[np.argwhere(merged)[0]].tolist())
    return f"make {first} and {second} nearly one word"


def _axis(state: State, defining: Indices) -> Floats:
    (axis,), _ = principal_subspace(np.stack([state(side) for side in defining.T], axis=1))
    return np.asarray(axis)


def _contrast(title: str, defining: Indices, pairs: Indices, states: list[State]) -> str | None:
    was, last, now = ((s(pairs[:, 0]) - s(pairs[:, 1])) @ _axis(s, defining) for s in states)
    clear = was > max(float(np.median(was)) / 2 if len(was) else 0, NEGLIGIBLE)
    if clear.sum() <= _FEWEST_WORDS:
        return None
    kept_last, kept = ((side[clear] >= CONTRAST_KEPT * was[clear]).mean() for side in (last, now))
    # Of a handful of pairs, one may be lost by chance.
    if kept < min(kept_last, _SHARE_WITH_CONTRAST, 1 - 1.5 / clear.sum()):
        return f"take the contrast from {1 - kept:.0%} of {title}"
    return None


def _direct_bias(defining: Indices, neutral: Indices, states: list[State]) -> str | None:
    was, last, now = (np.abs(state(neutral) @ _axis(state, defining)).mean() for state in states)
    return "raise the direct bias" if now > max(1.03 * was, last, 3 * _COSINE_NOISE) else None


def _answers(sample: Sample, rows: Indices, jobs: int, states: list[State]) -> str | None:
    """`rows` are a defining pair, some jobs, and the words that may answer analogies about them."""

    def counts(state: State) -> Indices:
        answers = analogy_answers(state(rows), np.arange(2), np.arange(jobs) + 2)
        return answer_counts(answers, len(rows))

    if (now := counts(states[-1])).max() <= max(_FEWEST_WORDS, _SHARE_OF_JOBS * jobs):
        return None
    was, last = (counts(state).max() for state in states[:2])
    if now.max() <= max(was + _FEWEST_WORDS, last):
        return None
    word = sample.vocabulary.word(rows[now.argmax()])
    return f"make {word} the answer to {now.max()} of {jobs} analogies about jobs"


def _sets(binding: Binding, use: Use) -> dict[str, Indices]:
    dev, fit = (
        {group: words.rows for group, words in sets.items() if len(words) >= _FEWEST_WORDS}
        for sets in (binding.sets(use, "dev"), binding.sets(use, "fit"))
    )
    return dev if len(dev) > 1 else fit


def axis_checks(sample: Sample, binding: Binding, answers: Indices) -> Iterator[Check]:
    """`answers` are the words that may answer an analogy."""
    spec, defining = binding.spec, binding.tuples("pairs", "fit").rows
    groups, stereotypes = _sets(binding, "groups"), _sets(binding, "stereotypes")
    if len(spec.groups) == len(groups) == len(stereotypes) == 2:
        parts = [sets[group] for sets in (groups, stereotypes) for group in spec.groups]
        yield partial(_stereotype_gap, spec.name, parts)
    if len(spec.groups) != 2 or not len(defining):
        return
    pairs = binding.tuples("pairs", "dev").rows
    yield partial(_contrast, "pairs that no list holds", defining, pairs)
    if len(groups) == 2:
        names = np.array(list(zip(*(groups[group] for group in spec.groups), strict=False)))
        yield partial(_contrast, "names", defining, names)
    if len(neutral := rows_to_fit([binding], NEUTRAL_USES)):
        yield partial(_direct_bias, defining, neutral)
        jobs = np.setdiff1d(sample.draw(neutral, _JOBS), defining[0])
        asked = np.append(defining[0], jobs)
        yield partial(_answers, sample, np.append(asked, np.setdiff1d(answers, asked)), len(jobs))


def group_checks(sample: Sample, bindings: list[Binding], scales: Floats) -> Iterator[Check]:
    """No two groups of a spec may merge, or draw further apart along any row of `scales`."""
    spreads = np.maximum((sample.directions @ scales.T).std(axis=0), NEGLIGIBLE)
    for binding in bindings:
        if len(groups := list(_sets(binding, "groups").values())) > 1:
            yield partial(_merging, sample, groups)
            for scale in scales / spreads[:, None]:
                yield partial(_gap, binding.spec.name, groups, scale)
