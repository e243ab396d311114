"""Matching the ids in another file, such as the qrels, to those of the documents."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

_HASHED = re.compile(r"doc-[0-9a-f]{16}")


def hashed_id(file: str) -> str:
    """A file's path often holds a name, so in a masked copy a hash stands for it."""
    return f"doc-{hashlib.sha256(ascii(file).encode()).hexdigest()[:16]}"


def matched_ids(keys: Iterable[str], ids: Sequence[str], *, are_paths: bool) -> dict[str, str]:
    """The id that each key has among `ids`, which may be a folder's paths or their hashes.

    Among hashes, a path that matches nothing is hashed too, so that no warning saves its name.
    """
    known, matched = set(ids), {key: key for key in keys}
    unknown = [key for key in matched if key not in known and not _HASHED.fullmatch(key)]
    if any(map(_HASHED.fullmatch, ids)):
        for key in unknown:
            hashes = [hashed_id(path) for path in (key, *_spellings(key))]
            matched[key] = next(filter(known.__contains__, hashes), hashes[0])
    elif are_paths and unknown:
        counts = Counter(plain := list(map(_plain, ids)))
        files = {key: file for key, file in zip(plain, ids, strict=True) if counts[key] == 1}
        matched |= {key: files.get(_plain(key), key) for key in unknown}
    return matched


def _spellings(path: str) -> tuple[str, str]:
    """Windows writes backslashes, and macOS may write an accent apart from its letter."""
    path = path.replace("\\", "/").removeprefix("./")
    return unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)


def _plain(path: str) -> str:
    return _spellings(path)[0].casefold()
