"""The core of a large vocabulary: the rows that classifiers train on and searches range over."""

from collections.abc import Iterator
from itertools import chain, islice
from weakref import WeakKeyDictionary

import numpy as np

from unslant.core.linalg import Indices
from unslant.core.vocabulary import Vocabulary
from unslant.lexicon.builtin import common_words
from unslant.lexicon.language import language_of_first_rows

CORE_ROWS = 30_000
COMMONEST_ROWS = 5000
"""The words whose cosines with each other are checked for damage."""
_COMMONEST_WORDS = 100
_HEAD_SHARE = 0.1
_HEAD_ROWS = 2000

_found: WeakKeyDictionary[Vocabulary, dict[tuple[int, int], Indices]] = WeakKeyDictionary()
"""A cache, since many methods and measures need these rows and finding them is slow."""


def core_rows(vocabulary: Vocabulary, seed: int, limit: int = CORE_ROWS) -> Indices:
    """Up to `limit` rows in file order, with no zero row, duplicate token or repeated row.

    A file in order of frequency gives its first rows. Any other gives common English words, then
    a seeded sample of its plain words, then of the rest. Of `/c/<language>/` keys, only those of
    the vocabulary's language count, if it has any.
    """
    cores = _found.setdefault(vocabulary, {})
    if (seed, limit) not in cores:
        cores[seed, limit] = _choose(vocabulary, seed, limit)
    return cores[seed, limit].copy()


def _choose(vocabulary: Vocabulary, seed: int, limit: int) -> Indices:
    total = len(vocabulary.tokens)
    if total <= limit or is_frequency_ordered(vocabulary) or language_of_first_rows(vocabulary):
        candidates: Iterator[int] = iter(range(total))
    else:
        candidates = _commonest_first(vocabulary, seed)
    own = f"/c/{vocabulary.language}/"
    keyed = total and vocabulary.tokens[total // 2].startswith("/c/")
    if keyed and any(token.startswith(own) for token in vocabulary.tokens):
        candidates = (row for row in candidates if vocabulary.tokens[row].startswith(own))
    distinct = (row for row in candidates if row not in vocabulary.repeats)
    usable = (row for row in distinct if vocabulary.find(vocabulary.tokens[row], "exact") == row)
    return np.sort(np.fromiter(islice(usable, limit), dtype=np.intp))


def is_frequency_ordered(vocabulary: Vocabulary) -> bool:
    """Whether most of the commonest English words stand near the top of the file."""
    head = min(_HEAD_ROWS, _HEAD_SHARE * len(vocabulary.tokens))
    rows = [vocabulary.find(word) for word in common_words()[:_COMMONEST_WORDS]]
    return sum(row is not None and row < head for row in rows) > _COMMONEST_WORDS / 2


def _commonest_first(vocabulary: Vocabulary, seed: int) -> Iterator[int]:
    shuffled = np.random.default_rng(seed).permutation(len(vocabulary.tokens))
    common = (row for word in common_words() if (row := vocabulary.find(word)) is not None)
    words = ((int(row), vocabulary.word(row)) for row in shuffled)
    plain = (row for row, word in words if word.isalpha() and word.islower())
    seen: set[int] = set()
    for row in chain(common, plain, map(int, shuffled)):
        if row not in seen:
            seen.add(row)
            yield row
