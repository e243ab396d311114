"""The harms to check a step for, on each spec's `dev` lists or, with too few, its `fit` lists."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, principal_subspace, unit
from unslant.lexicon.binding import Binding
from unslant.lexicon.people import are_names
from unslant.lexicon.spec import Use
from unslant.words.methods.balanced.sample import NO_ROWS, Sample, rows_to_fit
from unslant.words.methods.balanced.shrinking import BiasDirections
from unslant.words.methods.balanced.trait_words import NEUTRAL_USES
from unslant.words.stats.neighbours import CONTRAST_KEPT, analogy_answers, answer_counts

_FEWEST_WORDS = 3
_FEWEST_PAIRS = 4
_SHARE_WITH_CONTRAST = 0.9
_JOBS, _SHARE_OF_JOBS = 60, 0.15
_DISTANCE_KEPT = 0.3
_SAME_WORD = 1e-4
"""Two rows that are nearer than this are one word that appears in two lists."""
_NOISE = 0.1
"""How far a gap may drift, in standard deviations of common words' scores."""
_COSINE_NOISE = 0.01
"""The same, for a gap in cosines."""
_TRIVIAL = 2 * _NOISE
"""Noise alone opens a gap this wide."""
_SPREAD_IN_A_GROUP = 0.5
"""In standard deviations too. Once a gap is closed, small groups change places by chance."""


class HarmCheck(ABC):
    """Looks for one kind of harm in some lists of rows, which `rows` holds end to end."""

    def __init__(self, title: str, *parts: Indices) -> None:
        self.title, self.rows = title, np.concatenate(parts)
        self._ends = np.cumsum([len(part) for part in parts])[:-1]

    def _split(self, directions: Floats) -> list[Floats]:
        return np.split(directions, self._ends)

    @abstractmethod
    def harm(self, original: Floats, before: Floats, after: Floats) -> str | None:
        """What a step would do wrong, given the unit rows at the start, before it and after it."""


class _Gap(HarmCheck):
    """How far apart the groups stand along a direction."""

    def __init__(self, title: str, groups: list[Indices], scale: Floats) -> None:
        super().__init__(title, *groups)
        self._scale = scale
        self._chance = _SPREAD_IN_A_GROUP / np.sqrt(min(map(len, groups)))

    def _means(self, directions: Floats) -> Floats:
        means = np.array([group.mean(axis=0) for group in self._split(directions)])
        return np.asarray(means @ self._scale)

    def _widest(self, gap: float) -> float:
        """Allow only half the noise, since a real classifier uses more than this one direction."""
        return gap + _NOISE / 2

    def harm(self, original: Floats, before: Floats, after: Floats) -> str | None:
        was, last, now = map(self._means, (original, before, after))
        if np.ptp(now) > self._widest(max(float(np.ptp(was)), float(np.ptp(last)))):
            return f"widen the gap in {self.title}"
        lead_last, lead_now = (side[was.argmax()] - side[was.argmin()] for side in (last, now))
        if lead_now < min(lead_last, -np.ptp(was) / 2) - _NOISE - self._chance:
            return f"reverse the gap in {self.title}"
        return None


class _StereotypeGap(_Gap):
    """Two groups, then their stereotypes, which are scored along the line between the groups."""

    def _means(self, directions: Floats) -> Floats:
        first, second, *stereotypes = (part.mean(axis=0) for part in self._split(directions))
        return np.asarray(np.array(stereotypes) @ unit(first - second) * self._scale)

    def _widest(self, gap: float) -> float:
        return max(gap, _TRIVIAL) + _NOISE


class GroupDistances(HarmCheck):
    """Each group's words, which must not become one with another group's."""

    def __init__(self, sample: Sample, groups: list[Indices]) -> None:
        super().__init__("", NO_ROWS, *groups)
        group_of = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        self._apart, self._word = group_of[:, None] < group_of, sample.vocabulary.word

    def least_kept(self, original: Floats, after: Floats) -> float:
        """The smallest share of its distance that a pair keeps."""
        was, now = ((1 - side @ side.T)[self._apart] for side in (original, after))
        return float(np.min(now[was > _SAME_WORD] / was[was > _SAME_WORD], initial=1))

    def harm(self, original: Floats, before: Floats, after: Floats) -> str | None:
        was, last, now = (1 - side @ side.T for side in (original, before, after))
        merged = self._apart & (now < np.minimum(_DISTANCE_KEPT * was, last) - NEGLIGIBLE)
        if not merged.any():
            return None
        first, second = map(self._word, self.rows[np.argwhere(merged)[0]].tolist())
        return f"make {first} and {second} nearly one word"


class _Contrast(HarmCheck):
    """The defining pairs' two sides, then those of other pairs, which should stay apart."""

    def _apart(self, directions: Floats) -> Floats:
        first, second, one, other = self._split(directions)
        return np.asarray((one - other) @ _axis_between(first, second))

    def harm(self, original: Floats, before: Floats, after: Floats) -> str | None:
        was, last, now = map(self._apart, (original, before, after))
        clear = was > max(float(np.median(was)) / 2 if len(was) else 0, NEGLIGIBLE)
        if clear.sum() < _FEWEST_PAIRS:
            return None
        kept_last, kept = (
            (side[clear] >= CONTRAST_KEPT * was[clear]).mean() for side in (last, now)
        )
        # Of a handful of pairs, one may be lost by chance.
        if kept < min(kept_last, _SHARE_WITH_CONTRAST, 1 - 1.5 / clear.sum()):
            return f"take the contrast from {1 - kept:.0%} of {self.title}"
        return None


class _DirectBias(HarmCheck):
    """The defining pairs' two sides, then neutral words, which should lean no further."""

    def _bias(self, directions: Floats) -> float:
        first, second, neutral = self._split(directions)
        return float(np.abs(neutral @ _axis_between(first, second)).mean())

    def harm(self, original: Floats, before: Floats, after: Floats) -> str | None:
        was, last, now = map(self._bias, (original, before, after))
        return "raise the direct bias" if now > max(1.03 * was, last, 3 * _COSINE_NOISE) else None


class _Answers(HarmCheck):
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
        was, last = (self._counts(side).max() for side in (original, before))
        if counts.max() <= max(was + _FEWEST_WORDS, last):
            return None
        word = self._word(self.rows[counts.argmax()])
        return f"make {word} the answer to {counts.max()} of {len(self._jobs)} analogies about jobs"


def _axis_between(first: Floats, second: Floats) -> Floats:
    (axis,), _ = principal_subspace(np.stack([first, second], axis=1))
    return np.asarray(axis)


def _sets(binding: Binding, use: Use) -> dict[str, Indices]:
    dev, fit = (
        {group: words.rows for group, words in sets.items() if len(words) >= _FEWEST_WORDS}
        for sets in (binding.sets(use, "dev"), binding.sets(use, "fit"))
    )
    return dev if len(dev) > 1 else fit


def words_by_group(sample: Sample, bindings: list[Binding]) -> list[Indices]:
    """Each group's `fit` and `dev` words, less people's names."""
    groups = []
    for binding in bindings:
        roles = [binding.sets("groups", role) for role in ("fit", "dev")]
        lists = (
            [sets[name].rows for sets in roles if name in sets] for name in binding.spec.groups
        )
        groups += [np.concatenate(some) for some in lists if some]
    return [words for rows in groups if len(words := rows[~are_names(sample.vocabulary, rows)])]


def axis_checks(sample: Sample, binding: Binding, trait_words: Indices) -> Iterator[HarmCheck]:
    spec = binding.spec
    groups, stereotypes = _sets(binding, "groups"), _sets(binding, "stereotypes")
    if len(spec.groups) != 2:
        return
    if len(groups) == len(stereotypes) == 2:
        parts = [sets[group] for sets in (groups, stereotypes) for group in spec.groups]
        yield _StereotypeGap(spec.name, parts, np.array(_NOISE / _COSINE_NOISE))
    defining = binding.tuples("pairs", "fit").rows
    if not len(defining):
        return
    yield _Contrast("pairs that no list holds", *defining.T, *binding.tuples("pairs", "dev").rows.T)
    if len(groups) == 2:
        count = min(map(len, groups.values()))
        yield _Contrast("names", *defining.T, *(groups[group][:count] for group in spec.groups))
    if len(neutral := rows_to_fit([binding], NEUTRAL_USES)):
        yield _DirectBias("", *defining.T, neutral)
        jobs = sample.draw(neutral, _JOBS)
        words = sample.rows[~are_names(sample.vocabulary, sample.rows)]
        others = np.union1d(words, trait_words)
        yield _Answers(sample, defining[0], np.setdiff1d(jobs, defining[0]), others)


def group_checks(
    sample: Sample, binding: Binding, bias: BiasDirections, names: Indices | None = None
) -> Iterator[HarmCheck]:
    """For a spec of people's names, `names` are the rows that the embedding has as names."""
    groups = list(_sets(binding, "groups").values())
    if names is not None:
        groups = [rows[np.isin(sample.canonical(rows), names)] for rows in groups]
        groups = [rows for rows in groups if len(rows) >= _FEWEST_WORDS]
    elif len(words := words_by_group(sample, [binding])) > 1:
        yield GroupDistances(sample, words)
    direction = bias.degrading if "degrading" in binding.spec.traits else bias.sentiment[:1]
    if len(groups) > 1 and len(direction):
        spread = max(float((sample.directions @ direction[0]).std()), NEGLIGIBLE)
        yield _Gap(binding.spec.name, groups, direction[0] / spread)
