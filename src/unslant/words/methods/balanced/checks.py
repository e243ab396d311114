"""Trying each step on the user's own vectors, and weakening or skipping one that does harm."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, lengths
from unslant.core.text import listed
from unslant.lexicon.binding import Binding
from unslant.lexicon.core import COMMONEST_ROWS, has_common_words
from unslant.vectors.transform.partial import PartialStep
from unslant.vectors.transform.selectors import TokenBlock
from unslant.vectors.transform.steps import Step
from unslant.words.methods.balanced.harms import Check, State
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
_QUERIES, _FEWEST_QUERIES = 500, 100
_ALLOWANCES = {"common words": 0.0, "rarer words": 0.005, "names": 0.185}
"""How much less of their neighbours each kind of word may keep. Names are promised 70%."""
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
            if strength < last.strength:
                yield how, replace(last, strength=strength)


def stricter_selections(step: PartialStep) -> Iterator[tuple[str, PartialStep]]:
    """Fallbacks for small or undertrained vectors, where a classifier picks many wrong words."""
    if len(step.choice.biases):
        surest = replace(step.choice, biases=step.choice.biases - _SURER)
        yield "it moves only the words that it is surest of", replace(step, choice=surest)
        none = replace(step.choice, weights=step.choice.weights[:0], biases=step.choice.biases[:0])
        yield "it moves only the words on its lists", replace(step, choice=none)


class Checker:
    """Holds some rows as the steps so far have left them. Harm is counted from the original."""

    def __init__(self, sample: Sample, names: Indices, further: Indices) -> None:
        """`names` are people's, and `further` any other rows that the checks will ask for."""
        self.steps: list[Step] = []
        self.checks: list[Check] = []
        self._sample, self._weakened, self._held_back = sample, list[str](), list[str]()
        self._rows = np.unique(np.concatenate([sample.rows, sample.rare, names, further]))
        tokens = [sample.embedding.tokens[row] for row in self._rows.tolist()]
        self._words = TokenBlock(tokens, sample.settings.language)
        self._original = self._current = sample.gather(self._rows)
        guarded = np.setdiff1d(sample.commonest, sample.to_neutralise)
        self._commonest = np.searchsorted(self._rows, guarded)
        rarer = np.setdiff1d(sample.rows, sample.commonest)
        asked = {"common words": guarded, "rarer words": rarer}
        asked = {kind: np.setdiff1d(rows, names) for kind, rows in asked.items()} | {"names": names}
        # In a short list of chosen words, a word's neighbours are mostly those that lean alike.
        if len(sample.commonest) < COMMONEST_ROWS and not has_common_words(sample.vocabulary):
            asked = {}
        self._neighbours = {}
        for kind, rows in asked.items():
            if len(rows) >= _FEWEST_QUERIES:
                queries = np.searchsorted(self._rows, sample.draw(rows, _QUERIES))
                self._neighbours[kind] = queries, nearest(self._original, queries, NEIGHBOURS)

    def try_step(self, candidate: Candidate, floor: float) -> bool:
        """Add the strongest variant that does no harm and keeps the share `floor` of neighbours.

        Returns whether that was the step itself, and not a fallback.
        """
        names = [binding.spec.name for binding in candidate.bindings]
        title, reason = f"{candidate.what} for {' and '.join(names)}", None
        for how, whole in candidate.variants():
            step, rows, held_back = self._within_limit(whole)
            if harm := self._harm(rows, floor, len(set(held_back) - whole.choice.listed.keys())):
                reason = reason or harm
                continue
            self.steps.append(step)
            self._current = rows
            self._held_back += held_back
            if reason:
                how += f" at {step.strength:.0%} strength" if step.strength < 1 else ""
                self._weakened.append(f"balanced eased its {title}, which would {reason}: {how}.")
            return not reason
        self._weakened.append(f"balanced skipped its {title}, which would {reason}.")
        return False

    @property
    def warnings(self) -> tuple[str, ...]:
        partly = (
            f"balanced moved some common words only part of the way, so that no cosine between "
            f"two of them changes by over {MOST_COSINE_CHANGE}: "
            f"{listed(list(dict.fromkeys(self._held_back)), 6)}."
        )
        return (*self._weakened, partly) if self._held_back else tuple(self._weakened)

    def _within_limit(self, step: PartialStep) -> tuple[PartialStep, Floats, tuple[str, ...]]:
        """Lower the share of each common word whose cosines would change too much.

        Returns the new step, the rows after it, and the words that were held back.
        """
        rows, common = step.apply(self._words, self._current), self._commonest
        was, before_step = self._original[common], self._current[common]
        common_words = self._words.take(common)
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
            lowered = dict(zip(some.tokens, shares[blamed], strict=True))
            weaker = replace(step, choice=replace(step.choice, listed=lowered))
            now[blamed] = weaker.apply(some, before_step[blamed])
            # Any other pair was within the limit, and has not moved since.
            asked = np.union1d(too_changed, blamed)
        if not len(reduced := np.flatnonzero(levels)):
            return step, rows, ()
        rows[common[reduced]] = now[reduced]
        by_row = zip(self._rows[common[reduced]].tolist(), shares[reduced].tolist(), strict=True)
        listed_now = step.choice.listed | self._sample.by_token(dict(by_row))
        step = replace(step, choice=replace(step.choice, listed=listed_now))
        return step, rows, tuple(tokens[n] for n in reduced.tolist())

    def _harm(self, rows: Floats, floor: float, held_back: int) -> str | None:
        if held_back > _MOST_HELD_BACK:
            return f"change what {held_back} common words mean"
        sides = (self._original, self._current, rows)
        states: list[State] = [partial(self._among, side) for side in sides]
        if harm := next(filter(None, (check(states) for check in self.checks)), None):
            return harm
        for kind, (queries, was) in reversed(self._neighbours.items()):
            kept = shares_kept(was, nearest(rows, queries, NEIGHBOURS)).mean()
            if kept < floor - _ALLOWANCES[kind]:
                return f"leave {kind} only {kept:.0%} of their nearest neighbours"
        return None

    def _among(self, directions: Floats, rows: Indices) -> Floats:
        return directions[np.searchsorted(self._rows, rows)]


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
