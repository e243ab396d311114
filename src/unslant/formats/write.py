"""Writing a drop-in copy of an embedding: the same bytes, but for the rows that changed."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

import numpy as np

from unslant import progress
from unslant.embedding import Embedding
from unslant.errors import UnslantError
from unslant.files import replacing
from unslant.formats import binary, text
from unslant.formats.layout import is_gzipped, opened
from unslant.formats.read import StoredEmbedding
from unslant.linalg import Floats, Indices

# Vectors are close to noise, so higher levels take far longer to save little.
_GZIP_LEVEL = 1


def usual_suffix(embedding: Embedding) -> str:
    """The ending for a copy of an embedding, such as `.bin` or `.vec.gz`."""
    if not isinstance(embedding, StoredEmbedding):
        return ".bin"
    suffix = Path(embedding.path.name.lower().removesuffix(".gz")).suffix
    if embedding.layout.binary:
        suffix = ".bin"
    elif suffix != ".vec":
        suffix = ".txt"
    return suffix + (".gz" if is_gzipped(embedding.path) else "")


def write_like(original: Embedding, changed: Embedding, path: Path) -> int:
    """Write `changed` in the format of `original`, and count the rows that differ.

    An embedding with no file becomes word2vec binary. A name that ends in `.gz` is gzipped.
    """
    if isinstance(original, StoredEmbedding):
        pieces = _edited_file(original, changed)
    else:
        pieces = _new_file(original, changed)
    rows_done = rows_changed = 0
    with (
        progress.step(f"Writing {path.name}") as report,
        replacing(path) as temporary,
        temporary.open("wb") as file,
        _compressed(file) if path.suffix.lower() == ".gz" else file as output,
    ):
        for data, rows, differing in pieces:
            output.write(data)
            rows_done += rows
            rows_changed += differing
            report(rows_done / len(original))
    return rows_changed


def _compressed(file: IO[bytes]) -> IO[bytes]:
    # No name and no time in the header, so that the same rows give the same file.
    return cast(IO[bytes], gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0))


def _differing(old: Floats, new: Floats) -> Indices:
    return np.flatnonzero((old != new).any(axis=1))


def _edited_file(original: StoredEmbedding, changed: Embedding) -> Iterator[tuple[bytes, int, int]]:
    codec = binary if original.layout.binary else text
    start = 0
    with opened(original.path) as (content, _):
        for chunk in codec.chunks(original.path, content, original.layout):
            records, stop = chunk.records, start + len(chunk.records)
            if stop > len(original):
                start = stop
                break
            rows = changed.span(start, stop)
            moved = _differing(original.span(start, stop), rows)
            if len(moved):
                edited = codec.rewrite([records[i] for i in moved], rows[moved], original.layout)
                for index, record in zip(moved, edited, strict=True):
                    records[index] = record
            yield chunk.lead + b"".join(records), len(records), len(moved)
            start = stop
    if start != len(original):
        raise UnslantError(f"{original.path} has changed since it was read. Run this again.")


def _new_file(original: Embedding, changed: Embedding) -> Iterator[tuple[bytes, int, int]]:
    yield f"{len(changed)} {changed.dimensions}\n".encode(), 0, 0
    for (tokens, rows), (_, old) in zip(changed.blocks(), original.blocks(), strict=True):
        yield binary.encode(tokens, rows), len(tokens), len(_differing(old, rows))
