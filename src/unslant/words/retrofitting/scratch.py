"""A matrix in a temporary file, which is read by rows and rewritten a few columns at a time."""

import weakref
from collections.abc import Iterable
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from unslant.core.embedding import BLOCK_ROWS
from unslant.core.linalg import Floats, Indices


class ScratchMatrix:
    def __init__(self, blocks: Iterable[Floats], dimensions: int) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for block in blocks:
            self._file.write(block.astype(np.float32).tobytes())
        self._file.flush()
        self.shape = (self._file.tell() // (4 * dimensions), dimensions)

    def rows(self, indices: Indices) -> Floats:
        result = np.empty((len(indices), self.shape[1]), np.float32)
        for part in _parts(len(indices)):
            result[part] = self._mapped()[indices[part]]
        return result

    def columns(self, which: slice) -> Floats:
        result = np.empty((self.shape[0], len(range(self.shape[1])[which])), np.float32)
        for part in _parts(len(result)):
            result[part] = self._mapped()[part, which]
        return result

    def set_columns(self, which: slice, values: Floats) -> None:
        for part in _parts(len(values)):
            self._mapped()[part, which] = values[part]

    def _mapped(self) -> Any:
        """Mapped pages count as the process's memory, so a map serves only one block."""
        return np.memmap(self._file, np.float32, "r+", shape=self.shape)


def _parts(count: int) -> Iterable[slice]:
    return (slice(start, start + BLOCK_ROWS) for start in range(0, count, BLOCK_ROWS))
