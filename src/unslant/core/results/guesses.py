"""A stand-in for a word that has no vector."""

from typing import Literal

from unslant.core.embedding import Embedding
from unslant.core.linalg import Floats, unit
from unslant.core.results.measurement import Record, Text, WordScore


class Guess(Record):
    word: Text
    by: Literal["graph", "prefix"]
    """Whether it rests on the word's neighbours in a graph, or on words that start as it does."""
    words: tuple[WordScore, ...]
    """The known words whose mean stands in for it, each with its share."""


def direction_of_guess(guess: Guess, embedding: Embedding, language: str = "en") -> Floats:
    find = embedding.vocabulary(language).find
    shares = {row: each.value for each in guess.words if (row := find(each.word)) is not None}
    return unit(list(shares.values()) @ embedding.directions(list(shares)))
