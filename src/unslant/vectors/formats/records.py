"""What word2vec binary and the text formats share: a header, then one record for each token."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, Protocol, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices, differing, lengths
from unslant.core.progress import tell
from unslant.vectors.formats.format import RowStore, StoredEmbedding, encoded
from unslant.vectors.formats.layout import Layout, recognise
from unslant.vectors.formats.misreading import odd_length
from unslant.vectors.formats.origin import MAX_ROWS, Origin, packing

_THREADS = 2
_READ_BACK_TOLERANCE = 1e-3
Item = TypeVar("Item")
Result = TypeVar("Result")


class Chunk(Protocol):
    """Whole records, as they stand in the file."""

    offsets: Indices | None
    """Where in the file each vector stands as float32, if it does."""

    def __len__(self) -> int: ...

    def parse(self) -> tuple[list[str], Floats]: ...

    def place(self, index: int) -> str: ...

    def stored_rows(self) -> Floats | None:
        """The vectors, if they need no parsing."""

    def edited(self, tokens: Sequence[str], moved: Indices, rows: Floats) -> bytes | bytearray:
        """The records of the first `len(tokens)` rows, in which those at `moved` hold `rows`."""

    def holds(self, tokens: list[bytes]) -> bool:
        """Whether these are the records' tokens. No number is parsed."""


Chunks = Callable[[Origin, IO[bytes], Layout], Iterator[Chunk]]
"""Splits what follows the header into chunks."""


def read(chunks: Chunks, origin: Origin, layout: Layout, store: RowStore) -> list[str]:
    """Fill `store` in one checked pass, and return the tokens."""
    tokens: list[str] = []
    with progress.step(f"Reading {origin.name}") as report, origin.opened(report) as content:
        content.read(len(layout.header))
        filled = filter(len, chunks(origin, content, layout))
        for chunk, (more, rows) in _ahead(lambda chunk: (chunk, chunk.parse()), filled):
            store.add(rows, chunk.place, chunk.offsets)
            tokens += more
            if len(tokens) > MAX_ROWS:
                raise UnslantError(f"{origin} is over the limit of {MAX_ROWS:,} rows. Split it.")
    if (odd := odd_length(str(origin), tokens, store.lengths)) and odd[1]:
        raise UnslantError(odd[0])
    for warning in layout.warnings:
        tell(warning)
    promised = layout.promised_rows
    # GloVe's -write-header does not count the <unk> row that it appends.
    if promised in (None, len(tokens)) or (promised, tokens[-1:]) == (len(tokens) - 1, ["<unk>"]):
        return tokens
    raise UnslantError(
        f"{origin}, line 1: the header gives {promised:,} rows but the file holds {len(tokens):,}. "
        "Get the file again if it was cut short, or correct the header."
    )


def copy(
    chunks: Chunks,
    original: StoredEmbedding,
    changed: Embedding,
    path: Path,
    after_cut: bytes = b"",
) -> int:
    """The original's bytes, but for the rows that differ. `changed` may be its first rows only."""
    origin, layout = original.origin, recognise(original.origin)
    cut, count = len(changed) < len(original), 0

    def as_stored(data: bytes | bytearray) -> bytes | bytearray:
        return data.decode().encode(origin.utf16) if origin.utf16 else data

    def numbered(content: IO[bytes]) -> Iterator[tuple[Chunk, int, int]]:
        start = 0
        for chunk in chunks(origin, content, layout):
            stop = min(start + len(chunk), len(changed))
            yield chunk, start, stop
            start = stop
            if cut and stop == len(changed):
                return

    def edit(chunk: Chunk, start: int, stop: int) -> tuple[bytes | bytearray, int]:
        old = chunk.stored_rows()
        old = original.span(start, stop) if old is None else old[: stop - start]
        rows = changed.span_given(original, start, old) if start < stop else old
        moved = differing(old, rows)
        return chunk.edited(original.tokens[start:stop], moved, rows[moved]), len(moved)

    with (
        progress.step(f"Writing {path.name}") as report,
        origin.opened(report) as content,
        packing(path) as output,
        # The threads of `_ahead` already fill the cores, so a transform gets one each.
        nullcontext() if changed is original else threadpool_limits(1),
    ):
        header = content.read(len(layout.header))
        if cut and layout.promised_rows is not None:
            header = re.sub(rb"\d+", b"%d" % len(changed), header, count=1)
        output.write(as_stored(header))
        for data, moved in _ahead(lambda part: edit(*part), numbered(content)):
            output.write(as_stored(data))
            count += moved
        if cut:
            output.write(after_cut)
    return count


def write(
    embedding: Embedding,
    path: Path,
    encode: Callable[[list[bytes], Floats], bytes],
    *,
    header: bytes | None = None,
) -> None:
    """The header is by default word2vec's: the counts of rows and dimensions."""
    with progress.step(f"Writing {path.name}") as report, packing(path) as output:

        def blocks() -> Iterator[tuple[list[bytes], Floats]]:
            done = 0
            for tokens, rows in embedding.blocks():
                yield encoded(tokens), rows
                done += len(tokens)
                report(done / len(embedding))

        first = b"%d %d\n" % (len(embedding), embedding.dimensions) if header is None else header
        for data in chain([first], _ahead(lambda block: encode(*block), blocks())):
            output.write(data)


def check(chunks: Chunks, embedding: Embedding, origin: Origin, is_copy: bool) -> None:
    """Read back every token and the first chunk of vectors, which takes far less than a parse.

    In a copy only the first chunk is checked, since later tokens are the original's own bytes.
    """
    layout, start = recognise(origin), 0
    if layout.dimensions != embedding.dimensions:
        raise UnslantError(f"its tokens make it read as {layout.dimensions} dimensions")
    if not layout.is_plain:
        raise UnslantError("its tokens make it read as a table")
    with progress.step(f"Checking {origin.name}") as report, origin.opened(report) as content:
        content.read(len(layout.header))
        for chunk in filter(len, chunks(origin, content, layout)):
            stop = start + len(chunk)
            if stop > len(embedding) or not chunk.holds(encoded(embedding.tokens[start:stop])):
                raise UnslantError(f"the tokens differ after row {start:,}")
            if start == 0:
                (tokens, rows), wanted = chunk.parse(), embedding.span(0, stop)
                close = np.abs(rows - wanted) <= _READ_BACK_TOLERANCE * lengths(wanted)
                if tokens != list(embedding.tokens[:stop]) or not close.all():
                    raise UnslantError("the first rows differ")
                if is_copy:
                    return
            start = stop
    if start != len(embedding):
        raise UnslantError(f"it holds {start:,} of the {len(embedding):,} rows")


def _ahead(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on other threads, only a few items ahead, so that memory stays small."""
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > _THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
