"""What a vocabulary's commonest words show: its core, and its language.

The core is the rows that classifiers train on and searches range over.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from weakref import WeakKeyDictionary

import numpy as np

from unslant.core.linalg import Indices
from unslant.core.vocabulary import Vocabulary
from unslant.lexicon.builtin import common_words, data_lines

CORE_ROWS = 30_000
COMMONEST_ROWS = 5000
"""The words whose cosines with each other are checked for damage."""
_HEAD_SHARE = 0.1
_HEAD_ROWS = 2000
UNKNOWN = "unknown"
"""A language that is plainly not English, and has no line in function-words.txt."""
_COMMONEST = 100
_FUNCTION_WORD_LETTERS = 5
_CLEAR_SHARE = 0.6
_EVERYDAY_SHARE = 0.25
_ENGLISH_WORDS_TRIED = 2000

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
    if total <= limit or is_frequency_ordered(vocabulary) or _language_of_first_rows(vocabulary):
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
    rows = [vocabulary.find(word) for word in common_words()[:_COMMONEST]]
    return sum(row is not None and row < head for row in rows) > _COMMONEST / 2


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


def looks_english(vocabulary: Vocabulary) -> bool:
    """A large file in any language holds common English words, so other signs are checked too."""
    return _english_share(vocabulary, _COMMONEST) >= 0.5 and other_language(vocabulary) is None


def has_common_words(vocabulary: Vocabulary) -> bool:
    """Whether it holds a language's everyday words, and is not just a list of chosen ones."""
    english = _english_share(vocabulary, _ENGLISH_WORDS_TRIED) >= _EVERYDAY_SHARE
    return english or other_language(vocabulary) is not None


def other_language(vocabulary: Vocabulary) -> str | None:
    """The file's language, if there is clear evidence that it is not English.

    A short list of English words gives no such evidence, however few common ones it has.
    """
    if language := _language_of_first_rows(vocabulary):
        return language
    if _english_share(vocabulary, _ENGLISH_WORDS_TRIED) >= _CLEAR_SHARE:
        return None
    shares = {
        language: sum(bool(vocabulary.spellings(word)) for word in words) / len(words)
        for language, words in _function_words().items()
    }
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= _CLEAR_SHARE else None


def _language_of_first_rows(vocabulary: Vocabulary) -> str | None:
    """The language, other than English, whose commonest words the file starts with."""
    tokens = islice(vocabulary.tokens, 3 * _COMMONEST)
    first = list(islice((token.lower() for token in tokens if token.isalpha()), _COMMONEST))
    if len(first) < _COMMONEST or len({word[0] for word in first}) < 10:
        return None
    common = set(common_words()[:_ENGLISH_WORDS_TRIED])
    counts = {code: len(words.intersection(first)) for code, words in _function_words().items()}
    best = max(counts, key=counts.__getitem__)
    if counts[best] >= _CLEAR_SHARE * len(_function_words()[best]):
        english = set(common_words()[:_COMMONEST]).intersection(first)
        return best if len(english) < counts[best] else None
    # If the first words are short and not alphabetical, the file starts with its function words.
    by_frequency = sum(map(len, first)) / len(first) < _FUNCTION_WORD_LETTERS
    english_words = sum(word.isascii() and (len(word) == 1 or word in common) for word in first)
    return UNKNOWN if by_frequency and english_words < _COMMONEST * 0.4 else None


def with_unknown_tag(vocabulary: Vocabulary) -> str | None:
    """A token such as `cat-n`, if most tokens end in one of a few such tags."""
    sample = vocabulary.tokens[:: len(vocabulary.tokens) // _COMMONEST + 1]
    tagged = [tag for token in sample if (tag := re.search(r"[-_/|.#:]\w{1,8}$", token))]
    usual = sum(count for _, count in Counter(tag[0] for tag in tagged).most_common(6))
    return tagged[0].string if 2 * usual > len(sample) and not vocabulary.is_tagged else None


def _english_share(vocabulary: Vocabulary, count: int) -> float:
    # Tagged models are often trained with no function words.
    skipped = 2 * _COMMONEST if vocabulary.is_tagged else 0
    words = common_words()[skipped : skipped + count]
    return sum(vocabulary.find(word) is not None for word in words) / count


def _function_words() -> dict[str, frozenset[str]]:
    lines = map(str.split, data_lines("function-words.txt"))
    return {language: frozenset(words) for language, *words in lines}
