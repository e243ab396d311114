"""Trying each step on the user's own vectors, and weakening or skipping one that does harm."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from unslant.core.linalg import NEGLIGIBLE, Floats, Indices, lengths
from unslant.core.text import listed
from unslant.lexicon.core import COMMONEST_ROWS
from unslant.lexicon.language import has_common_words
from unslant.lexicon.people import are_names
from unslant.vectors.transform.partial import PartialStep
from unslant.vectors.transform.selectors import TokenBlock
from unslant.vectors.transform.steps import Step, apply_all
from unslant.words.methods.balanced.proposal import Proposal
from unslant.words.methods.balanced.sample import Sample
from unslant.words.methods.balanced.watches import Watch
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
"""A step that goes too far with more unlisted words than this has picked the wrong ones."""
_ASKED = 800
_FEWEST_ASKED = 100


class Checker:
    """Holds the sample as the steps so far have left it. Harm is counted from the original."""

    def __init__(self, sample: Sample) -> None:
        self.steps: list[Step] = []
        self._weakened: list[str] = []
        self._held_back: list[str] = []
        self._sample, self._rows = sample, sample.rows
        self._watches: list[Watch] = []
        self._tokens = [sample.embedding.tokens[row] for row in self._rows.tolist()]
        self._original = self._current = sample.directions
        words = ~are_names(sample.vocabulary, sample.owners(self._rows))
        words &= ~np.isin(self._rows, sample.spellings(sample.settings.neutralise))
        self._commonest = np.flatnonzero(words & np.isin(self._rows, sample.commonest))
        self._asked = sample.drawn(self._commonest, _ASKED)
        if len(sample.commonest) < COMMONEST_ROWS and not has_common_words(sample.vocabulary):
            # In a short list of chosen words, a word's neighbours are mostly those that lean alike.
            self._asked = self._asked[:0]
        self._neighbours = self._nearest(self._original)

    def watch(self, watches: Iterable[Watch]) -> None:
        """Check these too from now on. Their rows join the sample's, after them."""
        self._watches += (added := list(watches))
        new = np.setdiff1d(np.concatenate([self._rows, *(w.rows for w in added)]), self._rows)
        tokens = [self._sample.embedding.tokens[row] for row in new.tolist()]
        rows = self._sample.gather(new)
        changed = apply_all(self.steps, TokenBlock(tokens, self._sample.settings.language), rows)
        self._rows, self._tokens = np.append(self._rows, new), self._tokens + tokens
        self._original = np.vstack([self._original, rows])
        self._current = np.vstack([self._current, changed])

    def admit(self, proposal: Proposal, floor: float) -> bool:
        """Add as much of a step as does no harm, and leaves the share `floor` of neighbours.

        Returns whether it was taken whole.
        """
        names = [binding.spec.name for binding in proposal.bindings]
        title, reason = f"{proposal.what} for {' and '.join(names)}", None
        for how, step in proposal.forms():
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
        """The step, with a smaller share for each common word whose cosines change too much."""
        words = TokenBlock(self._tokens, self._sample.settings.language)
        rows, common = step.apply(words, self._current), self._commonest
        was, before_step = self._original[common], self._current[common]
        tokens = [self._tokens[position] for position in common.tolist()]
        full = step.choice.shares(TokenBlock(tokens, words.language), before_step)
        levels, now = np.zeros(len(common), dtype=np.intp), rows[common]
        unnamed = np.array([token not in step.choice.listed for token in tokens], dtype=bool)
        # A cosine changes by no more than its two rows moved, so one of them moved by half as much.
        shares, asked = full.copy(), np.flatnonzero(lengths(now - was) > _COSINE_CHANGE / 2)
        while np.count_nonzero(levels[unnamed]) <= _MOST_HELD_BACK:
            too_changed, blamed = _too_changed(was, before_step, now, asked)
            if not len(blamed := np.intersect1d(blamed, np.flatnonzero(shares))):
                break
            shares[blamed] = np.round(full[blamed] * np.take(_WORD_SHARES, levels[blamed]), 3)
            levels[blamed] += 1
            some = [tokens[position] for position in blamed.tolist()]
            choice = replace(step.choice, listed=dict(zip(some, shares[blamed], strict=True)))
            partly = replace(step, choice=choice)
            now[blamed] = partly.apply(TokenBlock(some, words.language), before_step[blamed])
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
        for watch in self._watches:
            at = order[np.searchsorted(self._rows, watch.rows, sorter=order)]
            if harm := watch.harm(self._original[at], self._current[at], rows[at]):
                return harm
        if len(self._neighbours):
            kept = shares_kept(self._neighbours, self._nearest(rows)).mean()
            if kept < floor:
                return f"leave common words only {kept:.0%} of their nearest neighbours"
        return None

    def _nearest(self, rows: Floats) -> Indices:
        if len(self._asked) < _FEWEST_ASKED:
            return np.zeros((0, NEIGHBOURS), dtype=np.intp)
        return nearest(rows[: len(self._sample.rows)], self._asked, NEIGHBOURS)


def _too_changed(
    original: Floats, before_step: Floats, now: Floats, asked: Indices
) -> tuple[Indices, Indices]:
    """The asked words with a cosine that changed too much; and of each such pair, the word that
    this step moved further."""
    sizes, partners = largest_changes(original, now, asked)
    pairs = np.array([asked, partners])[:, sizes > _COSINE_CHANGE]
    first, second = lengths(now[pairs] - before_step[pairs])[..., 0]
    return pairs[0], np.where(first >= second, *pairs)[np.maximum(first, second) > NEGLIGIBLE]
