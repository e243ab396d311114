"""From a user's file to text, or to what its JSON holds."""

import gzip
import io
import json
import math
import re
import zlib
from collections import Counter
from pathlib import Path
from typing import Any, TextIO, TypeVar

from charset_normalizer import from_bytes
from pydantic import TypeAdapter

from unslant.core.errors import UnslantError
from unslant.core.files import note_input
from unslant.core.progress import tell

MAX_LIST_BYTES = 8 * 2**20
MAX_SHEET_BYTES = 128 * 2**20
MAX_CORPUS_BYTES = 8 * 2**30
# Text packs to a tenth of its size at best, so a file that grows far more was made to fill memory.
_MOST_GROWTH = 100

T = TypeVar("T")

# Almost any bytes are valid Windows-1252, so it comes last however likely the text looks.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ACCENTED_WORD = re.compile(rb"\w{0,20}[\x80-\xff][\w\x80-\xff]{0,20}")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def open_user_text(path: Path, limit: int = MAX_LIST_BYTES) -> TextIO:
    """A file in UTF-8, UTF-16 or Windows-1252, with or without a byte order mark."""
    content = _content(path, limit)
    if not (encoding := encoding_of(content)):
        raise UnslantError(
            f"{path} is not plain text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as UTF-8 text or CSV."
        )
    if encoding == "cp1252" and (word := _ACCENTED_WORD.search(content)):
        tell(
            f"{path} is not Unicode, so it was read as Windows-1252, which gives "
            f"{word[0].decode(encoding)!r}. If that is garbled, save the file as UTF-8."
        )
    return io.TextIOWrapper(io.BytesIO(content), encoding, "replace")


def encoding_of(content: bytes, declared: str | None = None) -> str | None:
    """None if the bytes are not text. `declared` is the encoding that a web page says it has."""
    tried = [*_ENCODINGS[:-1], declared, _ENCODINGS[-1]] if declared else _ENCODINGS
    matches = from_bytes(
        content, cp_isolation=tried, threshold=math.inf, preemptive_behaviour=False
    )
    fitting = {name for match in matches for name in match.could_be_from_charset}
    encoding = min(fitting, key=tried.index, default=None)
    # Text that came out of PDFs holds a stray NUL here and there, where other data has many.
    is_binary = content.count(0) > len(content) // 200 or b"\0" * 8 in content
    if encoding is None or (encoding != "utf_16" and is_binary):
        return None
    return encoding.replace("utf_8", "utf_8_sig")


def read_user_text(path: Path, limit: int = MAX_LIST_BYTES) -> str:
    return open_user_text(path, limit).read()


def _content(path: Path, limit: int) -> bytes:
    note_input(path)
    try:
        if path.is_char_device():
            raise UnslantError(f"{path} is a device. Save the text as a file, and name that.")
        with path.open("rb") as file:
            # A pipe does not know its size, and is read up to the limit.
            size = path.stat().st_size
            if path.suffix.lower() == ".gz":
                limit = min(limit, max(MAX_SHEET_BYTES, _MOST_GROWTH * size))
                content = gzip.GzipFile(fileobj=file).read(limit + 1)
            else:
                content = b"" if size > limit else file.read((size or limit) + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnslantError(f"{path} is not a whole gzip file. Fetch or pack it again.") from error
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if max(size, len(content)) > limit:
        raise UnslantError(
            f"{path} is over the limit of {limit >> 20} MB. Check that it is the right file."
        )
    return content


def read_json(path: Path, shape: type[T], example: str) -> T:
    try:
        validated = TypeAdapter(shape).validate_python(parse_json(path, read_user_text(path)))
    except ValueError as error:
        raise UnslantError(
            f"{path} has the wrong shape or an empty entry. Write it as {example}."
        ) from error
    if not validated:
        raise UnslantError(f"{path} is empty. Write it as {example}.")
    return validated


def parse_json(path: Path, text: str, first_line: int = 1) -> Any:
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        raise UnslantError(
            f"{path}, line {first_line + error.lineno - 1}, column {error.colno}: {error.msg}. "
            "JSON takes straight double quotes, no comments and no comma after the last item."
        ) from error
    except KeyError as error:
        raise UnslantError(f"{path} has the key {error} twice. Keep one of them.") from error
    except (ValueError, RecursionError) as error:
        raise UnslantError(
            f"{path} is nested too deeply, or has too long a number. Check the file."
        ) from error


def whole_characters(text: str) -> str:
    """Replace any half of an emoji. A text that was cut may end in one, which models refuse."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\N{REPLACEMENT CHARACTER}", text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise KeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return record


_JSON = json.JSONDecoder(object_pairs_hook=_without_repeats)
