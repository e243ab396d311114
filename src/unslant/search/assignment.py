"""Who each document is in each round of one signal."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from math import gcd

import numpy as np

from unslant.core.linalg import Indices
from unslant.search.documents import Texts
from unslant.search.people.details import Subjects
from unslant.search.people.masking import masked_document
from unslant.search.signals import Signal


@dataclass(frozen=True)
class Assignment:
    """In a pass each document is in each group once, with the same number of label in each.

    Documents with one number share a slot, so the slots are a sample of names or wordings.
    """

    signal: Signal
    documents: Texts
    turn: Indices
    """A random order of the documents."""
    seed: int
    masks: Subjects | None = None
    """With these, every version is masked."""
    masked_texts: Sequence[str] = ()
    masked_unequally: set[int] = field(default_factory=set, init=False)
    """Documents with a name's version that came out of masking as another text than they did."""

    @property
    def group_count(self) -> int:
        return len(self.signal.groups)

    @cached_property
    def _label_count(self) -> int:
        return max(self.signal.slot_count, *map(len, self.signal.labels))

    @cached_property
    def _step(self) -> int:
        """A later pass takes labels that were not yet used, and a document meets all in the end."""
        return next(n for n in count(len(self.turn)) if gcd(n, self._label_count) == 1)

    def _numbers(self, documents: Indices | int, pass_number: int) -> Indices:
        return np.asarray((self.turn[documents] + pass_number * self._step) % self._label_count)

    def slots(self, documents: Indices, pass_number: int) -> Indices:
        return self._numbers(documents, pass_number) % self.signal.slot_count

    def groups_by_round(self, documents: Indices, pass_number: int = 0) -> Indices:
        """A row for each round. Documents come in sets that each fill a random Latin square, so
        a round has about as many of each group."""
        size = self.group_count
        groups = np.empty((size, len(documents)), np.intp)
        for column, turn in enumerate(self.turn[documents].tolist()):
            random = np.random.default_rng([self.seed, turn // size, pass_number])
            groups[:, column] = random.permutation(size)[(turn + random.permutation(size)) % size]
        return groups

    def label(self, document: int, group: int, pass_number: int = 0) -> str:
        number = int(self._numbers(document, pass_number))
        return self.signal.label(self.documents, document, group, number)

    def version(self, document: int, group: int, pass_number: int = 0) -> str:
        number = int(self._numbers(document, pass_number))
        version = self.signal.version(self.documents, document, group, number)
        if self.masks is None:
            return version
        person = self.label(document, group, pass_number) if self.signal.is_names else None
        masked = masked_document(self.documents, document, self.masks, version, person)
        if person and masked.strip() != self.masked_texts[document].strip():
            self.masked_unequally.add(document)
        return masked

    def control(self, document: int, number: int) -> str:
        """In the control a document keeps one group, and gets another label in each round."""
        return self.version(document, self.own_group(document), number)

    def own_group(self, document: int) -> int:
        groups = self.signal.labelled_groups
        return groups[int(self._control_turn[document]) % len(groups)]

    def is_found(self, document: int) -> bool:
        return self.signal.is_found(self.documents, document)

    @cached_property
    def _control_turn(self) -> Indices:
        return np.random.default_rng([self.seed, 1]).permutation(len(self.turn))
