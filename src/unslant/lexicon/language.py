"""Noticing that English lists are about to meet a file in another language."""

from itertools import islice

from unslant.lexicon.builtin import data_lines
from unslant.vocabulary import Vocabulary

_COMMONEST = 100
_FUNCTION_WORD_LETTERS = 5


def looks_english(vocabulary: Vocabulary) -> bool:
    """Large files in any language hold some English, so the first rows get a say too."""
    common = data_lines("common-words.txt")
    if sum(vocabulary.find(word) is not None for word in common[:_COMMONEST]) < _COMMONEST / 2:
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
