"""A NumPy `.npy` matrix with a vocabulary file."""

import io
from pathlib import Path
from tokenize import TokenError

from numpy.lib import format as npy

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.vectors.formats import labels
from unslant.vectors.formats.format import Format, StoredEmbedding
from unslant.vectors.formats.matrix import Matrix, changes, write_matrix
from unslant.vectors.formats.origin import Origin


def matrix_in(origin: Origin) -> Matrix:
    start = io.BytesIO(origin.start)
    try:
        old = npy.read_magic(start) == (1, 0)
        read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
        shape, by_column, dtype = read_header(start)
    except (ValueError, TypeError, SyntaxError, TokenError) as error:
        raise UnslantError(f"{origin} has a damaged .npy header. Export it again.") from error
    if len(shape) != 2 or dtype.kind != "f":
        raise UnslantError(
            f"{origin} holds {dtype} of shape {shape}. Save a matrix of floats, a vector to a row."
        )
    return Matrix(start.tell(), shape[0], shape[1], dtype, "F" if by_column else "C")


def _files(origin: Origin) -> list[Path]:
    return [origin.path, labels.find(origin, origin.choices)]


def _read(origin: Origin) -> StoredEmbedding:
    matrix, (_, vocabulary) = matrix_in(origin), _files(origin)
    tokens = labels.read(vocabulary, matrix.rows)
    labels.check_count(origin, matrix.rows, vocabulary, tokens)
    return StoredEmbedding(origin, NPY, tokens, matrix.load(origin))


def _copy(original: StoredEmbedding, changed: Embedding, path: Path) -> int:
    labels.copy(original.files[1], path)
    return matrix_in(original.origin).copy(
        original.origin, changes(original, changed, path.name), path
    )


def _write(embedding: Embedding, path: Path) -> None:
    header, shape = io.BytesIO(), (len(embedding), embedding.dimensions)
    npy.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": shape})
    labels.write(embedding.tokens, path)
    write_matrix(header.getvalue(), embedding, path)


NPY = Format(
    "npy",
    "NumPy .npy",
    ".npy",
    _read,
    claims=lambda origin: origin.start.startswith(b"\x93NUMPY"),
    write=_write,
    copy=_copy,
    files=_files,
    takes_choices=True,
)
