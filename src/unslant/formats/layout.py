"""How a word2vec, GloVe or .vec file stores its rows, recognised from its first bytes."""

import re
from collections import Counter
from dataclasses import dataclass, field

from unslant.errors import UnslantError
from unslant.formats.digits import Digits
from unslant.formats.limits import MAX_DIMENSIONS, MAX_LINE_BYTES, check_shape, long_line
from unslant.formats.origin import START_BYTES, Origin, compression_of

BYTE_ORDER_MARK = b"\xef\xbb\xbf"

_SAMPLE_LINES = 100
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,40}) +(\d{1,40})[ \r]*\n")
_ENDS_IN_A_NUMBER = re.compile(rb'[ \t,;]"?[-+]?[\d.,]+(?:[eE][-+]?\d+)?"?\s*$')
_NUMBER = re.compile(rb"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.I)
_FORMATS_READ = "`unslant convert --help` lists the formats."


@dataclass(frozen=True)
class Layout:
    binary: bool
    dimensions: int
    header: bytes = b""
    """The first line as stored. GloVe has none."""
    promised_rows: int | None = None
    digits: Digits = field(default_factory=Digits)


def recognise(origin: Origin) -> Layout:
    path, sample = str(origin), origin.start
    _refuse_other_files(path, sample)
    header = _HEADER.match(sample)
    if header:
        check_shape(f"{path}, line 1", int(header[1]), int(header[2]))
    body = sample[header.end() :] if header else sample.removeprefix(BYTE_ORDER_MARK)
    lines = body.split(b"\n")
    if len(sample) == START_BYTES and len(lines) > 1:
        lines.pop()
    lines = [line.rstrip(b" \r") for line in lines if line.strip()][:_SAMPLE_LINES]
    if not lines:
        raise UnslantError(f"{path} holds no vectors. Download or export it again.")
    is_text = 2 * sum(bool(_ENDS_IN_A_NUMBER.search(line[-80:])) for line in lines) >= len(lines)
    if not header:
        if not is_text:
            raise UnslantError(f"{path} is not an embedding file. {_FORMATS_READ}")
        dimensions = _usual_width(path, lines)
        return Layout(False, dimensions, digits=_digits(lines, dimensions))

    rows, dimensions = int(header[1]), int(header[2])
    if not is_text:
        return Layout(True, dimensions, header[0], rows)
    if (width := _usual_width(path, lines)) > dimensions:
        raise UnslantError(
            f"{path}, line 1: the header gives {dimensions} dimensions, but the rows have "
            f"{width} numbers. Correct the header."
        )
    return Layout(False, dimensions, header[0], rows, _digits(lines, dimensions))


def _refuse_other_files(path: str, sample: bytes) -> None:
    start = sample.removeprefix(BYTE_ORDER_MARK).lstrip()[:200].lower()
    if re.match(rb"<!doctype html|<html(?!> +-?\d)|<\?xml|<head>\s*<", start):
        raise UnslantError(
            f"{path} is a web page, not an embedding: the download probably failed. Get it again."
        )
    if start.startswith(b"version https://git-lfs"):
        raise UnslantError(f"{path} is a Git LFS pointer. Run `git lfs pull` to get the vectors.")
    if sample.startswith(b"PAR1\x15"):
        raise UnslantError(
            f"{path} is Parquet, which only `unslant apply` reads. Name the model or the word "
            "vectors that it came from."
        )
    if sample.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UnslantError(f"{path} is UTF-16 text. Save it as UTF-8.")
    if compression_of(sample) or sample[257:263] in (b"ustar\0", b"ustar "):
        raise UnslantError(f"{path} is a tar file, or one archive in another. Unpack it first.")
    if b"\n" not in sample and sample.count(b"\r") > 1:
        raise UnslantError(f"{path} ends its lines with CR alone. Save it with LF or CRLF.")
    if b"\n" not in sample and len(sample) >= MAX_LINE_BYTES:
        raise long_line(path, 1)


def _usual_width(path: str, lines: list[bytes]) -> int:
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


def _digits(lines: list[bytes], dimensions: int) -> Digits:
    return Digits.shown_by([part for line in lines for part in line.split(b" ")[-dimensions:]])
