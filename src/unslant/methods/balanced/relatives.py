"""Gendered words that the paper's SVM misses, found by their spelling and their vector together."""

import re

import numpy as np
from sklearn.linear_model import LogisticRegression

from unslant.embedding import Embedding
from unslant.lexicon.binding import Binding
from unslant.linalg import Indices
from unslant.methods.settings import Settings
from unslant.methods.specific import neutral_rows, seed_rows
from unslant.vocabulary import Vocabulary

_SHORTEST_STEM = 3
_SHORTEST_PART = 4
_ENDINGS = {
    "en": (("s", "es", "hood", "ly", "ish", "like", "folk"), r"\w+[^nl]ess(?:es)?"),
    "de": (("e", "en", "n", "s", "chen"), r"\w+erin(?:nen)?"),
}
"""By language: the suffixes that keep a seed's gender, and the shape of a feminine noun."""
_OTHER_WORDS = 8000
_SEED_WEIGHT = 5.0
_LOWEST_LOG_ODDS = -2.0


def relatives_of_seeds(
    embedding: Embedding, binding: Binding, settings: Settings
) -> frozenset[str]:
    """The keys of words such as `womanhood`, `policeman`, `heroines` and `duchess`.

    A word must be a seed with a suffix or with another word before it, or have a feminine ending,
    and a lenient classifier must find it like the seeds. The spelling keeps `nurse` out, and the
    vector keeps `process` out.
    """
    seeds, vocabulary = seed_rows(binding, settings), binding.vocabulary
    others = np.random.default_rng(settings.seed).permutation(neutral_rows(binding, settings))
    others = others[:_OTHER_WORDS]
    if not (binding.has("specific", "fit") and len(seeds) and len(others)):
        return frozenset()
    related = _spelled_like(vocabulary, seeds)
    if not related:
        return frozenset()
    labels = np.arange(len(seeds) + len(others)) < len(seeds)
    model = LogisticRegression(max_iter=1000, class_weight={True: _SEED_WEIGHT})
    model.fit(embedding.directions(np.concatenate([seeds, others])), labels)
    alike = model.decision_function(embedding.directions(related)) > _LOWEST_LOG_ODDS
    found = settings.keys(vocabulary.word(row) for row in np.compress(alike, related).tolist())
    return found - settings.keys(settings.neutralise)


def _spelled_like(vocabulary: Vocabulary, seeds: Indices) -> list[int]:
    suffixes, feminine = _ENDINGS.get(vocabulary.language, (("s",), None))
    stems = {vocabulary.word(row).lower() for row in seeds.tolist()}
    stems = {stem for stem in stems if len(stem) >= _SHORTEST_STEM and stem.isalpha()}
    if not stems:
        return []
    stem, suffix = "|".join(sorted(stems)), "|".join(suffixes)
    pattern = re.compile(rf"(\w{{{_SHORTEST_PART},}}?)??(?:{stem})(?:{suffix})?|{feminine or '$^'}")
    endings = (*stems, *suffixes, "ess", "in", "innen")
    rows = []
    for row in range(len(vocabulary.tokens)):
        word = vocabulary.word(row).lower()
        match = word.endswith(endings) and word.isalpha() and pattern.fullmatch(word)
        if match and (not match[1] or vocabulary.spellings(match[1])):
            rows.append(row)
    return rows
