"""Writing an embedding: under a temporary name, checked, and only then in its place."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from unslant.embedding import Embedding
from unslant.errors import UnslantError
from unslant.files import check_output, replacing
from unslant.formats.binary import BINARY
from unslant.formats.matrix import changes
from unslant.formats.origin import Origin
from unslant.formats.stored import Format, StoredEmbedding, tell
from unslant.formats.text import TEXT
from unslant.linalg import Floats, Indices


def usual_format(embedding: Embedding) -> Format:
    """The embedding's own format if that can be written, or else one that holds its tokens."""
    if isinstance(embedding, StoredEmbedding) and embedding.format.copy:
        return embedding.format
    return TEXT if any(" " in token for token in embedding.tokens) else BINARY


def usual_suffix(embedding: Embedding) -> str:
    """The ending for a copy of an embedding, such as `.bin` or `.vec.gz`. A folder has none."""
    suffix = usual_format(embedding).suffix
    if not isinstance(embedding, StoredEmbedding) or not embedding.format.copy:
        return suffix
    if suffix == TEXT.suffix and embedding.origin.suffix == ".vec":
        suffix = ".vec"
    return suffix + embedding.origin.compression.replace(".zip", "")


def write_like(original: Embedding, changed: Embedding, path: Path) -> int:
    """Write `changed` in the format of `original`, and count the rows that differ.

    The other rows keep their bytes. With no file, or one that is only read, the copy is word2vec
    binary, or text if a token holds a space. A name such as `v.txt.gz` is compressed.
    """
    format = usual_format(original)
    if not isinstance(original, StoredEmbedding) or format.copy is None or not original.format.copy:
        write_as(changed, format, path)
        if isinstance(original, StoredEmbedding):
            tell(f"{original.format.title} is only read, so {path.name} is {format.title}.")
        return sum(len(moved) for moved, _ in changes(original, changed))
    check_output(path, inputs=[original.origin.path, *original.files])
    with replacing(path) as temporary:
        original.check_unchanged()
        count = format.copy(
            original, changed if changed is original else _Finite(changed), temporary
        )
        original.check_unchanged()
        _check(changed, format, temporary)
    return count


def write_as(embedding: Embedding, format: Format, path: Path) -> None:
    """Write an embedding afresh, in the format's usual style."""
    if format.write is None:
        raise UnslantError(f"{format.title} is only read. Choose another format.")
    check_output(path)
    with replacing(path) as temporary:
        format.write(_Finite(embedding), temporary)
        _check(embedding, format, temporary)


def _check(embedding: Embedding, format: Format, path: Path) -> None:
    try:
        if format.check:
            format.check(embedding, Origin(path))
        elif list(format.read(Origin(path)).tokens) != list(embedding.tokens):
            raise UnslantError("the tokens differ")
    except UnslantError as error:
        raise UnslantError(
            f"{path.name} was not written, because as {format.title} it does not read back "
            f"({error}). Choose another format, such as npy."
        ) from error


class _Finite(Embedding):
    """Refuses, on their way to a file, the numbers that no reader would take."""

    def __init__(self, embedding: Embedding) -> None:
        super().__init__(embedding.tokens, embedding.dimensions, embedding.name)
        self._embedding = embedding

    @property
    def placed(self) -> Collection[str]:
        return self._embedding.placed

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        return self._checked(self._embedding.rows(indices), indices)

    def span(self, start: int, stop: int) -> Floats:
        return self._checked(self._embedding.span(start, stop), range(start, stop))

    def _checked(self, rows: Floats, indices: Sequence[int] | Indices) -> Floats:
        if not np.isfinite(rows).all():
            token = self.tokens[indices[int(np.isfinite(rows).all(axis=1).argmin())]]
            raise UnslantError(
                f"{self.name}: the new row of {token!r} is not finite, so nothing was written. "
                "Scale the vectors down, or remove the row."
            )
        return rows
