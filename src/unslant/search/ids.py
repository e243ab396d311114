"""Matching the ids in another file, such as the qrels, to those of the documents."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from unslant.core.errors import UnslantError

T = TypeVar("T")

_HASHED = re.compile(r"doc-[0-9a-f]{16}")


def hashed_ids(files: Sequence[str]) -> list[str]:
    """A file's path often holds a name, so in a masked copy a hash stands for it."""
    plain = {file: key for key, file in _by_plain_path(files).items()}
    return [_hashed(plain[file]) if file in plain else _hashed_exactly(file) for file in files]


def matched_ids(keys: Iterable[str], ids: Sequence[str], *, are_paths: bool) -> dict[str, str]:
    """The id that each key has among `ids`, which may be a folder's paths or their hashes.

    Among hashes, a path that matches nothing is hashed too, so that no warning saves its name.
    """
    known, matched = set(ids), {key: key for key in keys}
    unknown = [key for key in matched if key not in known and not _HASHED.fullmatch(key)]
    if any(map(_HASHED.fullmatch, ids)):
        for key in unknown:
            exact = _hashed_exactly(key)
            matched[key] = exact if exact in known else _hashed(_plain(key))
    elif are_paths and unknown:
        files = _by_plain_path(ids)
        matched |= {key: files.get(_plain(key), key) for key in unknown}
    return matched


def under_ids(values: Mapping[str, T], ids: Mapping[str, str], origin: str) -> dict[str, T]:
    """The values under their keys' ids. Two spellings of one file must agree."""
    first: dict[str, str] = {}
    for key, value in values.items():
        if values[other := first.setdefault(ids[key], key)] != value:
            raise UnslantError(
                f"{origin} gives different values for {other!r} and {key!r}, which are one "
                "document. Keep one of them."
            )
    return {own: values[key] for own, key in first.items()}


def _by_plain_path(files: Sequence[str]) -> dict[str, str]:
    """Files such as `Lee.txt` and `lee.txt` are left out, since only their spelling parts them."""
    counts = Counter(plain := list(map(_plain, files)))
    return {key: file for key, file in zip(plain, files, strict=True) if counts[key] == 1}


def _plain(path: str) -> str:
    """Windows writes backslashes, and macOS may write an accent apart from its letter."""
    return unicodedata.normalize("NFC", path.replace("\\", "/").removeprefix("./")).casefold()


def _hashed(text: str) -> str:
    return f"doc-{hashlib.sha256(ascii(text).encode()).hexdigest()[:16]}"


def _hashed_exactly(file: str) -> str:
    return _hashed(f"exactly:{file}")
