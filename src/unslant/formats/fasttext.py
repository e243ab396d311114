"""fastText's `.bin` models. Read only: a word is the mean of its own row and its n-grams' rows."""

import struct
import tempfile
from typing import IO, Any

import numpy as np

from unslant import progress
from unslant.embedding import BLOCK_ROWS
from unslant.errors import UnslantError
from unslant.formats.format import Format, StoredEmbedding, decoded
from unslant.formats.limits import MAX_TOKEN_BYTES, check_shape
from unslant.formats.origin import Origin
from unslant.formats.row_store import FLOAT, RowStore
from unslant.linalg import Indices

_MAGIC = struct.pack("<i", 793712314)
_END_OF_SENTENCE = b"</s>"
_SUPERVISED = 3
_LONGEST_NGRAM = 64
_BUFFER_BYTES = 4 * 2**20
_FNV_BASIS, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


def _read(origin: Origin) -> StoredEmbedding:
    from scipy.sparse import csr_array  # Slow to import, and no other format needs it.

    with tempfile.TemporaryFile() as spool:
        with progress.step(f"Reading {origin.name}") as report, origin.opened(report) as content:
            words, dimensions, buckets, sizes = _front(origin, content)
            shape = (len(words) + buckets, dimensions)
            left = shape[0] * dimensions * FLOAT.itemsize
            while left:
                left -= spool.write(_exactly(origin, content, min(left, _BUFFER_BYTES)))
            while content.read(_BUFFER_BYTES):  # An archive's checksum stands at its end.
                pass
        spool.flush()
        table = np.memmap(spool, FLOAT, "r", shape=shape)
        store = RowStore(dimensions)
        with progress.step("Adding up each word's n-grams") as report:
            for start in range(0, len(words), BLOCK_ROWS):
                block = words[start : start + BLOCK_ROWS]
                owners, hashes = _ngrams(block, sizes)
                own = np.arange(len(block))
                rows = np.concatenate([own, owners])
                columns = np.concatenate([start + own, len(words) + hashes % max(buckets, 1)])
                weights = (1 / np.bincount(rows))[rows].astype(FLOAT)
                means = csr_array((weights, (rows, columns)), shape=(len(block), shape[0])) @ table
                store.add(means, lambda index: f"{origin}, word {len(store) + index + 1:,}")
                report(len(store) / len(words))
    return StoredEmbedding(origin, FASTTEXT, decoded(words), store)


def _front(origin: Origin, content: IO[bytes]) -> tuple[list[bytes], int, int, range]:
    """All that precedes the rows: the words, dimensions, count of buckets and n-gram sizes."""

    def unpack(layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, _exactly(origin, content, struct.calcsize(layout)))

    version, dimensions, kind, buckets, shortest, longest = unpack("<4xii24x4i12x")
    entries, count, pruned = unpack("<ii12xq")
    check_shape(str(origin), entries, dimensions)
    if not (0 < count <= entries and buckets >= 0 and longest <= _LONGEST_NGRAM):
        raise UnslantError(f"{origin} has a damaged fastText header. Get the file again.")
    words = []
    for entry in range(entries):
        word = bytearray()
        while (byte := _exactly(origin, content, 1)) != b"\0":
            word += byte
            if len(word) > MAX_TOKEN_BYTES:
                raise UnslantError(
                    f"{origin}, word {entry + 1:,} is over the limit of {MAX_TOKEN_BYTES:,} "
                    "bytes. The file is damaged; get it again."
                )
        words.append(bytes(word))
        _exactly(origin, content, 9)  # Its count, and whether it is a word or a label.
    if pruned >= 0 or unpack("<?")[0]:
        raise UnslantError(f"{origin} is a quantised fastText model. Use the .bin or the .vec.")
    if (shape := unpack("<qq")) != (count + buckets, dimensions):
        raise UnslantError(
            f"{origin}: the header gives {count + buckets:,} rows of {dimensions:,} but the "
            f"matrix has {shape[0]:,} of {shape[1]:,}. Get the file again."
        )
    # Supervised models of version 11 did not use n-grams, whatever their header says.
    if not buckets or (version == 11 and kind == _SUPERVISED):
        longest = 0
    return words[:count], dimensions, buckets, range(max(shortest, 1), longest + 1)


def _exactly(origin: Origin, content: IO[bytes], size: int) -> bytes:
    data = content.read(size)
    if len(data) < size:
        raise UnslantError(f"{origin} ends before all that its header gives. Get it again.")
    return data


def _ngrams(words: list[bytes], sizes: range) -> tuple[Indices, Indices]:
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


FASTTEXT = Format(
    "fasttext-bin",
    "fastText .bin",
    ".bin",
    _read,
    claims=lambda origin: origin.start.startswith(_MAGIC),
)
