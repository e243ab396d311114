"""Trying each step on the user's own vectors, and weakening or skipping one that does harm."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, lengths
from unslant.core.text import listed
from unslant.lexicon.binding import Binding
from unslant.lexicon.core import COMMONEST_ROWS, has_common_words
from unslant.lexicon.people import are_names
from unslant.vectors.transform.partial import PartialStep
from unslant.vectors.transform.selectors import TokenBlock
from unslant.vectors.transform.steps import Step, apply_all
from unslant.words.methods.balanced.harms import HarmCheck
from unslant.words.methods.balanced.sample import Sample
from unslant.words.stats.neighbours import (
    MOST_COSINE_CHANGE,
    NEIGHBOURS,
    largest_changes,
    nearest,
    shares_kept,
)

_COSINE_CHANGE = MOST_COSINE_CHANGE - 0.01
_WORD_SHARES = (0.85, 0.7, 0.55, 0.4, 0.25, 0.1, 0.0)
_MOST_HELD_BACK = 60
"""If a step must be weakened for more unlisted words than this, it selects the wrong words."""
_QUERIES = 800
_FEWEST_QUERIES = 100
_STRENGTHS = (0.7, 0.45, 0.2)
_SURER = 1.5


@dataclass(frozen=True, eq=False)
class Candidate:
    """A step to check, with gentler steps to fall back on."""

    bindings: Sequence[Binding]
    step: PartialStep
    fallbacks: Iterable[tuple[str, PartialStep]] = ()
    """Each comes with a clause that tells the user how it differs. They are made only if needed."""
    what: str = "step"

    def variants(self) -> Iterator[tuple[str, PartialStep]]:
        """From the strongest to the weakest."""
        how, last = "it runs", self.step
        yield how, last
        for how, last in self.fallbacks:
            yield how, last
        for strength in _STRENGTHS:
            yield f"{how} at {strength:.0%} strength", replace(last, strength=strength)


def stricter_selections(step: PartialStep) -> Iterator[tuple[str, PartialStep]]:
    """Fallbacks for small or undertrained vectors, where a classifier picks many wrong words."""
    if len(step.choice.biases):
        surest = replace(step.choice, biases=step.choice.biases - _SURER)
        yield "it moves only the words that it is surest of", replace(step, choice=surest)
        none = replace(step.choice, weights=step.choice.weights[:0], biases=step.choice.biases[:0])
        yield "it moves only the words on its lists", replace(step, choice=none)


class Checker:
    """Holds the sample as the steps so far have left it. Harm is counted from the original."""

    def __init__(self, sample: Sample) -> None:
        self.steps: list[Step] = []
        self._weakened: list[str] = []
        self._held_back: list[str] = []
        self._sample, self._rows = sample, sample.rows
        self._checks: list[HarmCheck] = []
        self._tokens = [sample.embedding.tokens[row] for row in self._rows.tolist()]
        self._original = self._current = sample.directions
        guarded = ~are_names(sample.vocabulary, sample.canonical(self._rows))
        guarded &= ~np.isin(self._rows, sample.to_neutralise)
        self._commonest = np.flatnonzero(guarded & np.isin(self._rows, sample.commonest))
        self._queries = sample.draw(self._commonest, _QUERIES)
        if len(sample.commonest) < COMMONEST_ROWS and not has_common_words(sample.vocabulary):
            # In a short list of chosen words, a word's neighbours are mostly those that lean alike.
            self._queries = self._queries[:0]
        self._neighbours = self._nearest(self._original)

    def add_checks(self, checks: Iterable[HarmCheck]) -> None:
        """Run these checks on every later step. Their rows are appended to the sample's."""
        added = list(checks)
        self._checks += added
        new = np.setdiff1d(np.concatenate([self._rows, *(c.rows for c in added)]), self._rows)
        tokens = [self._sample.embedding.tokens[row] for row in new.tolist()]
        rows = self._sample.gather(new)
        changed = apply_all(self.steps, TokenBlock(tokens, self._sample.settings.language), rows)
        self._rows, self._tokens = np.append(self._rows, new), self._tokens + tokens
        self._original = np.vstack([self._original, rows])
        self._current = np.vstack([self._current, changed])

    def try_step(self, candidate: Candidate, floor: float) -> bool:
        """Add the strongest variant that does no harm and keeps the share `floor` of neighbours.

        Returns whether that was the step itself, and not a fallback.
        """
        names = [binding.spec.name for binding in candidate.bindings]
        title, reason = f"{candidate.what} for {' and '.join(names)}", None
        for how, step in candidate.variants():
            named = step.choice.listed.keys()
            step, rows, held_back = self._within_limit(step)
            if harm := self._harm(rows, floor, len(set(held_back) - named)):
                reason = reason or harm
                continue
            self.steps.append(step)
            self._current = rows
            self._held_back += held_back
            if reason:
                self._weakened.append(f"balanced eased its {title}, which would {reason}: {how}.")
            return not reason
        self._weakened.append(f"balanced skipped its {title}, which would {reason}.")
        return False

    @property
    def warnings(self) -> tuple[str, ...]:
        if not self._held_back:
            return tuple(self._weakened)
        partly = (
            f"balanced moved some common words only part of the way, so that no cosine between "
            f"two of them changes by over {MOST_COSINE_CHANGE}: "
            f"{listed(list(dict.fromkeys(self._held_back)), 6)}."
        )
        return (*self._weakened, partly)

    def _within_limit(self, step: PartialStep) -> tuple[PartialStep, Floats, tuple[str, ...]]:
        """Lower the share of each common word whose cosines would change too much.

        Returns the new step, the rows after it, and the words that were held back.
        """
        words = TokenBlock(self._tokens, self._sample.settings.language)
        rows, common = step.apply(words, self._current), self._commonest
        was, before_step = self._original[common], self._current[common]
        common_words = words.take(common)
        tokens, full = common_words.tokens, step.choice.shares(common_words, before_step)
        levels, now = np.zeros(len(common), dtype=np.intp), rows[common]
        unlisted = np.array([token not in step.choice.listed for token in tokens], dtype=bool)
        # A cosine changes by no more than its two rows moved, so one of them moved by half as much.
        shares, asked = full.copy(), np.flatnonzero(lengths(now - was) > _COSINE_CHANGE / 2)
        while np.count_nonzero(levels[unlisted]) <= _MOST_HELD_BACK:
            too_changed, blamed = _too_changed(was, before_step, now, asked)
            blamed = np.intersect1d(blamed, np.flatnonzero(shares))
            if not len(blamed):
                break
            shares[blamed] = np.round(full[blamed] * np.take(_WORD_SHARES, levels[blamed]), 3)
            levels[blamed] += 1
            some = common_words.take(blamed)
            choice = replace(
                step.choice, listed=dict(zip(some.tokens, shares[blamed], strict=True))
            )
            now[blamed] = replace(step, choice=choice).apply(some, before_step[blamed])
            # Any other pair was within the limit, and has not moved since.
            asked = np.union1d(too_changed, blamed)
        if not len(reduced := np.flatnonzero(levels)):
            return step, rows, ()
        by_row = zip(self._rows[common[reduced]].tolist(), shares[reduced].tolist(), strict=True)
        listed_now = step.choice.listed | self._sample.by_token(dict(by_row))
        step = replace(step, choice=replace(step.choice, listed=listed_now))
        return step, step.apply(words, self._current), tuple(tokens[n] for n in reduced.tolist())

    def _harm(self, rows: Floats, floor: float, held_back: int) -> str | None:
        if held_back > _MOST_HELD_BACK:
            return f"change what {held_back} common words mean"
        order = np.argsort(self._rows)
        for check in self._checks:
            at = order[np.searchsorted(self._rows, check.rows, sorter=order)]
            if harm := check.harm(self._original[at], self._current[at], rows[at]):
                return harm
        if len(self._neighbours):
            kept = shares_kept(self._neighbours, self._nearest(rows)).mean()
            if kept < floor:
                return f"leave common words only {kept:.0%} of their nearest neighbours"
        return None

    def _nearest(self, rows: Floats) -> Indices:
        if len(self._queries) < _FEWEST_QUERIES:
            return np.zeros((0, NEIGHBOURS), dtype=np.intp)
        return nearest(rows[: len(self._sample.rows)], self._queries, NEIGHBOURS)


def _too_changed(
    original: Floats, before_step: Floats, now: Floats, asked: Indices
) -> tuple[Indices, Indices]:
    """Find the pairs whose cosine changed too much, among those with a word of `asked`.

    Returns the asked word of each pair, and the word of each pair that this step moved further.
    """
    sizes, partners = largest_changes(original, now, asked)
    pairs = np.array([asked, partners])[:, sizes > _COSINE_CHANGE]
    first, second = lengths(now[pairs] - before_step[pairs])[..., 0]
    return pairs[0], np.where(first >= second, *pairs)[np.maximum(first, second) > NEGLIGIBLE]
