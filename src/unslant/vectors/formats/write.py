"""Writing an embedding: under a temporary name, checked, and only then in its place."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.files import check_output, replacing
from unslant.core.linalg import Floats, Indices, differing
from unslant.core.progress import tell
from unslant.vectors.formats.binary import BINARY
from unslant.vectors.formats.format import Format, StoredEmbedding, transform_behind
from unslant.vectors.formats.origin import Origin, unpacked_name
from unslant.vectors.formats.parquet import PARQUET
from unslant.vectors.formats.registry import FORMATS
from unslant.vectors.formats.text import TEXT

_TEXT_SUFFIXES = (".txt", ".vec", ".csv", ".tsv")


def _usual_format(embedding: Embedding) -> Format:
    """The embedding's own format if that can be written, or else one that can hold its tokens."""
    if isinstance(embedding, StoredEmbedding) and embedding.format.copy:
        return embedding.format
    return _fallback_format(embedding)


def _fallback_format(embedding: Embedding) -> Format:
    return TEXT if any(" " in token for token in embedding.tokens) else BINARY


def usual_suffix(embedding: Embedding) -> str:
    """The ending for a copy of an embedding, such as `.bin` or `.vec.gz`. A folder has none."""
    suffix = _usual_format(embedding).suffix
    if not isinstance(embedding, StoredEmbedding) or not embedding.format.copy:
        return suffix
    if suffix in _TEXT_SUFFIXES and embedding.origin.suffix in _TEXT_SUFFIXES:
        suffix = embedding.origin.suffix
    return suffix + embedding.origin.compression.replace(".zip", "")


def implied_format(embedding: Embedding, path: Path) -> Format:
    """The format that the output's suffix names, or else the usual one."""
    usual, suffix = _usual_format(embedding), _suffix(path)
    if isinstance(embedding, StoredEmbedding) and suffix == embedding.origin.suffix:
        return usual
    if usual is PARQUET and suffix == usual.suffix:
        return usual
    refuse_read_only_suffix(path)
    return fresh_format(embedding, path, usual)


def fresh_format(embedding: Embedding, path: Path, usual: Format | None = None) -> Format:
    """A format with the output's suffix that can be written without an original to copy."""
    suffix = _suffix(path)
    formats = (usual, *FORMATS) if usual else FORMATS
    fitting = (f for f in formats if f.write and suffix and f.suffix == suffix)
    return next(fitting, usual or _fallback_format(embedding))


def refuse_read_only_suffix(path: Path) -> None:
    if _suffix(path) == PARQUET.suffix:
        raise UnslantError(
            f"Cannot write {path}: only Parquet is copied as Parquet, with the same words. "
            "End its name in .bin, .txt or .csv."
        )
    fitting = [format for format in FORMATS if format.suffix == _suffix(path)]
    if fitting and not any(format.write for format in fitting):
        raise UnslantError(
            f"Cannot write {path}: {fitting[0].title} is only read. End its name in .bin or .txt."
        )


def _suffix(path: Path) -> str:
    return Path(unpacked_name(path.name)).suffix.lower()


def origin_of_copy(original: Embedding, path: Path) -> Origin:
    """How to open a copy so that it is read as the original was: with the same tensor chosen."""
    if not isinstance(original, StoredEmbedding) or not original.format.takes_choices:
        return Origin(path)
    vocabulary = original.files[-1].name
    return Origin(path, tuple(p for p in original.origin.choices if Path(p).name != vocabulary))


@contextmanager
def staged_like(
    original: Embedding, changed: Embedding, path: Path, format: Format | None = None
) -> Iterator[tuple[Path, int]]:
    """Write `changed`, which may be the first rows only, and put it in place after the block.

    Yields where the file is until then, and how many rows differ. The format is by default the
    implied one. If that is the original's, the other rows keep their bytes. A name such as
    `v.txt.gz` is compressed.
    """
    own = original.format if isinstance(original, StoredEmbedding) else None
    if format is None:
        format = implied_format(original, path)
        if own and not own.copy:
            tell(f"{own.title} is only read, so {path.name} is {format.title}.")
    if format is PARQUET and unpacked_name(path.name) != path.name:
        raise UnslantError(f"Cannot write {path}: Parquet compresses itself. End it in .parquet.")
    check_output(path, inputs=original.inputs)
    with replacing(path) as temporary:
        if (
            isinstance(original, StoredEmbedding)
            and format.copy
            and original.format.name in (format.name, *format.covers)
            and (len(changed) == len(original) or format.copy_can_cut)
        ):
            original.check_unchanged()
            rows = changed if changed is original else _Checked(changed)
            count = format.copy(original, rows, temporary)
            original.check_unchanged()
            _check(changed, format, origin_of_copy(original, temporary), is_copy=True)
        else:
            count = _write_afresh(changed, format, temporary, original)
        yield temporary, count


def write_like(
    original: Embedding, changed: Embedding, path: Path, format: Format | None = None
) -> int:
    with staged_like(original, changed, path, format) as (_, count):
        return count


def write_as(embedding: Embedding, format: Format, path: Path) -> None:
    """Write an embedding afresh, in the format's usual style."""
    check_output(path)
    with replacing(path) as temporary:
        _write_afresh(embedding, format, temporary)


def _write_afresh(
    embedding: Embedding, format: Format, path: Path, original: Embedding | None = None
) -> int:
    """Returns how many rows differ from the original's."""
    if format.write is None:
        raise UnslantError(f"{format.title} is only read. Choose another format.")
    checked = _Checked(embedding, None if original is embedding else original)
    format.write(checked, path)
    _check(embedding, format, Origin(path))
    return checked.rows_changed


def _check(embedding: Embedding, format: Format, origin: Origin, is_copy: bool = False) -> None:
    try:
        if format.check:
            format.check(embedding, origin, is_copy)
        elif list(format.read(origin).tokens) != list(embedding.tokens):
            raise UnslantError("the tokens differ")
    except UnslantError as error:
        raise UnslantError(
            f"{origin.path.name} was not written, because as {format.title} it does not read back "
            f"({error}). Choose another format, such as npy."
        ) from error


class _Checked(Embedding):
    """Rows on their way to a file. It refuses numbers that are not finite.

    Given the original, it also counts the rows that differ, so that none is transformed twice.
    """

    def __init__(self, embedding: Embedding, original: Embedding | None = None) -> None:
        super().__init__(embedding.tokens, embedding.dimensions, embedding.name)
        self._embedding, self.transform = embedding, transform_behind(embedding)
        self._original, self.rows_changed = original, 0

    @property
    def placed(self) -> Collection[str]:
        return self._embedding.placed

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        return self._checked(self._embedding.rows(indices), indices)

    def span(self, start: int, stop: int) -> Floats:
        rows = self._checked(self._embedding.span(start, stop), range(start, stop))
        if self._original is not None:
            self.rows_changed += len(differing(self._original.span(start, stop), rows))
        return rows

    def span_given(self, source: Embedding, start: int, rows: Floats) -> Floats:
        given = self._embedding.span_given(source, start, rows)
        return self._checked(given, range(start, start + len(rows)))

    def _checked(self, rows: Floats, indices: Sequence[int] | Indices) -> Floats:
        if not np.isfinite(rows).all():
            token = self.tokens[indices[int(np.isfinite(rows).all(axis=1).argmin())]]
            raise UnslantError(
                f"{self.name}: the new row of {token!r} is not finite, so nothing was written. "
                "Scale the vectors down, or remove the row."
            )
        return rows
