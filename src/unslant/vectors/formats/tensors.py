"""One tensor of a safetensors file, with a vocabulary file.

The header is read here because a copy edits rows where they stand, and the safetensors library
does not tell where that is.
"""

import json
import struct
from pathlib import Path

import numpy as np
from pydantic import BaseModel, NonNegativeInt, TypeAdapter

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.text import listed
from unslant.vectors.formats import labels
from unslant.vectors.formats.format import Format, StoredEmbedding
from unslant.vectors.formats.matrix import BFLOAT16, Matrix, changes, write_matrix
from unslant.vectors.formats.origin import START_BYTES, Origin

_LENGTH = struct.Struct("<Q")
_TYPES = {"F16": "<f2", "BF16": BFLOAT16.str, "F32": "<f4", "F64": "<f8"}


class _Tensor(BaseModel):
    dtype: str
    shape: list[NonNegativeInt]
    data_offsets: tuple[NonNegativeInt, NonNegativeInt]


def _matrices(origin: Origin) -> dict[str, Matrix]:
    """The file's two-dimensional tensors of floats."""
    body = _LENGTH.size + _LENGTH.unpack_from(origin.start)[0]
    damaged = UnslantError(
        f"{origin} has a safetensors header that is damaged, or over the limit of "
        f"{START_BYTES:,} bytes. Get the file again."
    )
    try:
        header = json.loads(origin.start[_LENGTH.size : body])
        header.pop("__metadata__", None)
        tensors = TypeAdapter(dict[str, _Tensor]).validate_python(header)
    except (ValueError, RecursionError) as error:
        raise damaged from error
    matrices = {}
    for name, tensor in tensors.items():
        if len(tensor.shape) == 2 and tensor.dtype in _TYPES:
            (rows, dimensions), (start, stop) = tensor.shape, tensor.data_offsets
            dtype = np.dtype(_TYPES[tensor.dtype])
            if stop - start != rows * dimensions * dtype.itemsize:
                raise damaged
            matrices[name] = Matrix(body + start, rows, dimensions, dtype)
    if not matrices:
        raise UnslantError(f"{origin} holds no matrix of floats. Export the vectors as one.")
    return matrices


def _files(origin: Origin) -> list[Path]:
    tensors = _matrices(origin)
    return [origin.path, labels.find(origin, [c for c in origin.choices if c not in tensors])]


def _chosen(origin: Origin, tokens: int) -> Matrix:
    """The tensor that the source names, or the only one, or the only one that fits the tokens."""
    matrices = _matrices(origin)
    fitting = [name for name, matrix in matrices.items() if matrix.rows == tokens]
    names = [name for name in origin.choices if name in matrices] or fitting or list(matrices)
    if len(names) > 1:
        raise UnslantError(
            f"{origin.path} holds the tensors {listed(names)}, and the vocabulary has "
            f"{tokens:,} tokens. Name the one to read, as in {origin.path}:{names[0]}"
        )
    return matrices[names[0]]


def _tokens(origin: Origin, vocabulary: Path) -> list[str]:
    """Where the tensor is known already, its count of rows helps to read the vocabulary."""
    matrices = _matrices(origin)
    names = [name for name in origin.choices if name in matrices] or list(matrices)
    return labels.read(vocabulary, matrices[names[0]].rows if len(names) == 1 else None)


def _read(origin: Origin) -> StoredEmbedding:
    _, vocabulary = _files(origin)
    tokens = _tokens(origin, vocabulary)
    matrix = _chosen(origin, len(tokens))
    labels.check_count(origin, matrix.rows, vocabulary, tokens)
    return StoredEmbedding(origin, SAFETENSORS, tokens, matrix.load(origin))


def _copy(original: StoredEmbedding, changed: Embedding, path: Path) -> int:
    labels.copy(original.files[1], path)
    matrix = _chosen(original.origin, len(original))
    return matrix.copy(original.origin, changes(original, changed, path.name), path)


def _write(embedding: Embedding, path: Path) -> None:
    shape = [len(embedding), embedding.dimensions]
    tensor = _Tensor(dtype="F32", shape=shape, data_offsets=(0, 4 * shape[0] * shape[1]))
    header = json.dumps({"embeddings": tensor.model_dump()}, separators=(",", ":")).encode()
    header += b" " * (-len(header) % _LENGTH.size)
    labels.write(embedding.tokens, path)
    write_matrix(_LENGTH.pack(len(header)) + header, embedding, path)


def _check(embedding: Embedding, origin: Origin) -> None:
    """Every tensor that could be the embedding must load, since the copy's name picks none."""
    _, vocabulary = _files(origin)
    if labels.read(vocabulary, len(embedding)) != list(embedding.tokens):
        raise UnslantError("the tokens differ")
    for matrix in _matrices(origin).values():
        if (matrix.rows, matrix.dimensions) == (len(embedding), embedding.dimensions):
            matrix.load(origin)


SAFETENSORS = Format(
    "safetensors",
    "safetensors",
    ".safetensors",
    _read,
    claims=lambda origin: origin.start[4:9] == b"\0\0\0\0{",
    write=_write,
    copy=_copy,
    check=_check,
    files=_files,
    takes_choices=True,
)
