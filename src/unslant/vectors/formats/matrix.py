"""A bare matrix with a vocabulary file: NumPy's `.npy`, or one tensor of a safetensors file.

The safetensors header is read here because a copy edits rows where they stand, and the
safetensors library does not tell where that is.
"""

import io
import json
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import IO, Literal

import numpy as np
from numpy.lib import format as npy
from pydantic import BaseModel, NonNegativeInt, TypeAdapter

from unslant.core import progress
from unslant.core.embedding import BLOCK_ROWS, Embedding
from unslant.core.errors import UnslantError
from unslant.core.linalg import Floats, Indices, differing
from unslant.core.text import listed
from unslant.vectors.formats import vocabulary_file
from unslant.vectors.formats.format import FLOAT, Format, RowStore, StoredEmbedding
from unslant.vectors.formats.origin import (
    START_BYTES,
    Origin,
    check_shape,
    editable_copy,
    packing,
    unpacked,
)

BFLOAT16 = np.dtype("<u2")
"""NumPy has no such type. Its bits are the upper half of a float32."""
_NPY_MAGIC = b"\x93NUMPY"
_LENGTH = struct.Struct("<Q")
_TYPES = {"F16": "<f2", "BF16": BFLOAT16.str, "F32": "<f4", "F64": "<f8"}


@dataclass(frozen=True)
class Matrix:
    """Where a matrix stands in its file."""

    offset: int
    rows: int
    dimensions: int
    dtype: np.dtype
    order: Literal["C", "F"] = "C"

    def blocks(self, origin: Origin) -> Iterator[tuple[int, np.ndarray]]:
        """Each block's first row, and its rows in their stored type."""
        check_shape(str(origin), self.rows, self.dimensions)
        with unpacked(origin) as file:
            held = (file.seek(0, 2) - self.offset) // (self.dimensions * self.dtype.itemsize)
            if held < self.rows:
                raise UnslantError(
                    f"{origin}: the header gives {self.rows:,} rows but the file holds "
                    f"{max(held, 0):,}. It was cut short; get it again."
                )
            for start in range(0, self.rows, BLOCK_ROWS):
                yield start, self._mapped(file, "r")[start : start + BLOCK_ROWS]

    def load(self, origin: Origin) -> RowStore:
        blocks = (block for _, block in self.blocks(origin))
        if self.dtype == BFLOAT16:
            blocks = ((block.astype("<u4") << 16).view(FLOAT) for block in blocks)
        return RowStore.of(origin, (self.rows, self.dimensions), blocks)

    def copy(self, origin: Origin, edits: Iterable[tuple[Indices, Floats]], path: Path) -> int:
        """Write the file again, with new vectors in the given rows, and count those rows."""
        count = 0
        with editable_copy(origin, path) as file:
            for indices, rows in edits:
                self._mapped(file, "r+")[indices] = self._stored(rows)
                count += len(indices)
        return count

    def _mapped(self, file: IO[bytes], mode: Literal["r", "r+"]) -> np.ndarray:
        """Mapped anew for each block, so that the pages read do not add up in memory."""
        shape = (self.rows, self.dimensions)
        return np.memmap(file, self.dtype, mode, self.offset, shape, self.order)

    def _stored(self, rows: Floats) -> np.ndarray:
        if self.dtype != BFLOAT16:
            with np.errstate(over="ignore"):  # Reading the file back refuses what overflowed.
                return rows.astype(self.dtype)
        bits = np.ascontiguousarray(rows, FLOAT).view("<u4")
        return np.asarray((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16, dtype=BFLOAT16)


def matrix_in(origin: Origin, *, may_be_whole: bool = False) -> Matrix:
    """The matrix of a `.npy` file. It must hold floats, unless whole numbers are allowed."""
    start = io.BytesIO(origin.start)
    try:
        old = npy.read_magic(start) == (1, 0)
        read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
        shape, by_column, dtype = read_header(start)
    except (ValueError, TypeError, SyntaxError, TokenError) as error:
        raise UnslantError(f"{origin} has a damaged .npy header. Export it again.") from error
    if len(shape) != 2 or dtype.kind not in ("fi" if may_be_whole else "f"):
        raise UnslantError(
            f"{origin} holds {dtype} of shape {shape}. Save a matrix of floats, a vector to a row."
        )
    return Matrix(start.tell(), shape[0], shape[1], dtype, "F" if by_column else "C")


class _Tensor(BaseModel):
    dtype: str
    shape: list[NonNegativeInt]
    data_offsets: tuple[NonNegativeInt, NonNegativeInt]


def _matrices(origin: Origin) -> dict[str, Matrix]:
    """The file's matrices of floats, by name. That of a `.npy` file has none."""
    if origin.start.startswith(_NPY_MAGIC):
        return {"": matrix_in(origin)}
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
    return [
        origin.path,
        vocabulary_file.find(origin, [c for c in origin.choices if c not in tensors]),
    ]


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


def _read(origin: Origin) -> StoredEmbedding:
    matrices, (_, vocabulary) = _matrices(origin), _files(origin)
    names = [name for name in origin.choices if name in matrices] or list(matrices)
    # If the tensor is known already, its count of rows helps to read the vocabulary.
    tokens = vocabulary_file.read(vocabulary, matrices[names[0]].rows if len(names) == 1 else None)
    matrix = _chosen(origin, len(tokens))
    vocabulary_file.check_count(origin, matrix.rows, vocabulary, tokens)
    kind = NPY if NPY.claims(origin) else SAFETENSORS
    return StoredEmbedding(origin, kind, tokens, matrix.load(origin))


def _copy(original: StoredEmbedding, changed: Embedding, path: Path) -> int:
    def edits() -> Iterator[tuple[Indices, Floats]]:
        for start in range(0, len(original), BLOCK_ROWS):
            stop = min(start + BLOCK_ROWS, len(original))
            rows = changed.span(start, stop)
            moved = differing(original.span(start, stop), rows)
            yield start + moved, rows[moved]
            report(stop / len(original))

    vocabulary_file.copy(original.files[1], path)
    with progress.step(f"Writing {path.name}") as report:
        return _chosen(original.origin, len(original)).copy(original.origin, edits(), path)


def _npy_header(rows: int, dimensions: int) -> bytes:
    header, shape = io.BytesIO(), (rows, dimensions)
    npy.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": shape})
    return header.getvalue()


def _safetensors_header(rows: int, dimensions: int) -> bytes:
    tensor = _Tensor(dtype="F32", shape=[rows, dimensions], data_offsets=(0, 4 * rows * dimensions))
    header = json.dumps({"embeddings": tensor.model_dump()}, separators=(",", ":")).encode()
    header += b" " * (-len(header) % _LENGTH.size)
    return _LENGTH.pack(len(header)) + header


def _write(header: Callable[[int, int], bytes], embedding: Embedding, path: Path) -> None:
    vocabulary_file.write(embedding.tokens, path)
    with progress.step(f"Writing {path.name}") as report, packing(path) as output:
        output.write(header(len(embedding), embedding.dimensions))
        for number, (_, rows) in enumerate(embedding.blocks()):
            output.write(rows.astype(FLOAT, copy=False).tobytes())
            report(number * BLOCK_ROWS / len(embedding))


def _check(embedding: Embedding, origin: Origin, is_copy: bool) -> None:
    """Every tensor that could be the embedding must load, since the copy's name picks none."""
    _, vocabulary = _files(origin)
    if vocabulary_file.read(vocabulary, len(embedding)) != list(embedding.tokens):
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
    write=partial(_write, _safetensors_header),
    copy=_copy,
    check=_check,
    files=_files,
    takes_choices=True,
)
NPY = replace(
    SAFETENSORS,
    name="npy",
    title="NumPy .npy",
    suffix=".npy",
    claims=lambda origin: origin.start.startswith(_NPY_MAGIC),
    write=partial(_write, _npy_header),
    check=None,
)
