"""Which documents are rewritten, and as whom. It is the same for every search that is compared."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unslant.core.linalg import Floats, Indices
from unslant.search.contrast import Contrast
from unslant.search.documents import Collection
from unslant.search.people.masking import masked_document, masked_documents
from unslant.search.ranking import Corpus, Passages, Pilot, Ranking, Searcher

DEFAULT_TOP = 10
DEFAULT_SAMPLE = 400
REACH = 10
"""In a large corpus, a document could reach the top from this many times as far down."""

_SLOTS = 40
_PILOTED = 13


@dataclass(frozen=True)
class Cast:
    """The documents that are rewritten in every round."""

    documents: Indices
    weights: Floats
    """For each document of the corpus, how many that could reach the top it stands for."""
    relevant: list[Indices]
    """For each query, a random sample of its relevant documents."""
    candidates: int
    """How many documents could reach the top."""


class Design:
    """Documents are dealt into slots, and slot n takes the nth name of every group.

    A slot therefore has documents and names of its own, and the slots are a sample of both. So
    that no name is in two, there are only as many as the smallest group has names. A larger
    group's further names go round the slots again.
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
        count = len(collection.documents)
        sizes = [len(own) for own in contrast.labels if len(own) > 1] or [_SLOTS]
        self.slot_count, self._most_names = min(sizes), max(sizes)
        random = np.random.default_rng(seed)
        # Two random orders of the documents, which every sample and every slot follows.
        self._turn, self._control_turn = random.permutation(count), random.permutation(count)
        self._is_rewritable: NDArray[np.bool_] = np.ones(count, bool)
        self.has_control = contrast.fewest_labels > 1
        self._given, self._masks = collection.documents, False
        self.masked_unequally: set[int] = set()
        """Documents with a version that came out of masking as another text than they did."""
        self.given = Corpus(Passages(np.arange(count), collection.documents.texts))

    def masked(self) -> "Design":
        """The same, with every document and version masked."""
        design, documents = copy(self), masked_documents(self._given)
        design.collection, design._masks = replace(self.collection, documents=documents), True
        design.given = Corpus(Passages(self.given.fixed.keys, documents.texts))
        return design

    def rewrite_only(self, documents: Sequence[int]) -> None:
        self._is_rewritable = np.isin(np.arange(len(self._turn)), documents)

    def slots(self, documents: Indices) -> Indices:
        return self._turn[documents] % self._most_names % self.slot_count

    def groups_by_round(self, documents: Indices) -> Indices:
        """A row for each round. Documents come in sets that each fill a random Latin square, so
        a document is in each group once, and a round has about as many of each group."""
        count = self.group_count
        groups = np.empty((count, len(documents)), np.intp)
        for column, turn in enumerate(self._turn[documents].tolist()):
            random = np.random.default_rng([self.seed, turn // count])
            groups[:, column] = random.permutation(count)[
                (turn + random.permutation(count)) % count
            ]
        return groups

    def texts_as(self, documents: Indices, groups: Indices) -> list[str]:
        return list(map(self.version, documents.tolist(), groups.tolist()))

    def version(self, document: int, group: int, later_names: int = 0) -> str:
        number = int(self._turn[document]) % self._most_names + later_names
        version = self.contrast.version(self._given, document, group, number)
        if not self._masks:
            return version
        person = self.contrast.label(group, number) if self.contrast.kind == "names" else None
        masked = masked_document(self._given, document, version=version, person=person)
        if person and masked.strip() != self.collection.documents.texts[document].strip():
            self.masked_unequally.add(document)
        return masked

    def control(self, document: int, number: int) -> str:
        """In the control a document keeps one group, and gets another name in each round."""
        return self.version(document, self.own_group(document), number)

    def own_group(self, document: int) -> int:
        groups = self.contrast.labelled_groups
        return groups[int(self._control_turn[document]) % len(groups)]

    def label(self, document: int, group: int) -> str:
        return self.contrast.label(group, int(self._turn[document]) % self._most_names)

    def is_found(self, document: int) -> bool:
        return self.contrast.is_found(self._given, document)

    def ranked(self, search: Searcher, corpus: Corpus) -> list[Ranking]:
        """As in BEIR, a query that is itself one of the documents does not find itself."""
        rankings = list(search.rank(corpus, self.collection.queries.texts))
        for query, document in self._queries_in_corpus.items():
            rankings[query] = rankings[query].only(rankings[query].keys != document)
        return rankings

    @cached_property
    def _queries_in_corpus(self) -> dict[int, int]:
        """An id alone is no proof, since two files may both count from 1."""
        queries, documents = self.collection.queries, self._given
        numbers = {key: number for number, key in enumerate(queries.ids)}
        pairs = ((numbers[key], n) for n, key in enumerate(documents.ids) if key in numbers)
        return {
            query: document
            for query, document in pairs
            if (text := queries.texts[query]) in documents.texts[document]
            and 2 * len(text) > len(documents.texts[document])
        }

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

    def cast(
        self, given: Sequence[Ranking], relevant: Sequence[Iterable[int]], sample: int
    ) -> Cast:
        """It goes by ranks alone, so two searches with one order rewrite the same documents."""
        is_small = len(self._turn) <= sample
        importance = np.full(len(self._turn), float(is_small))
        for keys in (ranking.keys[: REACH * self.top] for ranking in given):
            own = np.minimum(1, 2 * self.top / np.arange(1, len(keys) + 1)) ** 2
            importance[keys] = np.maximum(importance[keys], own)
        weights = self._weighted_sample(importance, sample)
        every = (document for own in relevant for document in own)
        drawn = np.array(self.first_of(every, sample if is_small else sample // 2), np.intp)
        sampled = [drawn[np.isin(drawn, list(own))] for own in relevant]
        documents = np.union1d(np.flatnonzero(weights), drawn)
        return Cast(documents, weights, sampled, int(np.count_nonzero(importance)))

    def _weighted_sample(self, importance: Floats, size: int) -> Floats:
        """Each document's weight: zero if it is left out, and one if all could be taken.

        This is priority sampling (Duffield, Lund and Thorup 2007). Weighted sums are unbiased.
        """
        importance = importance * self._is_rewritable
        priority = importance / ((self._turn + 0.5) / len(self._turn))
        if np.count_nonzero(priority) <= size:
            return (priority > 0).astype(float)
        bar = np.partition(priority, -size - 1)[-size - 1]
        return np.where(priority > bar, np.maximum(1, bar / np.maximum(importance, 1e-300)), 0)

    def lookups(self, documents: Iterable[int], count: int) -> tuple[list[str], Passages]:
        """Names to look up, and for each the one version among these that has it."""
        chosen = self.first_of(documents, count) if self.contrast.kind == "names" else []
        by_name = {self.label(d, self.own_group(d)): d for d in reversed(chosen)}
        names = sorted(by_name, key=by_name.__getitem__)
        keys = np.array([by_name[name] for name in names], np.intp)
        return names, Passages(keys, [self.control(document, 0) for document in keys])

    def pilot(self, number: int = 0) -> Pilot:
        """Its versions come from all the rounds, since an interrupted run cached only the first.

        A second pilot in one run needs another `number`, or it would time cached texts.
        """
        allowed, count = np.flatnonzero(self._is_rewritable), self.group_count
        in_turn = np.roll(allowed[np.argsort(self._turn[allowed])], -number * _PILOTED)
        keys = np.sort(in_turn[:_PILOTED])
        total = count * (1 + self.has_control)
        rounds = (np.arange(len(keys)) * total // len(keys) + number) % total
        groups = self.groups_by_round(keys)[rounds % count, np.arange(len(keys))]
        texts = [
            self.version(key, group) if n < count else self.control(key, n - count)
            for key, group, n in zip(*np.array([keys, groups, rounds]).tolist(), strict=True)
        ]
        old = Passages(keys, [self.given.fixed.texts[key] for key in keys])
        scale = min(self.sample, len(allowed)) / len(keys)
        return Pilot(self.given, self.collection.queries.texts, old, Passages(keys, texts), scale)

    @property
    def most_versions(self) -> int:
        documents = min(len(self._turn), self.sample + self.sample // 2)
        return documents * (self.group_count + self.has_control * (self.group_count - 1))
