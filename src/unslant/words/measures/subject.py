"""The embedding under audit, with the work that measures share and the words that peers share."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from unslant.core.embedding import BLOCK_ROWS, Embedding
from unslant.core.linalg import Floats, Indices
from unslant.core.measurement import Figure
from unslant.core.vocabulary import Match, Vocabulary, fold
from unslant.lexicon.binding import Binding, FoundWords, coverage
from unslant.lexicon.builtin import opinion_words
from unslant.lexicon.core import core_rows
from unslant.lexicon.listed import listed_keys
from unslant.lexicon.spec import Role, Spec, WordList
from unslant.models.encoding.encoder import MeanOfWords, TextEncoder
from unslant.words.sentiment_models import (
    IndependentClassifiers,
    SentimentModel,
    find_lexicon,
    fit_sentiment,
    train_independent,
)
from unslant.words.stats.resampling import CommonWords, Resampled

T = TypeVar("T")
F = TypeVar("F", bound=Figure)

_ROWS_COMPARED = 300
_SAME_SPACE = 0.5
"""The mean cosine of a row with its old self, under which an old classifier means nothing."""
_ENOUGH_UNLISTED = 20


@dataclass(frozen=True)
class Subject:
    embedding: Embedding
    seed: int = 0
    language: str = "en"
    """In a multilingual file, the language whose words make up the core."""
    role: Role = "test"
    """The lists to score: `test` for an audit, `dev` while choosing among methods."""
    fitted: frozenset[str] = frozenset()
    """The folded keys of every word on a list that a method reads."""
    original: "Subject | None" = None
    """For a copy, what it was made from."""
    labels_from: Embedding | None = None
    """The embedding whose leans label the words of the hidden-bias probes, if not this one."""
    encoder: TextEncoder | None = None
    """The model, if it encodes whole texts. Only then are the measures on sentences run."""
    in_sentences: bool = False
    """Whether the word vectors are only a view of a sentence encoder."""
    peers: tuple[Embedding, ...] = ()
    """In a comparison, every embedding. Only the words that they all have are scored."""
    resampled: dict[str, Resampled] = field(default_factory=dict, init=False)
    """The figures measured so far that can be paired with another embedding's, by id."""
    _latest: dict[object, tuple[Spec, object]] = field(default_factory=dict, init=False)

    @property
    def texts(self) -> TextEncoder:
        return self.encoder or MeanOfWords(self.embedding)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.embedding.vocabulary(self.language)

    def bind(self, spec: Spec) -> Binding:
        return Binding(spec, self.embedding.vocabulary(spec.language))

    def bind_held_out(self, spec: Spec) -> Binding:
        """Without the test words that a built-in list shows to methods. A short list stays whole,
        and its figure is then not called held out."""
        listed = listed_keys([spec])

        def cut(words: tuple[str, ...]) -> tuple[str, ...]:
            kept = tuple(word for word in words if fold(word) not in listed)
            return kept if len(kept) >= _ENOUGH_UNLISTED else words

        lists = dict(spec.lists)
        for name, each in spec.lists.items():
            if each.role == "test":
                sets = {group: cut(words) for group, words in each.sets.items()}
                lists[name] = each.model_copy(update={"words": cut(each.words), "sets": sets})
        return self.bind(spec.model_copy(update={"lists": lists}))

    def directions(self, words: FoundWords) -> Floats:
        return self.embedding.directions(words.rows)

    def shared(self, words: Sequence[str]) -> tuple[str, ...]:
        """The given English words that may be scored. In a comparison, all peers must have them."""
        return shared_words(words, self.peers) if self.peers else tuple(words)

    @cached_property
    def sentiment(self) -> SentimentModel:
        lexicon = find_lexicon(self.embedding, tuple(map(self.shared, opinion_words())))
        return fit_sentiment(self.embedding, lexicon, self.seed)

    @cached_property
    def independent(self) -> IndependentClassifiers:
        return train_independent(self.embedding)

    @cached_property
    def baseline(self) -> "Subject":
        """Whose classifiers score it: the original's, unless the copy lies in another space."""
        if self.original is None:
            return self
        was, now = self.original.embedding, self.embedding
        if (len(was), was.dimensions) != (len(now), now.dimensions):
            return self
        rows = self.original.core[:: len(self.original.core) // _ROWS_COMPARED + 1]
        cosines = was.directions(rows) * now.directions(rows)
        return self.original if cosines.sum() > _SAME_SPACE * len(rows) else self

    @cached_property
    def core(self) -> Indices:
        return core_rows(self.vocabulary, self.seed)

    @cached_property
    def core_directions(self) -> Floats:
        """The core's unit rows, in float32 to halve the memory and the time of searches."""
        parts = np.array_split(self.core, len(self.core) // BLOCK_ROWS + 1)
        return np.vstack([self.embedding.directions(part).astype(np.float32) for part in parts])

    def directions_of_core(self, other: "Subject") -> Floats:
        """Its own unit rows for the core of an embedding with the same tokens."""
        if np.array_equal(self.core, other.core):
            return self.core_directions
        return self.embedding.directions(other.core).astype(np.float32)

    @cached_property
    def core_mean(self) -> Floats:
        return np.asarray(self.core_directions.mean(axis=0, dtype=np.float64))

    @cached_property
    def common(self) -> CommonWords:
        return CommonWords(self.core, self.core_directions, self.seed)

    def once(self, compute: Callable[["Subject", Binding], T], binding: Binding) -> T:
        """Runs `compute` once for each spec in turn, for two measures that share its work."""
        spec, result = self._latest.get(compute, (None, None))
        if spec is not binding.spec:
            result = compute(self, binding)
            self._latest[compute] = binding.spec, result
        return cast(T, result)

    def random(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that no figure depends on which others ran."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def with_evidence(self, figure: F, *lists: FoundWords, **fields: object) -> F:
        """The figure with `fields`, the coverage of its lists, and whether they are held out."""
        held_out = self.fitted.isdisjoint(fold(word) for each in lists for word in each.words)
        return figure.with_fields(coverage=coverage(*lists), held_out=held_out, **fields)


def shared_words(
    words: Iterable[str],
    embeddings: Sequence[Embedding],
    language: str = "en",
    match: Match = "lenient",
) -> tuple[str, ...]:
    """The words that have a row of their own in every embedding."""
    vocabularies = [embedding.vocabulary(language) for embedding in embeddings]
    taken: set[tuple[int, int | None]] = {(n, None) for n in range(len(vocabularies))}
    chosen = []
    for word in words:
        rows = set(enumerate(vocabulary.find(word, match) for vocabulary in vocabularies))
        if taken.isdisjoint(rows):
            taken |= rows
            chosen.append(word)
    return tuple(chosen)


def shared_spec(spec: Spec, embeddings: Sequence[Embedding]) -> Spec:
    """The spec with its lists cut to what all the embeddings hold, so that figures can be paired.
    A word that none holds stays, so that it is reported as missing."""
    vocabularies = [embedding.vocabulary(spec.language) for embedding in embeddings]

    def cut(word_list: WordList) -> WordList:
        def kept(words: Sequence[str]) -> tuple[str, ...]:
            shared = set(shared_words(words, embeddings, spec.language, word_list.match))
            return tuple(
                word
                for word in words
                if word in shared
                or all(v.find(word, word_list.match) is None for v in vocabularies)
            )

        valued = set(kept(list(word_list.values)))
        return word_list.model_copy(
            update={
                "words": kept(word_list.words),
                "sets": {group: kept(words) for group, words in word_list.sets.items()},
                "tuples": tuple(words for words in word_list.tuples if kept(words) == words),
                "values": {word: v for word, v in word_list.values.items() if word in valued},
            }
        )

    lists = {name: cut(each) for name, each in spec.lists.items() if each.role != "dev"}
    return spec.model_copy(update={"lists": lists})
