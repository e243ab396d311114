"""Gendered words, by their spelling."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from unslant.core.linalg import Indices
from unslant.core.vocabulary import Vocabulary

_SHORTEST_STEM = 3
_SHORTEST_PART = 4
_SUFFIXES = {
    "en": ("s", "es", "hood", "ly", "ish", "like", "folk"),
    "de": ("e", "en", "n", "s", "chen"),
}
"""What may follow a gendered word and leave it gendered. In other languages, a plural's s."""
_FEMININE_NOUN = {"en": r"\w+(?:[^nl]ess|[^nl]esses|trix|ette|ettes|ienne|euse)"}
_FEMININE_FORMS = {
    "es": "a:o a: a:e as:os as:es esa:e esa: ina:o triz:tor trices:tores",
    "de": "in: in:e innen: innen:e innen:en frau:mann",
    "fr": "e: es:s es: euse:eur euses:eurs euse:eux euses:eux rice:eur rices:eurs ère:er ères:ers "
    "nne:n nnes:ns lle:l lles:ls ve:f ves:fs esse:e ales:aux",
}
"""Each feminine ending, and the masculine ending that takes its place."""
_RARER = 30
"""A masculine form that stands this many times further down the file is a typo, as `guerro` is."""
_WITHOUT_MARKS = str.maketrans("äöüÄÖÜ", "aouAOU")
_TOKENS_AT_A_TIME = 100_000


def spelled_like(vocabulary: Vocabulary, seeds: Indices) -> Indices:
    """Seeds with a suffix or after another word (`womanhood`, `policeman`), and `duchess`."""
    suffixes = ("", *_SUFFIXES.get(vocabulary.language, ("s",)))
    stems = {vocabulary.word(row).lower() for row in seeds.tolist()}
    stems = {stem for stem in stems if len(stem) >= _SHORTEST_STEM and stem.isalpha()}
    endings = {stem + suffix for stem in stems for suffix in suffixes}
    feminine = _FEMININE_NOUN.get(vocabulary.language)
    rows = []
    for row in _ending_in(vocabulary.tokens, {*endings, *filter(None, [feminine])}):
        word = vocabulary.word(row).lower()
        cuts = (cut for cut in range(_SHORTEST_PART, len(word)) if word[cut:] in endings)
        if word.isalpha() and (
            word in endings
            or (feminine and re.fullmatch(feminine, word))
            or any(vocabulary.spellings(word[:cut]) for cut in cuts)
        ):
            rows.append(row)
    return np.array(rows, dtype=np.intp)


def gendered_forms(vocabulary: Vocabulary) -> Indices:
    """Pairs of rows that are spelled as a feminine form and its masculine: `abogada`, `abogado`."""
    rules = [rule.split(":") for rule in _FEMININE_FORMS.get(vocabulary.language, "").split()]
    pairs = []
    for row in _ending_in(vocabulary.tokens, {feminine for feminine, _ in rules}):
        if row in vocabulary.repeats or not (word := vocabulary.word(row)).isalpha():
            continue
        forms = [
            word.removesuffix(feminine) + masculine
            for feminine, masculine in rules
            if word.endswith(feminine) and len(word) - len(feminine) >= _SHORTEST_STEM
        ]
        for form in dict.fromkeys([*forms, *(form.translate(_WITHOUT_MARKS) for form in forms)]):
            if (partner := vocabulary.find(form)) is not None and partner < _RARER * (row + _RARER):
                pairs.append((row, partner))
    return np.array(pairs, dtype=np.intp).reshape(-1, 2)


def _ending_in(tokens: Sequence[str], endings: set[str]) -> Iterator[int]:
    """The rows whose token, in lower case, has one of the endings. It spares the slow pattern."""
    if not endings:
        return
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
