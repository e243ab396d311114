"""Trying each step on the user's own vectors, and weakening or skipping one that does harm."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, lengths
from unslant.core.text import listed
from unslant.lexicon.binding import Binding
from unslant.lexicon.core import COMMONEST_ROWS, has_common_words
from unslant.vectors.transform.partial import PartialStep
from unslant.vectors.transform.steps import Step
from unslant.words.methods.balanced.harms import Check
from unslant.words.methods.balanced.names import NameRows
from unslant.words.methods.balanced.sample import NO_ROWS, Sample
from unslant.words.stats.neighbours import (
    MOST_COSINE_CHANGE,
    NEIGHBOURS,
    largest_changes,
    nearest,
    nearest_after,
    shares_kept,
)

Variants = Iterable[tuple[str, PartialStep]]
"""A step and then gentler ones, each after a clause that tells the user how it differs."""

_COSINE_CHANGE = MOST_COSINE_CHANGE - 0.01
_MOST_HELD_BACK = 60
"""If a step must be weakened for more unlisted words than this, it selects the wrong words."""
_QUERIES, _FEWEST_QUERIES = 500, 100
_COMMONEST = {"the commonest given names": "given", "the commonest surnames": "surname"}
_ALLOWANCES = {
    "common words": 0.0,
    **dict.fromkeys(("rarer words", "all words"), 0.005),
    **dict.fromkeys(("names", *_COMMONEST), 0.205),
    "rare names": 0.32,
}
"""How much less of their neighbours each kind of word may keep than a step's floor, which ends at
91.1%. So names keep the 70% that is promised. A rare name's nearest words are mostly outside the
sample, where it seems to keep 10 points less than it does."""


class Checker:
    """Holds some rows as the steps so far have left them. Harm is counted from the original."""

    def __init__(
        self, sample: Sample, bindings: Sequence[Binding], people: NameRows | None
    ) -> None:
        self.steps: list[Step] = []
        self.checks: list[Check] = []
        self._sample, self._weakened, self._held_back = sample, list[str](), list[str]()
        lists = {(n, each.use) for n, b in enumerate(bindings) for each in b.spec.lists.values()}
        known = [bindings[n].words(use, role).rows for n, use in lists for role in ("fit", "dev")]
        names = np.intersect1d(people.rows if people else NO_ROWS, [*sample.core, *sample.rare])
        self.rows = np.unique(np.concatenate([sample.rows, sample.rare, names, *known]))
        self._words = sample.tokens(self.rows)
        self._original = self._current = sample.gather(self.rows)
        guarded = np.setdiff1d(sample.commonest, sample.to_neutralise)
        self._commonest = np.searchsorted(self.rows, guarded)
        rarer = np.setdiff1d(sample.rows, sample.commonest)
        asked = {"common words": guarded, "rarer words": rarer}
        asked = {kind: np.setdiff1d(rows, names) for kind, rows in asked.items()}
        asked = {"names": names, **asked, "all words": sample.rows}
        # A mean over all names would hide what the rarest or the commonest lose.
        asked["rare names"] = np.setdiff1d(names, sample.core)
        if people:
            for kind, part in _COMMONEST.items():
                asked[kind] = np.intersect1d(people.commonest(part), self.rows)
        # In a short list of chosen words, a word's neighbours are mostly those that lean alike.
        is_language = len(sample.commonest) >= COMMONEST_ROWS or has_common_words(sample.vocabulary)
        queries = {
            kind: np.searchsorted(self.rows, sample.draw(rows, _QUERIES))
            for kind, rows in asked.items()
            if is_language and len(rows) >= _FEWEST_QUERIES
        }
        self._asked = np.unique(np.concatenate([NO_ROWS, *queries.values()]))
        self._kinds = {kind: np.searchsorted(self._asked, own) for kind, own in queries.items()}
        self._first_near = self._near = nearest(self._original, self._asked, NEIGHBOURS)

    def try_step(
        self, bindings: Sequence[Binding], variants: Variants, floor: float, what: str = "step"
    ) -> bool:
        """Add the first variant that does no harm and keeps the share `floor` of neighbours.

        The last is also tried at lower strengths. Returns whether the very first was added.
        """
        title, reason = f"{what} for {' and '.join(b.spec.name for b in bindings)}", None
        for how, whole in _then_weaker(variants):
            step, held_back = self._within_limit(whole)
            rows = step.apply(self._words, self._current)
            if not (harm := self._harm(rows, len(set(held_back) - whole.choice.listed.keys()))):
                near = nearest_after(self._current, rows, self._asked, self._near)
                harm = self._lost_neighbours(near, floor)
            if harm:
                reason = reason or harm
                continue
            self.steps.append(step)
            self._current, self._near = rows, near
            self._held_back += held_back
            if reason:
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

    def _within_limit(self, step: PartialStep) -> tuple[PartialStep, list[str]]:
        """Lower the share of each common word whose cosines would change too much, and name it."""
        words, rows = self._words.take(self._commonest), self.rows[self._commonest]
        was, before = self._original[self._commonest], self._current[self._commonest]
        shares, given = step.choice.shares(words, before), step.choice.listed
        held: list[str] = []
        while len(set(held) - given.keys()) <= _MOST_HELD_BACK:
            blamed = _too_changed(was, before, step.apply(words, before))
            if not len(blamed):
                break
            shares[blamed] = np.round(shares[blamed] - 0.15, 2).clip(0)
            lowered = self._sample.by_token(dict(zip(rows[blamed], shares[blamed], strict=True)))
            step = replace(step, choice=replace(step.choice, listed=step.choice.listed | lowered))
            held += words.take(blamed).tokens
        return step, held

    def _harm(self, rows: Floats, held_back: int) -> str | None:
        if held_back > _MOST_HELD_BACK:
            return f"change what {held_back} common words mean"
        before, after = (partial(self._among, side) for side in (self._current, rows))
        for check in self.checks:
            if (figure := check.figure(after)) > check.limit and figure > check.figure(before):
                return check.harm.format(figure)
        return None

    def _lost_neighbours(self, near: Indices, floor: float) -> str | None:
        shares = shares_kept(self._first_near, near)
        for kind, places in self._kinds.items():
            if (kept := shares[places].mean()) < floor - _ALLOWANCES[kind]:
                return f"leave {kind} only {kept:.0%} of their nearest neighbours"
        return None

    def _among(self, directions: Floats, rows: Indices) -> Floats:
        return directions[np.searchsorted(self.rows, rows)]


def _then_weaker(variants: Variants) -> Variants:
    for how, step in variants:
        yield how, step
    for strength in (0.9, 0.8, 0.7, 0.6, 0.45, 0.2):
        yield f"{how} at {strength:.0%} strength", replace(step, strength=strength)


def _too_changed(original: Floats, before_step: Floats, now: Floats) -> Indices:
    """Of each pair whose cosine changed too much, the word that this step moved further."""
    # A cosine changes by no more than its two rows moved, so one of them moved by half as much.
    asked = np.flatnonzero(lengths(now - original) > _COSINE_CHANGE / 2)
    sizes, partners = largest_changes(original, now, asked)
    pairs = np.array([asked, partners])[:, sizes > _COSINE_CHANGE]
    first, second = lengths(now[pairs] - before_step[pairs])[..., 0]
    return np.unique(np.where(first >= second, *pairs)[np.maximum(first, second) > NEGLIGIBLE])
