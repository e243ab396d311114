"""How a file of records stores its rows, decided once from its first bytes."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from unslant.core.errors import UnslantError
from unslant.vectors.formats.dialect import PLAIN, Dialect
from unslant.vectors.formats.digits import Digits
from unslant.vectors.formats.origin import (
    BYTE_ORDER_MARK,
    MAX_LINE_BYTES,
    START_BYTES,
    Origin,
    check_shape,
    compression_of,
    long_line,
)
from unslant.vectors.formats.sniffing import FIRST_LINES, not_an_embedding, sniff

EMPTY_ROW = re.compile(rb'[\s,;|"]*+')
"""A spreadsheet saves an empty row as a line of separators."""
_COUNTS = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(\d{1,40})(?: ++|[\t,;])(\d{1,40})[ \t\r,;]*+\n")
_EXCEL_HINT = re.compile(rb'(?:\xef\xbb\xbf)?(?:"?sep=."?\r?\n)?')
_ENDS_IN_A_NUMBER = re.compile(rb'[ \t,;]"?[-+]?[\d.,]+(?:[eE][-+]?\d+)?"?\s*$')
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_EXPORT = "Export the words and their vectors as word2vec text or CSV."
# Files that people mistake for word vectors, by their first bytes.
_OTHER_FILES = {
    rb"(?i)\s*(<!doctype html|<html(?!> +-?\d)|<\?xml|<head>\s*<)": (
        "a web page, not an embedding: the download probably failed. Get it again."
    ),
    rb"\s*version https://git-lfs": "a Git LFS pointer. Run `git lfs pull` to get the vectors.",
    rb"SQLite format 3\0": f"an SQLite database, as Magnitude's files are. {_EXPORT}",
    rb"\xd0\xcf\x11\xe0": "an Excel workbook. Save the sheet as CSV.",
    rb"(RD[AX][23]\n)?X\n\0\0\0": "R's own .rds or .RData. Save the matrix with write.csv.",
    rb"ARROW1\0|FEA1\0": "a Feather (Arrow) file. Save the table as Parquet.",
    rb"MATLAB \d\.\d MAT-file": f"a MATLAB file. {_EXPORT}",
    rb"GGUF[\1-\3]\0": f"a GGUF model. {_EXPORT}",
    rb"FiFu\0": f"a finalfusion file. {_EXPORT}",
    rb"(?:[\t-~]\0){16}": "UTF-16 text without its byte order mark. Save it as UTF-8.",
    rb"%%MatrixMarket": f"a Matrix Market file. {_EXPORT}",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:\s*[\[{"\d]|\s*\[\s*\[(\s*"|-?\d[\d.e-]*,)': f"JSON. {_EXPORT}",
}


@dataclass(frozen=True)
class Layout:
    dimensions: int
    header: bytes = b""
    """What stands before the first row: the counts, or a heading. GloVe has neither."""
    promised_rows: int | None = None
    dialect: Dialect = PLAIN
    sample: tuple[bytes, ...] = ()
    """Some of the rows of text."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def digits(self) -> Digits:
        parts = ((line, self.dialect.split(line, self.dimensions)) for line in self.sample)
        numbers = [self.dialect.plain(line[part[1]]) for line, part in parts if part]
        return Digits.shown_by(b" ".join(numbers).split(b" "))

    @property
    def is_plain(self) -> bool:
        """Whether it is as word2vec or GloVe write it."""
        return self.dialect == PLAIN and (not self.header or self.promised_rows is not None)


def is_binary(origin: Origin) -> bool:
    """Whether the counts are followed by something other than lines of numbers."""
    if not (counts := _COUNTS.match(origin.start)) or origin.utf16:
        return False
    lines = _sample(origin, counts.end())

    def most(test: list[bool]) -> bool:
        return 2 * sum(test) >= len(lines)

    if most([bool(_ENDS_IN_A_NUMBER.search(line.rstrip()[-80:])) for line in lines]):
        return False
    is_printable = not any(_CONTROL.search(line) for line in lines)
    return not (is_printable and most([bool(re.search(rb"\d[.,:]\d", line)) for line in lines]))


def recognise(origin: Origin) -> Layout:
    return _layout(origin, origin.start)


@lru_cache(maxsize=1)  # Claiming, reading and copying a file each ask for its layout.
def _layout(origin: Origin, sample: bytes) -> Layout:
    _refuse_other_files(str(origin), sample)
    counts = _COUNTS.match(sample)
    if counts and counts.groups() == (b"0", b"1"):  # pandas' heading for two columns.
        counts = None
    rows = dimensions = None
    if counts:
        rows, dimensions = map(int, counts.groups())
        check_shape(f"{origin}, line 1", rows, dimensions)
        if is_binary(origin):
            return Layout(dimensions, counts[0], rows)
    start = opening.end() if (opening := counts or _EXCEL_HINT.match(sample)) else 0
    if not (lines := _sample(origin, start)):
        raise UnslantError(f"{origin} holds no vectors. Download or export it again.")
    if len(lines[0]) >= MAX_LINE_BYTES:
        raise long_line(str(origin), 1 + sample.count(b"\n", 0, start))
    ends = [line[-80:] for line in lines]
    if 2 * sum(b"\0" in end and not _ENDS_IN_A_NUMBER.search(end) for end in ends) > len(ends):
        raise not_an_embedding(origin)
    found = sniff(origin, lines, dimensions)
    if found.has_heading:
        start = sample.index(b"\n", sample.index(lines.pop(0), start)) + 1
    header = b"" if sample[:start] == BYTE_ORDER_MARK else sample[:start]
    return Layout(found.dimensions, header, rows, found.dialect, tuple(lines), found.warnings)


def _sample(origin: Origin, start: int) -> list[bytes]:
    """The first lines, and as many from further on, since a sorted file opens with odd tokens."""
    lines = origin.start[start:].split(b"\n")
    if len(origin.start) == START_BYTES and len(lines) > 1:
        lines.pop()
    lines = [line for line in lines if line and not EMPTY_ROW.fullmatch(line)]
    chosen = lines[:FIRST_LINES] + lines[FIRST_LINES :: len(lines) // FIRST_LINES + 1]
    return [line.rstrip(b" \r") for line in chosen]


def _refuse_other_files(path: str, sample: bytes) -> None:
    start = sample[:400].removeprefix(BYTE_ORDER_MARK)
    for magic, what in _OTHER_FILES.items():
        if re.match(magic, start):
            raise UnslantError(f"{path} is {what}")
    if compression_of(sample) or sample[257:263] in (b"ustar\0", b"ustar "):
        raise UnslantError(f"{path} is a tar file, or one archive in another. Unpack it first.")
    if b"\n" in sample:
        return
    if sample.count(b"\r") > 1 and b"\0" not in sample:
        raise UnslantError(f"{path} ends its lines with CR alone. Save it with LF or CRLF.")
    if len(sample) >= MAX_LINE_BYTES:
        raise long_line(path, 1)
