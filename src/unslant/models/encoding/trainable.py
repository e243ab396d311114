"""A network that a method may train a copy of."""

from dataclasses import dataclass
from typing import Any

from unslant.models.encoding.profile import Profile


@dataclass(frozen=True)
class Trainable:
    name: str
    model: Any
    """A `SentenceTransformer` or a `CrossEncoder`, which starts with one transformer."""
    fingerprint: str
    profile: Profile
