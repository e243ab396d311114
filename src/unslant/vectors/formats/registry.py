"""Every format. A source goes to the first that claims it, so text, which takes any, is last."""

from unslant.core.errors import UnslantError
from unslant.vectors.formats import (
    binary,
    fasttext,
    gensim_pickle,
    h5,
    npy,
    parquet,
    spacy_model,
    table,
    tensors,
    text,
)
from unslant.vectors.formats.format import Format
from unslant.vectors.formats.origin import Origin

FORMATS = (
    spacy_model.SPACY,
    npy.NPY,
    tensors.SAFETENSORS,
    h5.H5,
    parquet.PARQUET,
    fasttext.FASTTEXT,
    gensim_pickle.GENSIM,
    binary.BINARY,
    binary.C_STYLE,
    table.DELIMITED,
    table.CSV,
    table.TSV,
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
