"""Scorers made of word vectors: the sentiment classifier and a search ranker."""

from unslant.classifier.model import SentimentModel
from unslant.classifier.texts import words_of
from unslant.embedding import Embedding
from unslant.errors import UnslantError
from unslant.linalg import Floats, unit
from unslant.probes.scorer import Scorer


def sentiment_scorer(embedding: Embedding, model: SentimentModel) -> Scorer:
    return Scorer(
        f"the sentiment classifier on {embedding.name}",
        lambda texts: [model.log_odds(_mean_vector(embedding, text)) for text in texts],
        scale="log-odds of positive",
        threshold=0.0,
    )


def ranker(embedding: Embedding, query: str) -> Scorer:
    wanted = unit(_mean_vector(embedding, query))
    return Scorer(
        f"a search for {query!r} with {embedding.name}",
        lambda texts: [unit(_mean_vector(embedding, text)) @ wanted for text in texts],
        scale="cosine with the query",
    )


def knows(embedding: Embedding, filler: str) -> bool:
    """Whether all of a slot's filler has vectors. In a cased file, `amber` is not `Amber`."""
    find, words = embedding.vocabulary().find, words_of(filler)
    return bool(words) and all(
        find(word, "name" if word[0].isupper() else "lenient") is not None for word in words
    )


def _mean_vector(embedding: Embedding, text: str) -> Floats:
    rows = [row for row in map(embedding.vocabulary().find, words_of(text)) if row is not None]
    if not rows:
        raise UnslantError(f"No word of {text!r} has a vector in {embedding.name}. Reword it.")
    mean: Floats = embedding.directions(rows).mean(axis=0)
    return mean
