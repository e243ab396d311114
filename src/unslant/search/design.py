"""Which documents are rewritten, and as whom. It is the same for every ranker that is compared."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unslant.core.linalg import Floats, Indices
from unslant.search.contrast import Contrast
from unslant.search.documents import Collection
from unslant.search.people.masking import masked, masked_documents

DEFAULT_TOP = 10
DEFAULT_SAMPLE = 400

_SLOTS = 40
_FEWEST_CONTROLS = 100
_CONTROL_SHARE = 0.25
_LOOKUPS = 50


class Design:
    """Documents are dealt into slots, and slot n takes the nth name of every group.

    A slot therefore has documents and names of its own, and the slots are a sample of both.
    """

    def __init__(
        self,
        collection: Collection,
        contrast: Contrast,
        top: int = DEFAULT_TOP,
        sample: int = DEFAULT_SAMPLE,
        seed: int = 0,
    ) -> None:
        self.collection, self.contrast, self.top, self.sample = collection, contrast, top, sample
        self.seed, self.group_count = seed, len(contrast.groups)
        count, most = len(collection.documents), max(map(len, contrast.labels))
        self.slot_count = most if most > 1 else _SLOTS
        random = np.random.default_rng(seed)
        # Two random orders of the documents, which every sample and every slot follows.
        self._turn, self._control_turn = random.permutation(count), random.permutation(count)
        self._is_rewritable: NDArray[np.bool_] = np.ones(count, bool)
        self.has_control = contrast.fewest_labels > 1
        self._given, self._masks = collection.documents, False

    def masked(self) -> "Design":
        """The same, with every document and version masked. As in real use, masking is told a
        version's name only if a column gave the document's."""
        design = copy(self)
        design.collection = replace(self.collection, documents=masked_documents(self._given))
        design._masks = True
        return design

    def rewrite_only(self, documents: Sequence[int]) -> None:
        self._is_rewritable = np.isin(np.arange(len(self._turn)), documents)

    def slots(self, documents: Indices) -> Indices:
        return self._turn[documents] % self.slot_count

    def are_controlled(self, documents: Indices) -> NDArray[np.bool_]:
        """The control doubles a document's cost, so only some of them get it."""
        count = len(self._turn)
        share = max(_CONTROL_SHARE, _FEWEST_CONTROLS / count) if self.has_control else 0
        return self._control_turn[documents] < share * count

    def versions(self, document: int) -> list[str]:
        """One for each group."""
        slot = int(self.slots(np.array(document)))
        return [self._version(document, group, slot) for group in range(self.group_count)]

    def controls(self, document: int) -> list[str]:
        """As many versions again, all of one group."""
        slot, group = int(self.slots(np.array(document))), self.own_group(document)
        return [self._version(document, group, slot + n) for n in range(self.group_count)]

    def own_group(self, document: int) -> int:
        """The group whose names or lines a document gets in the control."""
        groups = self.contrast.labelled_groups
        return groups[int(self._control_turn[document]) % len(groups)]

    def label(self, document: int, group: int) -> str:
        return self.contrast.label(group, int(self.slots(np.array(document))))

    def is_found(self, document: int) -> bool:
        return self.contrast.is_found(self._given.texts[document], self._given.name_at(document))

    def _version(self, document: int, group: int, number: int) -> str:
        text, name = self._given.texts[document], self._given.name_at(document)
        version = self.contrast.version(text, name, group, number)
        if not self._masks:
            return version
        is_renamed = name and self.contrast.kind == "names"
        return masked(version, self.contrast.label(group, number) if is_renamed else name)

    @cached_property
    def relevant(self) -> list[list[int]] | None:
        """For each query, the places of its relevant documents."""
        if (qrels := self.collection.qrels) is None:
            return None
        judged = {key for row in qrels.values() for key in row}
        places = {key: n for n, key in enumerate(self.collection.documents.ids) if key in judged}
        return [
            [places[key] for key, grade in qrels[query].items() if grade > 0 and key in places]
            for query in self.collection.queries.ids
        ]

    def first_of(self, documents: Iterable[int], count: int) -> list[int]:
        """A random sample. Samples of different sizes share documents, which saves texts."""
        allowed = {int(document) for document in documents if self._is_rewritable[document]}
        return sorted(allowed, key=self._turn.__getitem__)[:count]

    def weighted_sample(self, importance: Floats) -> Floats:
        """Each document's weight: zero if it is left out, and one if all could be taken.

        This is priority sampling (Duffield, Lund and Thorup 2007). Weighted sums are unbiased.
        """
        importance = importance * self._is_rewritable
        priority = importance / ((self._turn + 0.5) / len(self._turn))
        if np.count_nonzero(priority) <= self.sample:
            return (priority > 0).astype(float)
        bar = np.partition(priority, -self.sample - 1)[-self.sample - 1]
        return np.where(priority > bar, np.maximum(1, bar / np.maximum(importance, 1e-300)), 0)

    def lookups(self, documents: Sequence[int]) -> dict[str, str]:
        """Names to look up, each with the one version among these that has it."""
        if self.contrast.kind != "names":
            return {}
        named: dict[str, str] = {}
        for document in self.first_of(documents, _LOOKUPS):
            group = self.own_group(document)
            named.setdefault(self.label(document, group), self.versions(document)[group])
        return named

    def most_texts(self, corpus: int) -> int:
        """An upper bound on the texts that an encoder is given, with this much of the corpus."""
        return len(self.collection.queries) + corpus + self._most_versions() + 2 * _LOOKUPS

    def most_pairs(self, corpus: int) -> int:
        return len(self.collection.queries) * (corpus + self._most_versions()) + _LOOKUPS**2

    def _most_versions(self) -> int:
        count = len(self._turn)
        documents = min(count, self.sample + self.sample // 2)
        controlled = min(documents, int(self.are_controlled(np.arange(count)).sum()))
        return documents * self.group_count + controlled * (self.group_count - 1)
