"""Rows as text: word2vec text, GloVe, fastText `.vec`, Numberbatch, and tables in any dialect.

In the first four, a line ends only at 0x0A and fields split only at 0x20. The last fields are the
vector, and all that comes before them is the token.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats
from unslant.core.progress import tell
from unslant.core.text import listed
from unslant.vectors.formats import records, vocabulary_file
from unslant.vectors.formats.columns import are_quoted, unquoted
from unslant.vectors.formats.dialect import Dialect
from unslant.vectors.formats.digits import Digits
from unslant.vectors.formats.format import Format, RowStore, StoredEmbedding, cannot_hold
from unslant.vectors.formats.layout import is_binary, recognise
from unslant.vectors.formats.lines import Lines, TableLines
from unslant.vectors.formats.origin import Origin


def _read(origin: Origin) -> StoredEmbedding:
    layout = recognise(origin)
    store = RowStore(origin, layout.dimensions)
    tokens = records.read(Lines.chunks, origin, layout, store)
    # Only all the tokens together can show that the quotes are a table's, and not their own.
    if are_quoted(tokens, " ") and (not layout.header or tokens[0].startswith('"')):
        return _read_table(origin)
    if not layout.header:
        kind = GLOVE
    elif origin.suffix == VEC.suffix:
        kind = VEC
    else:
        kind = NUMBERBATCH if "numberbatch" in origin.name.lower() else TEXT
    return StoredEmbedding(origin, kind, tokens, store)


def _is_table(origin: Origin) -> bool:
    if not origin.path.is_file() or is_binary(origin):
        return False
    return not recognise(origin).is_plain or bool(origin.utf16)


def _table_files(origin: Origin) -> list[Path]:
    if recognise(origin).dialect.token is not None:
        return [origin.path]
    try:
        vocabulary = vocabulary_file.find(
            origin, origin.choices, vocabulary_file.projector_names(origin.path)
        )
    except UnslantError as error:
        raise UnslantError(f"{error} (If each word has a column, transpose the table.)") from None
    return [origin.path, vocabulary]


def _read_table(origin: Origin) -> StoredEmbedding:
    layout, (_, *vocabulary) = recognise(origin), _table_files(origin)
    if not vocabulary and any(name.encode() not in layout.header for name in origin.choices):
        raise UnslantError(
            f"{origin.path} has tokens of its own, and no column {origin.choices[0]!r}. "
            "Name it with no colon."
        )
    store = RowStore(origin, layout.dimensions)
    cells = records.read(TableLines.chunks, origin, layout, store)
    if vocabulary:
        tokens = vocabulary_file.read(vocabulary[0], len(store))
        vocabulary_file.check_count(origin, len(store), vocabulary[0], tokens)
        return StoredEmbedding(origin, PROJECTOR, tokens, store)
    between = layout.dialect.between.decode()
    is_usual = layout.dialect.separator.strip(b'"') == layout.dialect.between
    tokens = unquoted(cells, between[0] if is_usual else "\n")
    vocabulary_file.warn_if_not_utf8(origin.path, tokens)
    kind = {",": CSV, "\t": TSV}.get(between, DELIMITED)
    return StoredEmbedding(origin, kind if is_usual else DELIMITED, tokens, store)


def _copy_table(original: StoredEmbedding, changed: Embedding, path: Path) -> int:
    if len(original.files) > 1 and len(changed) == len(original):
        vocabulary_file.copy(original.files[1], path)
    elif len(original.files) > 1:
        vocabulary_file.write(changed.tokens, path)
    return records.copy(TableLines.chunks, original, changed, path)


def _write(
    embedding: Embedding,
    path: Path,
    *,
    header: bool = True,
    row_end: bytes = b"\n",
    decimals: int | None = None,
) -> None:
    def encode(tokens: list[bytes], rows: Floats) -> bytes:
        pairs = zip(tokens, Digits(decimals).lines(rows), strict=True)
        return b"".join([part for token, line in pairs for part in (token, b" ", line, row_end)])

    _refuse_line_breaks(embedding)
    records.write(embedding, path, encode, header=None if header else b"")
    if spaced := [token for token in embedding.tokens if " " in token]:
        tell(f"gensim will not read {path.name}, as some tokens hold spaces: {listed(spaced, 3)}.")


def _write_table(separator: bytes, embedding: Embedding, path: Path) -> None:
    """As pandas writes a frame that is indexed by word."""
    dialect = Dialect(separator, separator)

    def quoted(token: bytes) -> bytes:
        is_needed = not token or any(mark in token for mark in (separator, b'"', b"\r"))
        return b'"%b"' % token.replace(b'"', b'""') if is_needed else token

    def encode(tokens: list[bytes], rows: Floats) -> bytes:
        pairs = zip(map(quoted, tokens), map(dialect.styled, Digits().lines(rows)), strict=True)
        return b"".join([token + separator + numbers + b"\n" for token, numbers in pairs])

    _refuse_line_breaks(embedding)
    names = (b"d%d" % (column + 1) for column in range(embedding.dimensions))
    records.write(embedding, path, encode, header=separator.join([b"word", *names]) + b"\n")


def _refuse_line_breaks(embedding: Embedding) -> None:
    if broken := next((token for token in embedding.tokens if "\n" in token), None):
        raise cannot_hold("A text file", broken, "It takes no line break; write npy.")


TEXT = Format(
    "word2vec-text",
    "word2vec text",
    ".txt",
    _read,
    claims=lambda origin: origin.path.is_file(),
    write=_write,
    copy=partial(records.copy, Lines.chunks),
    check=partial(records.check, Lines.chunks),
    covers=("word2vec-text", "fasttext-vec", "numberbatch"),
    copy_can_cut=True,
)
GLOVE = replace(
    TEXT, name="glove", title="GloVe text", write=partial(_write, header=False), covers=()
)
VEC = replace(
    TEXT,
    name="fasttext-vec",
    title="fastText .vec",
    suffix=".vec",
    write=partial(_write, row_end=b" \n"),
)
NUMBERBATCH = replace(
    TEXT, name="numberbatch", title="Numberbatch text", write=partial(_write, decimals=4)
)
DELIMITED = Format(
    "delimited",
    "delimited text",
    ".txt",
    _read_table,
    claims=_is_table,
    copy=_copy_table,
    files=_table_files,
    takes_choices=True,
    copy_can_cut=True,
)
_UNCLAIMED = replace(DELIMITED, claims=lambda origin: False)
PROJECTOR = replace(_UNCLAIMED, name="projector", title="text with a vocabulary", suffix=".tsv")
CSV = replace(_UNCLAIMED, name="csv", title="CSV", suffix=".csv", write=partial(_write_table, b","))
TSV = replace(
    _UNCLAIMED, name="tsv", title="TSV", suffix=".tsv", write=partial(_write_table, b"\t")
)
