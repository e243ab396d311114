"""Numberbatch's `.h5` tables, such as `mini.h5`. Read only."""

import numpy as np

from unslant.core import progress
from unslant.core.embedding import BLOCK_ROWS
from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.vectors.formats.format import Format, StoredEmbedding, decoded
from unslant.vectors.formats.limits import check_expansion, check_shape
from unslant.vectors.formats.origin import Origin
from unslant.vectors.formats.row_store import RowStore

_LABELS, _VALUES = "mat/axis1", "mat/block0_values"
_INT8_SCALE = 64


def _read(origin: Origin) -> StoredEmbedding:
    if origin.compression:
        raise UnslantError(f"{origin} is an HDF5 file in an archive. Unpack it first.")
    h5py = optional("h5py", "h5")
    try:
        with h5py.File(origin.path, "r") as file, progress.step(f"Reading {origin.name}") as report:
            labels, values = file[_LABELS], file[_VALUES]
            (count,), (rows, dimensions) = labels.shape, values.shape
            check_shape(str(origin), rows, dimensions)
            check_expansion(str(origin), labels.nbytes + values.nbytes, origin.path.stat().st_size)
            if count != rows:
                raise UnslantError(
                    f"{origin} has {rows:,} rows but {count:,} labels. Get the file again."
                )
            scale = np.float32(_INT8_SCALE if values.dtype == np.int8 else 1)
            tokens: list[str] = []
            store = RowStore(dimensions)
            for start in range(0, rows, BLOCK_ROWS):
                block = slice(start, start + BLOCK_ROWS)
                tokens += decoded(labels[block].tolist())
                store.add(values[block] / scale, lambda i: f"{origin}, row {len(store) + i + 1:,}")
                report(len(store) / rows)
    except (OSError, KeyError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise UnslantError(
            f"{origin} is damaged, or is not a table like Numberbatch's, with labels in {_LABELS} "
            f"and rows in {_VALUES} ({error}). Get the file again."
        ) from error
    return StoredEmbedding(origin, H5, tokens, store)


H5 = Format(
    "h5",
    "Numberbatch .h5",
    ".h5",
    _read,
    claims=lambda origin: origin.start.startswith(b"\x89HDF\r\n\x1a\n"),
)
