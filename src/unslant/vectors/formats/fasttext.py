"""fastText's `.bin` models. A word is the mean of its own row and its n-grams' rows.

An unseen word is the mean of its n-grams' rows alone, so only a linear map can carry over to it.
A copy passes the n-grams through the map that best imitates the change to the known words. Each
word's own row then makes up the difference, so that known words get exactly their new vectors.
"""

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from unslant.core import progress
from unslant.core.embedding import BLOCK_ROWS, Embedding
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices, differing, lengths
from unslant.core.progress import tell
from unslant.vectors.formats.format import (
    FLOAT,
    Format,
    RowStore,
    StoredEmbedding,
    decoded,
    encoded,
    transform_behind,
)
from unslant.vectors.formats.origin import (
    MAX_DIMENSIONS,
    MAX_TOKEN_BYTES,
    Origin,
    check_shape,
    editable_copy,
    unpacked,
)

_MAGIC = struct.pack("<i", 793712314)
_SUPERVISED = 3
_LONGEST_NGRAM = 64
_WORDS_AT_A_TIME = 1024
_OLD_HEADER = struct.Struct("<i20x5i12x3i")
_END_OF_SENTENCE = b"</s>"
_FNV_BASIS, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)
_WORDS_TO_IMITATE = 20_000
_ROUNDS = 8
_EXACT = 1e-4
"""On unit rows, an error below this is rounding."""
_RIDGE = 1e-9


@dataclass(frozen=True)
class _Model:
    """All that precedes the table: a row for each word, and then one for each bucket of n-grams."""

    words: list[bytes]
    dimensions: int
    buckets: int
    sizes: range
    is_classifier: bool
    offset: int

    def table(self, file: IO[bytes], mode: Any = "r") -> np.ndarray:
        """As bytes, which need no alignment. It is mapped anew each time, to keep memory small."""
        shape = (len(self.words) + self.buckets, self.dimensions * FLOAT.itemsize)
        return np.memmap(file, np.uint8, mode, self.offset, shape)

    def sums(self, file: IO[bytes], words: list[bytes]) -> tuple[Floats, Floats]:
        """The sum of each word's n-grams' rows, and their count as a column."""
        from scipy.sparse import csr_array  # Slow to import, and no other format needs it.

        owners, hashes = _ngrams(words, self.sizes)
        used, columns = np.unique(hashes % max(self.buckets, 1), return_inverse=True)
        ones = np.ones(len(owners), FLOAT)
        counts = csr_array((ones, (owners, columns)), shape=(len(words), len(used)))
        sums = counts @ self.table(file)[len(self.words) + used].view(FLOAT)
        return sums, np.bincount(owners, minlength=len(words))[:, None].astype(FLOAT)

    def blocks(self, title: str) -> Iterator[slice]:
        with progress.step(title) as report:
            for start in range(0, len(self.words), _WORDS_AT_A_TIME):
                yield slice(start, min(start + _WORDS_AT_A_TIME, len(self.words)))
                report(start / len(self.words))


def _is_old(start: bytes) -> bool:
    """Models from before May 2017 have no magic number, and open with their settings."""
    if len(start) < _OLD_HEADER.size:
        return False
    dimensions, loss, kind, buckets, *sizes, entries, words, labels = _OLD_HEADER.unpack_from(start)
    return bool(
        0 < dimensions <= MAX_DIMENSIONS
        and {loss, kind} <= {1, 2, 3}
        and buckets >= 0
        and all(0 <= size <= _LONGEST_NGRAM for size in sizes)
        and entries == words + labels
    )


@contextmanager
def _opened(origin: Origin) -> Iterator[tuple[_Model, IO[bytes]]]:
    with unpacked(origin) as file:
        file.seek(0)
        model = _read_header(origin, file)
        size = (len(model.words) + model.buckets) * model.dimensions * FLOAT.itemsize
        if file.seek(0, 2) < model.offset + size:
            raise _cut(origin)
        yield model, file


def _read(origin: Origin) -> StoredEmbedding:
    with _opened(origin) as (model, file), np.errstate(over="ignore", invalid="ignore"):
        store = RowStore(origin, model.dimensions)
        for block in model.blocks("Adding up each word's n-grams"):
            sums, counts = model.sums(file, model.words[block])
            means = (sums + model.table(file)[block].view(FLOAT)) / (counts + 1)
            store.add(means, lambda index: f"{origin}, word {len(store) + index + 1:,}")
    return StoredEmbedding(origin, FASTTEXT, decoded(model.words), store)


def _unseen(origin: Origin, words: Sequence[str]) -> Floats | None:
    with _opened(origin) as (model, file):
        if not model.sizes:
            return None
        sums, counts = model.sums(file, encoded(words))
    return sums / np.maximum(counts, 1)


def _copy(original: StoredEmbedding, changed: Embedding, path: Path) -> int:
    count = 0
    with editable_copy(original.origin, path) as file:
        file.seek(0)
        model = _read_header(original.origin, file)
        if model.is_classifier:
            tell(
                f"{original.name} is a classifier, whose predictions change with its vectors. "
                f"Test {path.name} again before you use it."
            )
        change = _imitation(original, changed) if model.buckets else None
        if change:
            with progress.step(f"Writing the n-grams of {path.name}") as report:
                for start in range(0, model.buckets, BLOCK_ROWS):
                    rows = model.table(file, "r+")[len(model.words) + start :][:BLOCK_ROWS]
                    rows[:] = change(np.array(rows).view(FLOAT)).view(np.uint8)
                    report(start / model.buckets)
        for block in model.blocks(f"Writing the words of {path.name}"):
            wanted = changed.span(block.start, block.stop)
            moved = differing(original.span(block.start, block.stop), wanted)
            sums, counts = model.sums(file, model.words[block])
            own = np.asarray(wanted * (counts + np.float64(1)) - sums, FLOAT).view(np.uint8)
            rows = np.arange(len(own)) if change else moved
            model.table(file, "r+")[block.start + rows] = own[rows]
            count += len(moved)
    return count


def _read_header(origin: Origin, file: IO[bytes]) -> _Model:
    def exactly(size: int) -> bytes:
        if len(data := file.read(size)) < size:
            raise _cut(origin)
        return data

    def unpack(layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, exactly(struct.calcsize(layout)))

    is_new = origin.start.startswith(_MAGIC)
    version = unpack("<4xi")[0] if is_new else 0
    dimensions, kind, buckets, shortest, longest, entries, count = unpack("<i24x4i12xii12x")
    is_pruned = is_new and unpack("<q")[0] >= 0
    check_shape(str(origin), entries, dimensions)
    if not (0 < count <= entries and buckets >= 0 and longest <= _LONGEST_NGRAM):
        raise UnslantError(f"{origin} has a damaged fastText header. Get the file again.")
    words = []
    for entry in range(entries):
        word = bytearray()
        while (byte := exactly(1)) != b"\0":
            word += byte
            if len(word) > MAX_TOKEN_BYTES:
                raise UnslantError(
                    f"{origin}, word {entry + 1:,} is over the limit of {MAX_TOKEN_BYTES:,} "
                    "bytes. The file is damaged; get it again."
                )
        words.append(bytes(word))
        exactly(9)  # Its count, and whether it is a word or a label.
    if is_pruned or (is_new and unpack("<?")[0]):
        raise UnslantError(f"{origin} is a quantised fastText model. Use the .bin or the .vec.")
    if (shape := unpack("<qq")) != (count + buckets, dimensions):
        raise UnslantError(
            f"{origin}: the header gives {count + buckets:,} rows of {dimensions:,} but the "
            f"matrix has {shape[0]:,} of {shape[1]:,}. Get the file again."
        )
    # Supervised models before version 12 did not use n-grams, whatever their header says.
    if not buckets or (version < 12 and kind == _SUPERVISED):
        longest = 0
    sizes = range(max(shortest, 1), longest + 1)
    return _Model(words[:count], dimensions, buckets, sizes, kind == _SUPERVISED, file.tell())


def _cut(origin: Origin) -> UnslantError:
    return UnslantError(f"{origin} ends before all that its header gives. Get it again.")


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


def _imitation(original: Embedding, changed: Embedding) -> Callable[[Floats], Floats] | None:
    """The affine map closest to the transform of an unknown word, or None if most do not move.

    An affine transform is recovered exactly. If it spares some words, such as `queen`, the map
    follows the majority: errors are not squared, so that the spared words do not dominate.
    """
    rows = np.unique(np.linspace(0, len(original) - 1, _WORDS_TO_IMITATE).astype(np.intp))
    old = original.rows(rows)
    transform = transform_behind(changed)
    new = transform.apply([""] * len(old), old) if transform else changed.rows(rows)
    length = lengths(old)
    if np.allclose(lengths(new)[length > 0], 1, atol=_EXACT):
        new = new * length  # No mean of rows can be scaled to length one.
    scale = 1 / np.where(length > 0, length, np.inf)
    moves = (new - old) * scale
    if np.median(lengths(moves)) < _EXACT / 100:
        return None
    with_offset = np.hstack([old * scale, scale])
    weights = _least_squares(with_offset, moves, np.ones_like(scale))
    is_determined = len(old) > 2 * original.dimensions
    if not is_determined or lengths(with_offset @ weights - moves).max() > _EXACT:
        # Drop an inexact offset. It suits known words' lengths, and unseen words have others.
        units, emphasis = with_offset[:, :-1], np.ones_like(scale)
        for _ in range(_ROUNDS):
            weights = _least_squares(units, moves, emphasis)
            emphasis = 1 / np.maximum(lengths(units @ weights - moves), _EXACT)
        weights = np.vstack([weights, np.zeros(original.dimensions)])
    matrix, offset = weights[:-1].astype(np.float32), weights[-1].astype(np.float32)
    return lambda some: some + some @ matrix + offset


def _least_squares(inputs: Floats, outputs: Floats, emphasis: Floats) -> Floats:
    """The ridge leaves alone the directions in which no word lies."""
    weighted = (inputs * emphasis).T
    gram = weighted @ inputs
    gram += _RIDGE * np.trace(gram) / len(gram) * np.eye(len(gram))
    return np.linalg.solve(gram, weighted @ outputs)


FASTTEXT = Format(
    "fasttext-bin",
    "fastText .bin",
    ".bin",
    _read,
    claims=lambda origin: origin.start.startswith(_MAGIC) or _is_old(origin.start),
    copy=_copy,
    unseen=_unseen,
)
