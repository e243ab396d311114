"""The one cache of vectors, for encoders that cost time or money."""

import hashlib
from collections.abc import MutableMapping, Sequence

import numpy as np

from unslant.encoding.encoder import TextEncoder, TextRole
from unslant.errors import UnslantError
from unslant.linalg import Floats

_TEXTS_AT_A_TIME = 1024


class CachedEncoder(TextEncoder):
    """Encodes each text once in each role. The keys are hashes, so a store holds no text."""

    def __init__(
        self, encoder: TextEncoder, store: MutableMapping[bytes, bytes] | None = None
    ) -> None:
        self.name, self.dimensions, self.encoder = encoder.name, encoder.dimensions, encoder
        self.store = {} if store is None else store

    @property
    def fingerprint(self) -> str:
        return self.encoder.fingerprint

    def knows(self, text: str) -> bool:
        return self.encoder.knows(text)

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        keys = {text: self._key(text, role) for text in texts}
        lacking = [text for text, key in keys.items() if key not in self.store]
        for start in range(0, len(lacking), _TEXTS_AT_A_TIME):
            batch = lacking[start : start + _TEXTS_AT_A_TIME]
            rows = zip(batch, self._checked(batch, role), strict=True)
            self.store.update({keys[text]: row.tobytes() for text, row in rows})
        stored = bytearray().join(self.store[keys[text]] for text in texts)
        return np.frombuffer(stored, np.float32).reshape(len(texts), self.dimensions)

    def _key(self, text: str, role: TextRole) -> bytes:
        parts = f"{self.fingerprint}\0{role}\0{text}"
        return hashlib.sha256(parts.encode("utf-8", "surrogatepass")).digest()

    def _checked(self, texts: list[str], role: TextRole) -> Floats:
        rows = np.asarray(self.encoder.encode(texts, role), dtype=np.float32)
        if rows.shape != (len(texts), self.dimensions):
            raise UnslantError(
                f"{self.name} gave vectors of shape {rows.shape} for {len(texts):,} texts. "
                f"Make it give {self.dimensions} numbers for each."
            )
        if not (finite := np.isfinite(rows).all(axis=1)).all():
            raise UnslantError(
                f"{self.name} gives {texts[int(finite.argmin())][:80]!r} a vector that is not "
                "finite. Repair the model, or get it again."
            )
        return rows
