"""How a file stores its rows, recognised from its first bytes."""

import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from unslant.errors import UnslantError

MAX_DIMENSIONS = 16_384
MAX_LINE_BYTES = 2**20
BYTE_ORDER_MARK = b"\xef\xbb\xbf"

_GZIP_MAGIC = b"\x1f\x8b"
_SAMPLE_LINES = 100
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,18}) +(\d{1,18})[ \r]*\n")
_ENDS_IN_A_NUMBER = re.compile(rb'[ \t,;]"?[-+]?[\d.,]+(?:[eE][-+]?\d+)?"?\s*$')
_NUMBER = re.compile(rb"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.I)
_FORMATS_READ = "Unslant reads word2vec binary or text, GloVe and fastText .vec, plain or gzipped."


@dataclass(frozen=True)
class Layout:
    binary: bool
    dimensions: int
    header: bytes = b""
    """The first line as stored. GloVe has none."""
    promised_rows: int | None = None
    decimals: int | None = None
    """For text in which every number has the same count of decimals, that count."""

    @property
    def name(self) -> str:
        if self.binary:
            return "word2vec binary"
        return "word2vec text" if self.header else "GloVe text"


@dataclass(frozen=True)
class Chunk:
    """A stretch of a file: `lead + b"".join(records)` gives its bytes back."""

    lead: bytes
    records: list[bytes]
    position: int
    """The line (text) or row (binary) of the first record, counted from one."""


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == _GZIP_MAGIC


@contextmanager
def opened(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The file's content, decompressed, and the file itself, whose position shows progress."""
    try:
        with path.open("rb") as file:
            content = gzip.GzipFile(fileobj=file) if is_gzipped(path) else file
            yield cast(IO[bytes], content), file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UnslantError(
            f"{path} is a cut or damaged gzip file ({error}). Download or copy it again."
        ) from error


def recognise(path: Path) -> Layout:
    with opened(path) as (content, _):
        sample = content.read(2 * MAX_LINE_BYTES)
    _refuse_other_files(path, sample)
    header = _HEADER.match(sample)
    body = sample[header.end() :] if header else sample.removeprefix(BYTE_ORDER_MARK)
    lines = body.split(b"\n")
    if len(sample) == 2 * MAX_LINE_BYTES and len(lines) > 1:
        lines.pop()
    lines = [line.rstrip(b" \r") for line in lines if line.strip()][:_SAMPLE_LINES]
    if not lines:
        raise UnslantError(f"{path} holds no vectors. Download or export it again.")
    is_text = 2 * sum(bool(_ENDS_IN_A_NUMBER.search(line[-80:])) for line in lines) >= len(lines)
    if not header:
        if not is_text:
            raise UnslantError(f"{path} is not an embedding file. {_FORMATS_READ}")
        dimensions = _usual_width(path, lines)
        return Layout(False, dimensions, decimals=_usual_decimals(lines, dimensions))

    rows, dimensions = int(header[1]), int(header[2])
    if not 0 < dimensions <= MAX_DIMENSIONS:
        raise UnslantError(
            f"{path}, line 1: the header gives {dimensions:,} dimensions, and the limits are "
            f"1 to {MAX_DIMENSIONS:,}. Check that it reads `rows dimensions`."
        )
    if not is_text:
        return Layout(True, dimensions, header[0], rows)
    if (width := _usual_width(path, lines)) > dimensions:
        raise UnslantError(
            f"{path}, line 1: the header gives {dimensions} dimensions, but the rows have "
            f"{width} numbers. Correct the header."
        )
    return Layout(False, dimensions, header[0], rows, _usual_decimals(lines, dimensions))


def _refuse_other_files(path: Path, sample: bytes) -> None:
    start = sample.removeprefix(BYTE_ORDER_MARK).lstrip()[:200].lower()
    if re.match(rb"<!doctype html|<html(?!> +-?\d)|<\?xml|<head>\s*<", start):
        raise UnslantError(
            f"{path} is a web page, not an embedding: the download probably failed. Get it again."
        )
    if start.startswith(b"version https://git-lfs"):
        raise UnslantError(f"{path} is a Git LFS pointer. Run `git lfs pull` to get the vectors.")
    if sample.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UnslantError(f"{path} is UTF-16 text. Save it as UTF-8.")
    if sample.startswith((b"PK\x03\x04", b"BZh9", b"\xfd7zXZ")):
        raise UnslantError(f"{path} is a zip, bz2 or xz archive. Unpack it first.")
    if b"\n" not in sample and sample.count(b"\r") > 1:
        raise UnslantError(f"{path} ends its lines with CR alone. Save it with LF or CRLF.")


def _usual_width(path: Path, lines: list[bytes]) -> int:
    """The commonest count of numbers on a line, since a token may itself hold spaces or digits."""

    def width(line: bytes) -> int:
        fields = line.split(b" ")[:0:-1]
        return next((n for n, f in enumerate(fields) if not _NUMBER.fullmatch(f)), len(fields))

    ((usual, _),) = Counter(map(width, lines)).most_common(1)
    if not 0 < usual <= MAX_DIMENSIONS or any(b"  " in line[-12:] for line in lines[:1]):
        raise UnslantError(
            f"{path}: a row must be a token and 1 to {MAX_DIMENSIONS:,} numbers with one space "
            "between them. Replace any tabs, commas, quotes or double spaces, and write "
            "decimals with a point."
        )
    return usual


def _usual_decimals(lines: list[bytes], dimensions: int) -> int | None:
    fields = [field for line in lines for field in line.split(b" ")[-dimensions:]]
    decimals = {len(field.partition(b".")[2]) for field in fields}
    return decimals.pop() if len(decimals) == 1 and b"e" not in b"".join(fields).lower() else None
