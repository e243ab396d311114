"""Which documents a fix learns from. It keeps their digests, so that no audit judges it on them."""

import hashlib
from collections.abc import Set

from unslant.search.documents import Texts


def digest(text: str) -> str:
    """Copies of a text that differ in spacing or case share one."""
    plain = " ".join(text.casefold().split()).encode("utf-8", "surrogatepass")
    return hashlib.sha256(plain).hexdigest()[:16]


def to_learn_from(documents: Texts, most: int, seed: int) -> dict[str, int]:
    """At most half of the distinct texts: each one's digest, and its place."""
    places = {digest(text): place for place, text in enumerate(documents.texts)}
    order = sorted(places, key=lambda key: digest(f"{seed} {key}"))
    return {key: places[key] for key in order[: max(0, min(most, len(places) // 2))]}


def unseen_ids(documents: Texts, learned: Set[str]) -> list[str]:
    pairs = zip(documents.ids, documents.texts, strict=True)
    return [key for key, text in pairs if digest(text) not in learned]
