"""Rows as pandas, R, Excel and the TensorFlow projector save them: text in any other dialect."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices
from unslant.vectors.formats import labels, records
from unslant.vectors.formats.dialect import Dialect
from unslant.vectors.formats.digits import Digits
from unslant.vectors.formats.format import Format, StoredEmbedding, cannot_hold, decoded
from unslant.vectors.formats.layout import EMPTY_ROW, Layout, is_binary, recognise
from unslant.vectors.formats.lines import Lines
from unslant.vectors.formats.misreading import check_tokens
from unslant.vectors.formats.origin import Origin
from unslant.vectors.formats.quoting import unquoted
from unslant.vectors.formats.row_store import RowStore

CHUNK_BYTES = 4 * 2**20


class _Chunk(Lines):
    def parse(self) -> tuple[list[str], Floats]:
        cells, numbers = [], []
        for index, line in enumerate(self.lines):
            token, span = self._split(index)
            cells.append(token)
            numbers.append(self.layout.dialect.plain(line[span]))
        rows, tokens = self.numbers(numbers), decoded(cells)
        check_tokens(tokens, self.layout, self.place)
        return tokens, rows

    def edited(self, tokens: Sequence[str], moved: Indices, rows: Floats) -> bytes:
        lines = self.lines[: len(tokens)]
        written = self.layout.digits.lines(rows) if len(moved) else []
        for index, numbers in zip(moved.tolist(), written, strict=True):
            line, (_, span) = lines[index], self._split(index)
            styled = self.layout.dialect.styled(numbers)
            lines[index] = b"".join((line[: span.start], styled, line[span.stop :]))
        return b"".join([self.lead, *lines])

    def _split(self, index: int) -> tuple[bytes, slice]:
        dialect, row = self.layout.dialect, self.lines[index].partition(b"\n")[0].rstrip(b"\r")
        if parts := dialect.split(row, self.layout.dimensions):
            return parts
        if row.count(b'"') % 2 and dialect.separator not in row.rpartition(b'"')[2]:
            raise UnslantError(
                f"{self.place(index)}: a quote is not closed. If the token holds a line break, "
                "remove the row, or save the table as Parquet."
            )
        beside = dialect.left + dialect.right if dialect.between == dialect.separator else 0
        cells = row.rstrip(dialect.separator).count(dialect.separator) + 1
        raise self.misfit(index, max(cells - beside, 0))


def _chunks(origin: Origin, content: IO[bytes], layout: Layout) -> Iterator[_Chunk]:
    return _Chunk.chunks(origin, content, layout, CHUNK_BYTES, EMPTY_ROW.fullmatch)


def _claims(origin: Origin) -> bool:
    if not origin.path.is_file() or is_binary(origin):
        return False
    return not recognise(origin).is_plain or bool(origin.utf16)


def _files(origin: Origin) -> list[Path]:
    if recognise(origin).dialect.token is not None:
        return [origin.path]
    try:
        vocabulary = labels.find(origin, origin.choices, labels.projector_names(origin.path))
    except UnslantError as error:
        raise UnslantError(f"{error} (If each word has a column, transpose the table.)") from None
    return [origin.path, vocabulary]


def read_table(origin: Origin) -> StoredEmbedding:
    layout, (_, *vocabulary) = recognise(origin), _files(origin)
    if not vocabulary and any(name.encode() not in layout.header for name in origin.choices):
        raise UnslantError(
            f"{origin.path} has tokens of its own, and no column {origin.choices[0]!r}. "
            "Name it with no colon."
        )
    store = RowStore(layout.dimensions)
    cells = records.read(_chunks, origin, layout, store)
    if vocabulary:
        tokens = labels.read(vocabulary[0], len(store))
        labels.check_count(origin, len(store), vocabulary[0], tokens)
        return StoredEmbedding(origin, PROJECTOR, tokens, store)
    between = layout.dialect.between.decode()
    is_usual = layout.dialect.separator.strip(b'"') == layout.dialect.between
    tokens = unquoted(cells, between[0] if is_usual else "\n")
    labels.warn_if_not_utf8(origin.path, tokens)
    kind = {",": CSV, "\t": TSV}.get(between, DELIMITED)
    return StoredEmbedding(origin, kind if is_usual else DELIMITED, tokens, store)


def _copy(original: StoredEmbedding, changed: Embedding, path: Path) -> int:
    if len(original.files) > 1 and len(changed) == len(original):
        labels.copy(original.files[1], path)
    elif len(original.files) > 1:
        labels.write(changed.tokens, path)
    return records.copy(_chunks, original, changed, path)


def _write(separator: bytes, embedding: Embedding, path: Path) -> None:
    """As pandas writes a frame that is indexed by word."""
    dialect = Dialect(separator, separator)

    def quoted(token: bytes) -> bytes:
        is_needed = not token or any(mark in token for mark in (separator, b'"', b"\r"))
        return b'"%b"' % token.replace(b'"', b'""') if is_needed else token

    def encode(tokens: list[bytes], rows: Floats) -> bytes:
        pairs = zip(map(quoted, tokens), map(dialect.styled, Digits().lines(rows)), strict=True)
        return b"".join([token + separator + numbers + b"\n" for token, numbers in pairs])

    if broken := next((token for token in embedding.tokens if "\n" in token), None):
        raise cannot_hold("A text file", broken, "It takes no line break; write npy.")
    names = (b"d%d" % (column + 1) for column in range(embedding.dimensions))
    records.write(embedding, path, encode, header=separator.join([b"word", *names]) + b"\n")


DELIMITED = Format(
    "delimited",
    "delimited text",
    ".txt",
    read_table,
    claims=_claims,
    copy=_copy,
    files=_files,
    takes_choices=True,
    copy_can_cut=True,
)
_UNCLAIMED = replace(DELIMITED, claims=lambda origin: False)
PROJECTOR = replace(_UNCLAIMED, name="projector", title="text with a vocabulary", suffix=".tsv")
CSV = replace(_UNCLAIMED, name="csv", title="CSV", suffix=".csv", write=partial(_write, b","))
TSV = replace(_UNCLAIMED, name="tsv", title="TSV", suffix=".tsv", write=partial(_write, b"\t"))
