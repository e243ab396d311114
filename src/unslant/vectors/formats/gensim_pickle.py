"""gensim's own `.kv` and `.model` files. Read only, and only when asked for: they are pickles."""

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
from unslant.vectors.formats.format import Format, StoredEmbedding
from unslant.vectors.formats.limits import check_shape
from unslant.vectors.formats.origin import Origin
from unslant.vectors.formats.row_store import RowStore

WORD = "pickle:"
# What the pickle module's documentation says that a damaged pickle may raise, and NumPy's errors.
_DAMAGE = (
    *(pickle.UnpicklingError, AttributeError, EOFError, ImportError, LookupError),
    *(OSError, TypeError, ValueError),
)


def _files(origin: Origin) -> list[Path]:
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


def _read(origin: Origin) -> StoredEmbedding:
    if not origin.may_unpickle:
        raise UnslantError(
            f"{origin} is a pickle, and loading one runs whatever code it holds. "
            f"If you trust it, name it as {WORD}{origin}"
        )
    models = optional("gensim.models", "gensim")
    with progress.step(f"Reading {origin.name}"):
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
        check_shape(str(origin), rows, dimensions)
        if rows != len(tokens):
            raise UnslantError(
                f"{origin} has {rows:,} rows but {len(tokens):,} keys. Save it again."
            )
        store = RowStore(dimensions)
        for start in range(0, rows, BLOCK_ROWS):
            block = vectors[start : start + BLOCK_ROWS]
            store.add(block, lambda index: f"{origin}, row {len(store) + index + 1:,}")
    return StoredEmbedding(origin, GENSIM, tokens, store)


GENSIM = Format(
    "gensim",
    "gensim pickle",
    ".kv",
    _read,
    claims=lambda origin: origin.may_unpickle or bool(re.match(rb"\x80[\x02-\x05]", origin.start)),
    files=_files,
)
