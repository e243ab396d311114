"""Noticing that English lists are about to meet a file in another language."""

import re
from collections import Counter
from itertools import islice

from unslant.lexicon.builtin import data_lines
from unslant.vocabulary import Vocabulary

_COMMONEST = 100
_FUNCTION_WORD_LETTERS = 5


def looks_english(vocabulary: Vocabulary) -> bool:
    """Large files in any language hold some English, so the first rows get a say too."""
    common = data_lines("common-words.txt")
    # Tagged models are often trained with no function words.
    commonest = common[2 * _COMMONEST * vocabulary.is_tagged :][:_COMMONEST]
    if sum(vocabulary.find(word) is not None for word in commonest) < _COMMONEST / 2:
        return False
    words = (
        token.lower() for token in islice(vocabulary.tokens, 3 * _COMMONEST) if token.isalpha()
    )
    first = list(islice(words, _COMMONEST))
    if len(first) < _COMMONEST or len({word[0] for word in first}) < 10:
        return True
    # Short words from all over the alphabet are the function words of a file in frequency order.
    by_frequency = sum(map(len, first)) / len(first) < _FUNCTION_WORD_LETTERS
    english = sum(len(word) == 1 or word in common[:2000] for word in first)
    return not by_frequency or english >= _COMMONEST * 0.4


def with_unknown_tag(vocabulary: Vocabulary) -> str | None:
    """A token such as `cat-n`, if most tokens end in one of a few such tags."""
    sample = vocabulary.tokens[:: len(vocabulary.tokens) // _COMMONEST + 1]
    tagged = [tag for token in sample if (tag := re.search(r"[-_/|.#:]\w{1,8}$", token))]
    usual = sum(count for _, count in Counter(tag[0] for tag in tagged).most_common(6))
    return tagged[0].string if 2 * usual > len(sample) and not vocabulary.is_tagged else None
