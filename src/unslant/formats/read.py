"""Opening an embedding file: one checked pass, with large files kept on disk."""

import hashlib
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from unslant import progress
from unslant.embedding import Embedding
from unslant.errors import UnslantError
from unslant.formats import binary, text
from unslant.formats.layout import Layout, opened, recognise
from unslant.linalg import Floats, Indices
from unslant.results.audit import Source

IN_MEMORY_BYTES = 256 * 2**20
"""Vectors beyond this size wait in a temporary file."""


class StoredEmbedding(Embedding):
    """An embedding that remembers its file, so that a copy can keep the file's bytes."""

    def __init__(self, path: Path, layout: Layout, tokens: list[str], vectors: IO[bytes]) -> None:
        super().__init__(tokens, layout.dimensions, path.name)
        self.path = path
        self.layout = layout
        self._vectors = vectors
        weakref.finalize(self, vectors.close)

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        rows = np.empty((len(indices), self.dimensions), dtype=np.float32)
        for position, index in enumerate(indices):
            rows[position] = self._read(range(len(self))[index], 1)
        return rows

    def span(self, start: int, stop: int) -> Floats:
        return self._read(start, stop - start).reshape(-1, self.dimensions)

    def _read(self, start: int, count: int) -> Floats:
        width = 4 * self.dimensions
        self._vectors.seek(start * width)
        return np.frombuffer(self._vectors.read(count * width), dtype=np.float32)


def read_embedding(path: Path) -> StoredEmbedding:
    if not path.exists():
        raise UnslantError(
            f"There is no file {path}. Check the path, or use `minilm` for the built-in vectors."
        )
    if not path.is_file():
        raise UnslantError(f"{path} is a folder or a stream. Name the embedding file itself.")
    try:
        return _read(path, recognise(path))
    except OSError as error:
        raise UnslantError(
            f"Cannot read {path}: {error.strerror or error}. "
            "Check its permissions, and the free space for temporary files."
        ) from error


def _read(path: Path, layout: Layout) -> StoredEmbedding:
    codec = binary if layout.binary else text
    tokens: list[str] = []
    size = path.stat().st_size
    with (
        ExitStack() as on_failure,
        progress.step(f"Reading {path.name}") as report,
        opened(path) as (content, file),
    ):
        vectors = on_failure.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))
        for chunk in codec.chunks(path, content, layout):
            if not chunk.records:
                continue
            stored_tokens, rows = codec.parse(path, chunk, layout)
            finite = np.isfinite(rows)
            if not finite.all():
                index, column = np.argwhere(~finite)[0]
                raise UnslantError(
                    f"{codec.place(path, chunk, index)}: number {column + 1} is "
                    f"{rows[index, column]}. Repair or remove the row."
                )
            tokens += [token.decode("utf-8", "surrogateescape") for token in stored_tokens]
            vectors.write(rows.astype(np.float32, copy=False).tobytes())
            report(file.tell() / size)
        _check_count(path, layout, tokens)
        on_failure.pop_all()
    return StoredEmbedding(path, layout, tokens, vectors)


def _check_count(path: Path, layout: Layout, tokens: list[str]) -> None:
    promised = layout.promised_rows
    # GloVe's -write-header does not count the <unk> row that it appends.
    if promised in (None, len(tokens)) or (promised, tokens[-1:]) == (len(tokens) - 1, ["<unk>"]):
        return
    raise UnslantError(
        f"{path}, line 1: the header gives {promised:,} rows but the file holds {len(tokens):,}. "
        "Get the file again if it was cut short, or correct the header."
    )


def describe(embedding: Embedding) -> Source:
    """What an audit records of the embedding that it measured."""
    if isinstance(embedding, StoredEmbedding):
        with embedding.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
    else:
        digest = hashlib.sha256()
        for tokens, rows in embedding.blocks():
            digest.update("\n".join(tokens).encode("utf-8", "surrogateescape") + rows.tobytes())
    return Source(
        name=embedding.name,
        format=embedding.layout.name if isinstance(embedding, StoredEmbedding) else "in memory",
        rows=len(embedding),
        dimensions=embedding.dimensions,
        sha256=digest.hexdigest(),
    )
