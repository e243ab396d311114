"""fastText's character n-grams, and the rows that they stand for."""

import numpy as np

from unslant.core.linalg import Indices

_END_OF_SENTENCE = b"</s>"
_FNV_BASIS, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


def ngrams(words: list[bytes], sizes: range) -> tuple[Indices, Indices]:
    """For every character n-gram of each `<word>`, the word's position and the n-gram's hash.

    All n-grams grow together, a character at a time. fastText's FNV-1a takes bytes as signed.
    """
    marked = [b"" if word == _END_OF_SENTENCE else b"<" + word + b">" for word in words]
    data = np.frombuffer(b"".join(marked), np.int8)
    starts = np.flatnonzero((data.view(np.uint8) & 0xC0) != 0x80)
    widths = np.diff(starts, append=len(data))
    word_of = np.repeat(np.arange(len(words)), [len(word) for word in marked])[starts]
    is_last = np.diff(word_of, append=-1) != 0
    is_first = np.diff(word_of, prepend=-1) != 0
    at, hashes = np.arange(len(starts)), np.full(len(starts), _FNV_BASIS)
    owners, hashed = [np.empty(0, np.intp)], [np.empty(0, np.uint32)]
    for size in range(1, sizes.stop):
        for byte in range(widths[at].max(initial=0)):
            more = widths[at] > byte
            signed = data[starts[at[more]] + byte].astype(np.uint32)
            hashes[more] = (hashes[more] ^ signed) * _FNV_PRIME
        if size in sizes:
            counted = ~(is_first[at] | is_last[at]) if size == 1 else np.ones(len(at), bool)
            owners.append(word_of[at[counted]])
            hashed.append(hashes[counted])
        going_on = ~is_last[at]
        at, hashes = at[going_on] + 1, hashes[going_on]
    return np.concatenate(owners), np.concatenate(hashed).astype(np.intp)
