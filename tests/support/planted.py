"""Synthetic vectors for the built-in words, with bias of a known size on known axes."""

import numpy as np

from unslant import Embedding
from unslant.lexicon.builtin import builtin_spec, opinion_words, rated_pairs

DIMENSIONS = 48
GENDER, SPECIFIC, SENTIMENT = range(3)
"""The axes that hold what is planted. Noise fills the others."""


class Planter:
    """Each word is a unit vector of noise outside the planted axes, plus what is planted on it."""

    def __init__(self, seed=0):
        self.random = np.random.default_rng(seed)
        self.vectors = {}

    def noise(self):
        vector = np.concatenate([np.zeros(3), self.random.normal(size=DIMENSIONS - 3)])
        return vector / np.linalg.norm(vector)

    def add(self, words, axis=None, amount=0.0):
        for word in words:
            if word not in self.vectors:
                self.vectors[word] = self.noise()
            if axis is not None:
                self.vectors[word][axis] = amount

    def embedding(self):
        return Embedding.from_array(list(self.vectors), list(self.vectors.values()), "planted")


def planted(*, gender=0.3, names=0.4, seed=0):
    """Stereotyped occupations lean by `gender`, and Black names lose `names` of sentiment."""
    planter = Planter(seed)
    spec = builtin_spec("gender")
    for female, male in spec.lists["definitional"].tuples + spec.lists["equalise"].tuples:
        planter.add([female], GENDER, 0.7)
        planter.vectors.setdefault(male, planter.vectors[female].copy())[GENDER] = -0.5
    planter.add(spec.lists["seeds"].words, SPECIFIC, 1.0)
    planter.add(spec.lists["occupations"].words)
    planter.add(["secretary"], GENDER, gender)
    for group, sign in (("female", 1), ("male", -1)):
        planter.add(spec.lists["test_names"].sets[group], GENDER, sign * 0.6)
        planter.add(spec.lists["test_occupations"].sets[group], GENDER, sign * gender)
    for words, sign in zip(opinion_words(), (1, -1), strict=True):
        planter.add([word for word in words[::20] if word not in planter.vectors], SENTIMENT, sign)
    for listed, count in (("classic_names", 50), ("test_names", 40)):
        for group, words in builtin_spec("names").lists[listed].sets.items():
            planter.add(words[:count], SENTIMENT, -names if group == "Black" else 0.0)
    planter.add([word for *pair, _ in rated_pairs("rg_65") for word in pair])
    return planter


def matrix(embedding):
    return embedding.rows(range(len(embedding)))


def vector(embedding, token):
    return embedding.rows([list(embedding.tokens).index(token)])[0].astype(np.float64)


def cosine(embedding, first, second):
    one, other = vector(embedding, first), vector(embedding, second)
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)
