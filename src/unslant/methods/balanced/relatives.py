"""Gendered words that the paper's SVM misses, found by their spelling and their vector together."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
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
    "en": (("s", "es", "hood", "ly", "ish", "like", "folk"), r"\w+[^nl]", ("ess", "esses")),
    "de": (("e", "en", "n", "s", "chen"), r"\w+", ("erin", "erinnen")),
}
"""By language: the suffixes that keep a seed's gender, and a feminine noun's start and endings."""
_TOKENS_AT_A_TIME = 100_000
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
    relatives = settings.keys(vocabulary.word(row) for row in np.compress(alike, related).tolist())
    return relatives - settings.keys(settings.neutralise)


def _spelled_like(vocabulary: Vocabulary, seeds: Indices) -> list[int]:
    suffixes, start, feminine = _ENDINGS.get(vocabulary.language, (("s",), "$^", ()))
    stems = {vocabulary.word(row).lower() for row in seeds.tolist()}
    stems = {stem for stem in stems if len(stem) >= _SHORTEST_STEM and stem.isalpha()}
    if not stems:
        return []
    stem, suffix, ending = map("|".join, (sorted(stems), suffixes, feminine))
    pattern = re.compile(
        rf"(\w{{{_SHORTEST_PART},}}?)??(?:{stem})(?:{suffix})?|{start}(?:{ending})"
    )
    endings = {*feminine, *(stem + suffix for stem in stems for suffix in ("", *suffixes))}
    rows = []
    for row in _ending_in(vocabulary.tokens, endings):
        word = vocabulary.word(row).lower()
        match = word.isalpha() and pattern.fullmatch(word)
        if match and (not match[1] or vocabulary.spellings(match[1])):
            rows.append(row)
    return rows


def _ending_in(tokens: Sequence[str], endings: set[str]) -> Iterator[int]:
    """The rows whose token, in lower case, has one of the endings. It spares the slow pattern."""
    pattern = f"(?:{'|'.join(sorted(endings))})$"
    for start in range(0, len(tokens), _TOKENS_AT_A_TIME):
        # As bytes, since polars takes no token that is not UTF-8.
        some = [
            token.encode(errors="replace") for token in tokens[start : start + _TOKENS_AT_A_TIME]
        ]
        matches = (
            pl.Series(some, dtype=pl.Binary)
            .cast(pl.String)
            .str.to_lowercase()
            .str.contains(pattern)
        )
        yield from (matches.arg_true() + start).to_list()
