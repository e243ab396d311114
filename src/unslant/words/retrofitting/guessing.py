"""A guess at a word that has no vector: its neighbours in a graph, or words that start like it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.measurement import WordScore
from unslant.core.results.words import Guess
from unslant.core.vocabulary import Vocabulary, fold, fold_all
from unslant.lexicon.offensive import is_offensive
from unslant.words.retrofitting.graph import UNKNOWN, Graph, row_of

_MOST_WORDS = 10
_SHORTEST_PREFIX = 3


def guess_at(
    words: Iterable[str], embedding: Embedding, graph: Graph | None, language: str = "en"
) -> dict[str, Guess]:
    """A guess for each word that has no vector, where there is anything to go on."""
    vocabulary = embedding.vocabulary(language)
    keys = {word: fold(word, language) for word in words if vocabulary.find(word) is None}
    by_graph = _neighbours(set(keys.values()), graph, vocabulary) if graph and keys else {}
    by_prefix = _same_prefix(set(keys.values()) - by_graph.keys(), vocabulary)
    return {
        word: Guess(
            word=word,
            by="graph" if key in by_graph else "prefix",
            words=tuple(_shares(weights, vocabulary)),
        )
        for word, key in keys.items()
        if (weights := by_graph.get(key) or by_prefix.get(key))
    }


def _neighbours(
    keys: set[str], graph: Graph, vocabulary: Vocabulary
) -> dict[str, dict[int, float]]:
    term_keys = list(fold_all(graph.terms, vocabulary.language))
    is_asked = np.fromiter(map(keys.__contains__, term_keys), bool, len(term_keys))
    weights: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for edge, side in np.argwhere(is_asked[graph.ends]).tolist():
        asked, other = graph.ends[edge, side], graph.ends[edge, 1 - side]
        if (row := row_of(graph.terms[other], vocabulary)) != UNKNOWN:
            weights[term_keys[asked]][row] += float(graph.weights[edge])
    return dict(weights)


def _same_prefix(keys: set[str], vocabulary: Vocabulary) -> dict[str, dict[int, float]]:
    """The plain words that share the most first letters with each key, the shortest first."""
    keys = {key for key in keys if key.replace("_", "").isalpha()}
    candidates: dict[str, list[str]] = {key[:_SHORTEST_PREFIX]: [] for key in keys}
    for known in fold_all(vocabulary.tokens, vocabulary.language) if keys else ():
        start = known[:_SHORTEST_PREFIX]
        if start in candidates and known.isalpha() and not is_offensive(known):
            candidates[start].append(known)
    weights = {}
    for key in keys:
        alike = list(dict.fromkeys(candidates[key[:_SHORTEST_PREFIX]]))
        shared = _SHORTEST_PREFIX
        while shared < len(key) and (
            closer := [known for known in alike if known.startswith(key[: shared + 1])]
        ):
            alike, shared = closer, shared + 1
        if 2 * shared >= len(key) >= _SHORTEST_PREFIX:
            rows = map(vocabulary.find, sorted(alike, key=len)[:_MOST_WORDS])
            weights[key] = {row: 1.0 for row in rows if row is not None}
    return weights


def _shares(weights: dict[int, float], vocabulary: Vocabulary) -> Iterator[WordScore]:
    rows = sorted(weights, key=lambda row: -weights[row])[:_MOST_WORDS]
    total = sum(weights[row] for row in rows)
    return (WordScore(word=vocabulary.word(row), value=weights[row] / total) for row in rows)
