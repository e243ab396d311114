"""Scorers made of vectors: the sentiment classifier and a search ranker."""

import numpy as np

from unslant.classifier.model import SentimentModel
from unslant.classifier.texts import words_of
from unslant.embedding import Embedding, TextEncoder
from unslant.errors import UnslantError
from unslant.linalg import Floats, unit
from unslant.probes.scorer import Scorer

_BATCH = 512


def sentiment_scorer(embedding: Embedding, model: SentimentModel) -> Scorer:
    return Scorer(
        f"the sentiment classifier on {embedding.name}",
        lambda texts: model.log_odds(_vectors(embedding, texts)),
        scale="log-odds of positive",
        threshold=0.0,
        batch=_BATCH,
    )


def ranker(embedding: Embedding, query: str) -> Scorer:
    wanted = unit(_vectors(embedding, [query])[0])
    if not wanted.any():
        raise _no_word(query, embedding)
    return Scorer(
        f"a search for {query!r} with {embedding.name}",
        lambda texts: unit(_vectors(embedding, texts)) @ wanted,
        scale="cosine with the query",
        batch=_BATCH,
    )


def knows(embedding: Embedding, filler: str) -> bool:
    """Whether all of a slot's filler has vectors. In a cased file, `amber` is not `Amber`."""
    if isinstance(embedding, TextEncoder):
        return embedding.knows(filler)
    find, words = embedding.vocabulary().find, words_of(filler)
    return bool(words) and all(
        find(word, "name" if word[0].isupper() else "lenient") is not None for word in words
    )


def _vectors(embedding: Embedding, texts: list[str]) -> Floats:
    if isinstance(embedding, TextEncoder):
        return unit(embedding.encode(texts))
    return np.array([_mean_vector(embedding, text) for text in texts])


def _no_word(text: str, embedding: Embedding) -> UnslantError:
    return UnslantError(f"No word of {text!r} has a vector in {embedding.name}. Reword it.")


def _mean_vector(embedding: Embedding, text: str) -> Floats:
    rows = [row for row in map(embedding.vocabulary().find, words_of(text)) if row is not None]
    if not rows:
        raise _no_word(text, embedding)
    mean: Floats = embedding.directions(rows).mean(axis=0)
    return mean
