"""The ids of a masked folder, and matching another file's ids, such as the qrels', to documents."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.files import note_written, updating
from unslant.inputs.decoding import MAX_CORPUS_BYTES
from unslant.inputs.sheet import read_sheet, write_sheet

T = TypeVar("T")

_MASKED = re.compile(r"doc-[0-9a-f]{16}")


def ids_file(masked: Path) -> Path:
    return masked.with_name(f"{masked.name.partition('.')[0]}-ids.csv")


def masked_ids(texts: Mapping[str, str], output: Path) -> list[str]:
    """An id for each file's unmasked text, since a path often holds a name.

    The key is written beside `output`. A file that is in the key already keeps its id, so that an
    edited CV takes its own place in an index.
    """
    note_written(key := ids_file(output))  # The caller has checked it, and now it may be read.
    with updating(key):
        kept = _ids_by_file(output)
        ids = [kept.get(file) or _hashed(file, text) for file, text in texts.items()]
        write_sheet(key, ("id", "file"), zip(ids, texts, strict=True))
    progress.note(f"{key.name} gives each id's file, so it may hold names.")
    return ids


def are_masked(ids: Iterable[str]) -> bool:
    return any(map(_MASKED.fullmatch, ids))


def matched_paths(keys: Iterable[str], files: Sequence[str]) -> dict[str, str]:
    """The file that each key spells, or else the key itself."""
    known, by_plain = set(files), _by_plain_path(files)
    return {key: key if key in known else by_plain.get(_plain(key), key) for key in keys}


def matched_masked(keys: Iterable[str], masked: Path) -> dict[str, str]:
    """The id of each path in a masked folder. Any other gets a number, so no warning names it."""
    ids, unknown, matched = _ids_by_file(masked), dict[str, str](), {}
    for key, file in matched_paths(keys, list(ids)).items():
        known = key if _MASKED.fullmatch(key) else ids.get(file)
        matched[key] = known or unknown.setdefault(_plain(key), f"unknown-{len(unknown) + 1}")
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


def _ids_by_file(masked: Path) -> dict[str, str]:
    if not (key := ids_file(masked)).is_file():
        return {}
    try:
        sheet = read_sheet(key, "id", "file", limit=MAX_CORPUS_BYTES)
    except UnslantError as error:
        raise UnslantError(f"{key} is no table of id and file. Restore it or delete it.") from error
    return dict(zip(sheet.filled("file"), sheet.filled("id"), strict=True))


def _hashed(file: str, text: str) -> str:
    """A hash of the path alone could be undone by trying common names."""
    return f"doc-{hashlib.sha256(ascii((file, text)).encode()).hexdigest()[:16]}"
