"""Which language a file is in, judged by the short words that every text is full of."""

import re
from collections import Counter
from itertools import islice

from unslant.core.vocabulary import Vocabulary
from unslant.lexicon.builtin import common_words, data_lines

UNKNOWN = "unknown"
"""A language that is plainly not English, and has no line in function-words.txt."""
_COMMONEST = 100
_FUNCTION_WORD_LETTERS = 5
_CLEAR_SHARE = 0.6
_EVERYDAY_SHARE = 0.25
_ENGLISH_WORDS_TRIED = 2000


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
    if language := language_of_first_rows(vocabulary):
        return language
    if _english_share(vocabulary, _ENGLISH_WORDS_TRIED) >= _CLEAR_SHARE:
        return None
    shares = {
        language: sum(bool(vocabulary.spellings(word)) for word in words) / len(words)
        for language, words in _function_words().items()
    }
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= _CLEAR_SHARE else None


def language_of_first_rows(vocabulary: Vocabulary) -> str | None:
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
    words = common_words()[2 * _COMMONEST * vocabulary.is_tagged :][:count]
    return sum(vocabulary.find(word) is not None for word in words) / count


def _function_words() -> dict[str, frozenset[str]]:
    lines = map(str.split, data_lines("function-words.txt"))
    return {language: frozenset(words) for language, *words in lines}
