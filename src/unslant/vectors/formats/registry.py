"""Every format, and opening an embedding in whichever one it is."""

from pathlib import Path

from unslant.core.errors import UnslantError
from unslant.core.progress import tell
from unslant.vectors.formats import binary, fasttext, matrix, parquet, read_only, spacy_model, text
from unslant.vectors.formats.format import Format, StoredEmbedding
from unslant.vectors.formats.misreading import odd_length, odd_tokens
from unslant.vectors.formats.origin import Origin, reading

# A source goes to the first that claims it. Text claims any file, so it is last.
FORMATS = (
    spacy_model.SPACY,
    matrix.NPY,
    matrix.SAFETENSORS,
    read_only.H5,
    parquet.PARQUET,
    fasttext.FASTTEXT,
    read_only.GENSIM,
    binary.BINARY,
    binary.C_STYLE,
    text.DELIMITED,
    text.CSV,
    text.TSV,
    text.TEXT,
    text.GLOVE,
    text.VEC,
    text.NUMBERBATCH,
)


def format_of(origin: Origin) -> Format | None:
    return next((format for format in FORMATS if format.claims(origin)), None)


def writable_format(name: str) -> Format:
    writable = {format.name: format for format in FORMATS if format.write}
    if name.lower() not in writable:
        raise UnslantError(f"Cannot write the format {name!r}. Choose from {', '.join(writable)}.")
    return writable[name.lower()]


def read_embedding(origin: Origin) -> StoredEmbedding:
    with reading(origin):
        embedding = _format(origin).read(origin)
    if odd := odd_length(str(origin), embedding.tokens, embedding.store.lengths):
        tell(odd[0])
    if warning := odd_tokens(str(origin), embedding.tokens):
        tell(warning)
    return embedding


def files_read(origin: Origin) -> list[Path]:
    """What `read_embedding` would read, side files included."""
    try:
        with reading(origin):
            return [origin.path, *_format(origin).files(origin)]
    except UnslantError:
        # It may be another kind of input. If it is a faulty embedding, reading it will say so.
        return [origin.path]


def _format(origin: Origin) -> Format:
    if not origin.path.is_file() and not origin.path.is_dir():
        raise UnslantError(f"{origin} is a stream. Save it as a file, and name that.")
    format = format_of(origin)
    if format is None:
        inner = (path for path in sorted(origin.path.iterdir()) if path.is_dir())
        model = next((path for path in inner if format_of(Origin(path))), None)
        raise UnslantError(
            f"{origin} is a folder, but not a model's. Name {model or 'the embedding file itself'}."
        )
    if origin.choices and not format.takes_choices:
        raise UnslantError(f"{origin.path} has no parts to choose from. Name it with no colon.")
    return format
