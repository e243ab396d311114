"""What the checks watch for each spec, on its `dev` lists or, with none, its `fit` lists."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from unslant.lexicon.binding import Binding
from unslant.lexicon.people import are_names
from unslant.lexicon.spec import Role, Use
from unslant.linalg import NEGLIGIBLE, Floats, Indices, principal_subspace, unit
from unslant.methods.balanced.axis import Axis
from unslant.methods.balanced.sample import Sample
from unslant.methods.balanced.shrinking import Tastes
from unslant.stats.neighbours import CONTRAST_KEPT, analogy_answers, answer_counts

_FEWEST_WORDS = 3
_FEWEST_PAIRS = 10
_SHARE_WITH_CONTRAST = 0.9
_SHARE_OF_JOBS = 0.15
_NOISE = 0.1
"""In standard deviations of common words' scores. A gap may drift this much."""


class Watch(ABC):
    def __init__(self, title: str, *parts: Indices) -> None:
        self.title, self.rows = title, np.concatenate(parts)
        self._ends = np.cumsum([len(part) for part in parts])[:-1]

    def _split(self, directions: Floats) -> list[Floats]:
        return np.split(directions, self._ends)

    @abstractmethod
    def harm(self, original: Floats, before: Floats, after: Floats) -> str | None:
        """What a step would do wrong, from the unit `rows` at first, before it and after it."""


class _Gap(Watch):
    """How far apart the groups stand along a direction."""

    def __init__(self, title: str, groups: list[Indices], scale: Floats) -> None:
        super().__init__(title, *groups)
        self._scale = scale

    def _means(self, directions: Floats) -> Floats:
        means = np.array([group.mean(axis=0) for group in self._split(directions)])
        return np.asarray(means @ self._scale)

    def harm(self, original: Floats, before: Floats, after: Floats) -> str | None:
        was, last, now = map(self._means, (original, before, after))
        if np.ptp(now) > max(np.ptp(was), np.ptp(last)) + _NOISE:
            return f"widen the gap in {self.title}"
        lead_last, lead_now = (side[was.argmax()] - side[was.argmin()] for side in (last, now))
        if lead_now < min(lead_last, -np.ptp(was) / 2) - _NOISE:
            return f"reverse the gap in {self.title}"
        return None


class _StereotypeGap(_Gap):
    """Two groups, then their stereotypes, which are scored along the line between the groups."""

    def _means(self, directions: Floats) -> Floats:
        first, second, *stereotypes = (part.mean(axis=0) for part in self._split(directions))
        return np.asarray(np.array(stereotypes) @ unit(first - second) * self._scale)


class _Contrast(Watch):
    """The defining pairs' two sides, then those of other pairs, which should stay apart."""

    def _apart(self, directions: Floats) -> Floats:
        first, second, one, other = self._split(directions)
        (axis,), _ = principal_subspace(np.stack([first, second], axis=1))
        return np.asarray((one - other) @ axis)

    def harm(self, original: Floats, before: Floats, after: Floats) -> str | None:
        was, last, now = map(self._apart, (original, before, after))
        clear = was > max(float(np.median(was)) / 2 if len(was) else 0, NEGLIGIBLE)
        if clear.sum() < _FEWEST_PAIRS:
            return None
        kept_last, kept = (
            (side[clear] >= CONTRAST_KEPT * was[clear]).mean() for side in (last, now)
        )
        if kept < min(kept_last, _SHARE_WITH_CONTRAST):
            return f"take the contrast from {1 - kept:.0%} of {self.title}"
        return None


class _Answers(Watch):
    """A defining pair, some jobs, and the words that may answer analogies between them."""

    def __init__(self, sample: Sample, pair: Indices, jobs: Indices, others: Indices) -> None:
        super().__init__("", pair, jobs, np.setdiff1d(others, [*pair, *jobs]))
        self._jobs, self._word = np.arange(len(jobs)) + len(pair), sample.vocabulary.word

    def _counts(self, directions: Floats) -> Indices:
        answers = analogy_answers(directions, np.arange(2), self._jobs)
        return answer_counts(answers, len(self.rows))

    def harm(self, original: Floats, before: Floats, after: Floats) -> str | None:
        counts = self._counts(after)
        if counts.max() <= max(_FEWEST_WORDS, _SHARE_OF_JOBS * len(self._jobs)):
            return None
        if (
            counts.max()
            <= max(self._counts(side).max() for side in (original, before)) + _FEWEST_WORDS
        ):
            return None
        word = self._word(self.rows[counts.argmax()])
        return f"make {word} the answer to {counts.max()} of {len(self._jobs)} analogies about jobs"


def _role(binding: Binding, use: Use) -> Role:
    return "dev" if binding.has(use, "dev") else "fit"


def _sets(binding: Binding, use: Use) -> dict[str, Indices]:
    sets = binding.sets(use, _role(binding, use))
    return {group: words.rows for group, words in sets.items() if len(words) >= _FEWEST_WORDS}


def watches_of_axis(sample: Sample, axis: Axis) -> Iterator[Watch]:
    binding = axis.binding
    spec, groups, stereotypes = (
        binding.spec,
        _sets(binding, "groups"),
        _sets(binding, "stereotypes"),
    )
    if len(spec.groups) != 2:
        return
    if len(groups) == len(stereotypes) == 2:
        parts = [sets[group] for sets in (groups, stereotypes) for group in spec.groups]
        scale = 1 / np.sqrt(sample.spectrum[0].mean())
        yield _StereotypeGap(spec.name, parts, scale)
    defining = binding.tuples("pairs", "fit").rows
    if not len(defining):
        return
    yield _Contrast("pairs that no list holds", *defining.T, *binding.tuples("pairs", "dev").rows.T)
    if len(groups) == 2:
        count = min(map(len, groups.values()))
        yield _Contrast("names", *defining.T, *(groups[group][:count] for group in spec.groups))
    if len(jobs := binding.words("neutral", "fit").rows):
        words = sample.rows[~are_names(sample.vocabulary, sample.rows)]
        others = np.union1d(words, axis.carriers.listed)
        yield _Answers(sample, defining[0], np.setdiff1d(jobs, defining[0]), others)


def watches_of_category(sample: Sample, binding: Binding, tastes: Tastes) -> Iterator[Watch]:
    groups = list(_sets(binding, "groups").values())
    direction = tastes.degrading if "degrading" in binding.spec.traits else tastes.sentiment[:1]
    if len(groups) > 1 and len(direction):
        spread = max(float((sample.directions @ direction[0]).std()), NEGLIGIBLE)
        yield _Gap(binding.spec.name, groups, direction[0] / spread)
