"""Which documents are rewritten, and by which signals. All searches that are compared share it."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from unslant.core.linalg import Floats, Indices
from unslant.search.assignment import Assignment
from unslant.search.collection import Collection
from unslant.search.people.details import Subjects
from unslant.search.people.masking import masked_documents
from unslant.search.ranking import Corpus, Passages, Pilot, Ranking, Searcher
from unslant.search.signals import Signal

DEFAULT_TOP = 10
DEFAULT_SAMPLE = 400
REACH = 10
"""In a large corpus, a document could reach the top from this many times as far down."""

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
    def __init__(
        self, collection: Collection, signals: Sequence[Signal], top: int, sample: int, seed: int
    ) -> None:
        self.collection, self.top, self.sample, self.seed = collection, top, sample, seed
        self._given = documents = collection.documents
        # Every sample and every slot follows this random order of the documents.
        self._turn = np.random.default_rng(seed).permutation(len(documents))
        self._is_rewritable: NDArray[np.bool_] = np.ones(len(documents), bool)
        self.assignments = [Assignment(signal, documents, self._turn, seed) for signal in signals]
        self.given = Corpus(Passages(np.arange(len(documents)), documents.texts))

    @property
    def lead(self) -> Assignment:
        """Only this one has a control, and figures for each query."""
        return self.assignments[0]

    @property
    def names(self) -> Assignment:
        return next(each for each in self.assignments if each.signal.is_names)

    @property
    def rounds_a_pass(self) -> int:
        return sum(each.group_count for each in self.assignments)

    @property
    def control_rounds(self) -> int:
        return self.lead.group_count if self.lead.signal.has_control else 0

    def masked(self, subjects: Subjects) -> "Design":
        """The same, with every document and version masked."""
        design, documents = copy(self), masked_documents(self._given, subjects)
        design.collection = replace(self.collection, documents=documents)
        design.given = Corpus(Passages(self.given.fixed.keys, documents.texts))
        design.assignments = [
            replace(each, masks=subjects, masked_texts=documents.texts) for each in self.assignments
        ]
        return design

    def rewrite_only(self, documents: Sequence[int]) -> None:
        self._is_rewritable = np.isin(np.arange(len(self._turn)), documents)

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
        chosen, people = self.first_of(documents, count), self.names
        by_name = {people.label(d, people.own_group(d)): d for d in reversed(chosen)}
        names = sorted(by_name, key=by_name.__getitem__)
        keys = np.array([by_name[name] for name in names], np.intp)
        return names, Passages(keys, [people.control(document, 0) for document in keys])

    def pilot(self, number: int = 0) -> Pilot:
        """Its versions come from all the rounds, since an interrupted run cached only the first.

        A second pilot in one run needs another `number`, or it would time cached texts.
        """
        allowed = np.flatnonzero(self._is_rewritable)
        in_turn = np.roll(allowed[np.argsort(self._turn[allowed])], -number * _PILOTED)
        keys = np.sort(in_turn[:_PILOTED])
        writers = self.writers(1)
        chosen = (np.arange(len(keys)) * len(writers) // len(keys) + number) % len(writers)
        texts = [writers[n](key) for key, n in zip(keys.tolist(), chosen.tolist(), strict=True)]
        old = Passages(keys, [self.given.fixed.texts[key] for key in keys])
        scale = min(self.sample, len(allowed)) / len(keys)
        return Pilot(self.given, self.collection.queries.texts, old, Passages(keys, texts), scale)

    def writers(self, passes: int) -> list[Callable[[int], str]]:
        """Each gives one of the versions of a document that so many passes and the control need."""

        writers: list[Callable[[int], str]] = [
            partial(each.version, group=group, pass_number=number)
            for number in range(passes)
            for each in self.assignments
            for group in range(each.group_count)
        ]
        return writers + [partial(self.lead.control, number=n) for n in range(self.control_rounds)]

    def most_versions(self, passes: int) -> int:
        documents = min(len(self._turn), self.sample + self.sample // 2)
        return documents * (passes * self.rounds_a_pass + self.control_rounds)
