"""Formats that are only read: Numberbatch's `.h5` tables, and gensim's pickles."""

import glob
import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np

from unslant.core import progress
from unslant.core.embedding import BLOCK_ROWS
from unslant.core.errors import UnslantError
from unslant.core.extras import optional
from unslant.core.progress import tell
from unslant.vectors.formats.format import Format, RowStore, StoredEmbedding, decoded
from unslant.vectors.formats.origin import Origin, check_expansion

PICKLE_PREFIX = "pickle:"
# What the pickle module's documentation says that a damaged pickle may raise, and NumPy's errors.
_DAMAGE = (
    *(pickle.UnpicklingError, AttributeError, EOFError, ImportError, LookupError),
    *(OSError, TypeError, ValueError),
)
_LABELS, _VALUES = "mat/axis1", "mat/block0_values"
_INT8_SCALE = 64


def _read_h5(origin: Origin) -> StoredEmbedding:
    if origin.compression:
        raise UnslantError(f"{origin} is an HDF5 file in an archive. Unpack it first.")
    h5py = optional("h5py", "h5")
    try:
        with h5py.File(origin.path, "r") as file:
            labels, values = file[_LABELS], file[_VALUES]
            (count,), (rows, dimensions) = labels.shape, values.shape
            check_expansion(str(origin), labels.nbytes + values.nbytes, origin.path.stat().st_size)
            if count != rows:
                raise UnslantError(
                    f"{origin} has {rows:,} rows but {count:,} labels. Get the file again."
                )
            scale = np.float32(_INT8_SCALE if values.dtype == np.int8 else 1)
            blocks = (values[n : n + BLOCK_ROWS] / scale for n in range(0, rows, BLOCK_ROWS))
            store = RowStore.of(origin, (rows, dimensions), blocks)
            tokens: list[str] = []
            for start in range(0, rows, BLOCK_ROWS):
                tokens += decoded(labels[start : start + BLOCK_ROWS].tolist())
    except (OSError, KeyError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise UnslantError(
            f"{origin} is damaged, or is not a table like Numberbatch's, with labels in {_LABELS} "
            f"and rows in {_VALUES} ({error}). Get the file again."
        ) from error
    return StoredEmbedding(origin, H5, tokens, store)


def _gensim_files(origin: Origin) -> list[Path]:
    """gensim keeps large arrays in files of their own."""
    beside = origin.path.parent.glob(f"{glob.escape(origin.path.name)}.*.np[yz]")
    return [origin.path, *sorted(beside)]


def keys_and_rows(keyed: Any, name: str) -> tuple[list[str], np.ndarray]:
    """What gensim's `KeyedVectors` hold, less any rows that were allocated and never filled."""
    if type(keyed).__name__ == "PoincareKeyedVectors":
        tell(
            f"{name} is a Poincaré model, whose distances are hyperbolic. The measures and "
            "methods go by cosines, so distrust their figures."
        )
    keys = keyed.index_to_key
    filled = [row for row, key in enumerate(keys) if key is not None]
    vectors = keyed.vectors if len(filled) == len(keys) else keyed.vectors[filled]
    return [str(keys[row]) for row in filled], vectors


def _read_gensim(origin: Origin) -> StoredEmbedding:
    if not origin.may_unpickle:
        raise UnslantError(
            f"{origin} is a pickle, and loading one runs whatever code it holds. "
            f"If you trust it, name it as {PICKLE_PREFIX}{origin}"
        )
    models = optional("gensim.models", "gensim")
    with progress.step(f"Unpickling {origin.name}"):
        try:
            mmap = None if origin.compression else "r"
            model = models.KeyedVectors.load(str(origin.path.absolute()), mmap=mmap)
            keyed = getattr(model, "kv", getattr(model, "wv", model))
            tokens, vectors = keys_and_rows(keyed, str(origin))
            rows, dimensions = vectors.shape
        except _DAMAGE as error:
            raise UnslantError(
                f"gensim cannot load {origin} as word vectors ({error}). "
                "Keep its .npy side files beside it, or save it again."
            ) from error
    if rows != len(tokens):
        raise UnslantError(f"{origin} has {rows:,} rows but {len(tokens):,} keys. Save it again.")
    blocks = (vectors[n : n + BLOCK_ROWS] for n in range(0, rows, BLOCK_ROWS))
    store = RowStore.of(origin, (rows, dimensions), blocks)
    return StoredEmbedding(origin, GENSIM, tokens, store)


H5 = Format(
    "h5",
    "Numberbatch .h5",
    ".h5",
    _read_h5,
    claims=lambda origin: origin.start.startswith(b"\x89HDF\r\n\x1a\n"),
)
GENSIM = Format(
    "gensim",
    "gensim pickle",
    ".kv",
    _read_gensim,
    claims=lambda origin: origin.may_unpickle or bool(re.match(rb"\x80[\x02-\x05]", origin.start)),
    files=_gensim_files,
)
