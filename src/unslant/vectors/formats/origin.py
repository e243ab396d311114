"""Getting at an embedding's bytes, within limits: in a file, a folder or an archive."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from unslant.core import progress
from unslant.core.errors import UnslantError
from unslant.core.text import listed

# A file past these sizes is refused, so that a damaged one costs little time or memory.
MAX_ROWS = 100_000_000
MAX_DIMENSIONS = 16_384
MAX_LINE_BYTES = 2**20
MAX_EMPTY_LINES = 10_000
MAX_TOKEN_BYTES = 4096
MAX_EXPANSION = 100
"""Real vectors unpack to between 1 and 10 times their packed size."""
EXPANSION_GRACE_BYTES = 16 * 2**20

START_BYTES = 2 * MAX_LINE_BYTES
BYTE_ORDER_MARK = b"\xef\xbb\xbf"

_MAGIC = {
    ".gz": rb"\x1f\x8b",
    ".bz2": rb"BZh[1-9](1AY&SY|\x17rE8P)",
    ".xz": rb"\xfd7zXZ\0",
    ".zip": rb"PK(\x03\x04|\x05\x06)",
}
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
# Vectors are close to noise, so higher levels take far longer to save little.
_LEVEL = 1
_BUFFER_BYTES = 4 * 2**20


def compression_of(start: bytes) -> str:
    return next((suffix for suffix, magic in _MAGIC.items() if re.match(magic, start)), "")


def unpacked_name(name: str) -> str:
    """`v.txt` for `v.txt.gz`."""
    path = PurePosixPath(name)
    return path.stem if path.suffix.lower() in _MAGIC else path.name


@dataclass(frozen=True)
class Origin:
    path: Path
    parts: tuple[str, ...] = ()
    """What followed the path after colons: a zip's member, a tensor, a vocabulary file."""
    may_unpickle: bool = False

    def __str__(self) -> str:
        return ":".join([str(self.path), *self.parts])

    @property
    def name(self) -> str:
        return ":".join([self.path.absolute().name, *self.parts])

    @cached_property
    def compression(self) -> str:
        """The usual suffix of the file's compression, which its content shows, or nothing."""
        if self.path.is_dir():
            return ""
        with self.path.open("rb") as file:
            return compression_of(file.read(10))

    @property
    def choices(self) -> tuple[str, ...]:
        """The parts that are meant for the format, which is all but a zip's member."""
        return self.parts[self.compression == ".zip" :]

    @cached_property
    def suffix(self) -> str:
        """The suffix of the unpacked file, in lower case."""
        name = unpacked_name(self.path.name)
        if self.compression == ".zip":
            with self._unpacking(), zipfile.ZipFile(self.path) as archive:
                name = self._member(archive).filename
        return PurePosixPath(name).suffix.lower()

    @cached_property
    def start(self) -> bytes:
        """The first bytes, unpacked, from which the format is recognised. A folder has none."""
        if self.path.is_dir():
            return b""
        with self.opened() as content:
            return content.read(START_BYTES)

    @cached_property
    def utf16(self) -> str | None:
        """The codec of text that is marked as UTF-16, as Excel's "Unicode Text" is."""
        with self._stored() as content:
            return {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(content.read(2))

    @contextmanager
    def opened(self, report: progress.Report = lambda share: None) -> Iterator[IO[bytes]]:
        """The unpacked content, to be read from start to end. UTF-16 comes as UTF-8."""
        with self._stored(report) as content:
            if not self.utf16:
                yield content
                return
            try:
                yield io.BufferedReader(_AsUtf8(io.TextIOWrapper(content, self.utf16, newline="")))
            except UnicodeDecodeError as error:
                raise UnslantError(
                    f"{self} is cut or damaged UTF-16 text ({error.reason}). Save it again."
                ) from error

    @contextmanager
    def _stored(self, report: progress.Report = lambda share: None) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            file = stack.enter_context(self.path.open("rb"))
            first, size = 0, self.path.stat().st_size
            content: Any = file
            with self._unpacking():
                if self.compression == ".zip":
                    archive = stack.enter_context(zipfile.ZipFile(file))
                    member = self._member(archive)
                    first, size = member.header_offset, member.compress_size
                    content = stack.enter_context(archive.open(member))
                elif self.compression:
                    opener: Any = {".gz": gzip, ".bz2": bz2, ".xz": lzma}[self.compression]
                    content = stack.enter_context(opener.open(file))
            yield io.BufferedReader(_Watched(self, content, file, first, size, report))

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except (*_DAMAGE, NotImplementedError, UnicodeDecodeError) as error:
            if not self.compression:
                raise
            raise UnslantError(
                f"{self} is a cut or damaged {self.compression[1:]} file ({error}). "
                "Download or copy it again."
            ) from error

    def _member(self, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
        members = {
            member.filename: member
            for member in archive.infolist()
            if not re.search(r"^__MACOSX/|(^|/)(\.DS_Store)?$", member.filename)
        }
        if not members:
            raise UnslantError(f"{self.path} is an empty archive. Download or copy it again.")
        if "xl/workbook.xml" in members:
            raise UnslantError(f"{self.path} is an Excel workbook. Save the sheet as CSV.")
        name = self.parts[0] if self.parts else next(iter(members))
        if name not in members or (len(members) > 1 and not self.parts):
            raise UnslantError(
                f"{self.path} holds {listed(list(members))}. "
                f"Name one of them, as in {self.path}:{next(iter(members))}"
            )
        member = members[name]
        # zipfile unpacks its other methods with no bound on memory.
        if member.flag_bits & 1 or member.compress_type > zipfile.ZIP_DEFLATED:
            raise UnslantError(f"{self} is encrypted or not packed by deflate. Unpack it first.")
        return member


class _AsUtf8(io.RawIOBase):
    def __init__(self, text: IO[str]) -> None:
        self._text, self._waiting = text, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._waiting or self._text.read(len(buffer)).encode()
        count = min(len(data), len(buffer))
        buffer[:count], self._waiting = data[:count], data[count:]
        return count


@dataclass(eq=False)
class _Watched(io.RawIOBase):
    """A stream that reports its progress and refuses to unpack without bound."""

    origin: Origin
    content: io.BufferedIOBase
    file: IO[bytes]
    first: int
    size: int
    report: progress.Report
    unpacked: int = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with self.origin._unpacking():
            count = self.content.readinto(buffer)
        self.unpacked += count
        packed = self.file.tell() - self.first
        check_expansion(str(self.origin), self.unpacked, packed)
        self.report(min(1.0, packed / max(self.size, 1)))
        return count


@contextmanager
def packing(path: Path) -> Iterator[IO[bytes]]:
    """A new file, compressed as its name says. It holds no time, so equal rows give equal bytes."""
    with ExitStack() as stack:
        file = stack.enter_context(path.open("wb"))
        output: Any = file
        match path.suffix.lower():
            case ".gz":
                output = gzip.GzipFile("", "wb", _LEVEL, file, mtime=0)
            case ".bz2":
                output = bz2.BZ2File(file, "wb")
            case ".xz":
                output = stack.enter_context(lzma.open(file, "wb", preset=0))
            case ".zip":
                archive = zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=_LEVEL)
                output = stack.enter_context(archive).open(path.stem, "w", force_zip64=True)
        yield cast(IO[bytes], stack.enter_context(output))


def check_shape(place: str, rows: int, dimensions: int) -> None:
    if not 0 < dimensions <= MAX_DIMENSIONS or not 0 <= rows <= MAX_ROWS:
        raise UnslantError(
            f"{place}: the header gives {rows:,} rows of {dimensions:,} dimensions, and the "
            f"limits are {MAX_ROWS:,} rows and 1 to {MAX_DIMENSIONS:,} dimensions. "
            "Correct the header, or get the file again."
        )


def check_expansion(place: str, unpacked: int, packed: int) -> None:
    if unpacked > EXPANSION_GRACE_BYTES + MAX_EXPANSION * packed:
        raise UnslantError(
            f"{place} unpacks to over {MAX_EXPANSION} times its size, which is the limit and "
            "far more than real vectors do. If you trust it, unpack it first."
        )


def long_line(place: str, line: int) -> UnslantError:
    return UnslantError(
        f"{place}, line {line:,} is over the limit of {MAX_LINE_BYTES:,} bytes. "
        "Check that each row ends with a line break."
    )


@contextmanager
def reading(origin: Origin) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnslantError(
            f"Cannot read {error.filename or origin}: {error.strerror or error}. "
            "Check its permissions, and the free space for temporary files."
        ) from error


@contextmanager
def unpacked(origin: Origin) -> Iterator[IO[bytes]]:
    """A plain file on this machine, which can be mapped."""
    if not origin.compression and isinstance(origin.path, Path):
        with origin.path.open("rb") as plain:
            yield plain
        return
    with tempfile.TemporaryFile() as file:
        with progress.step(f"Unpacking {origin.name}") as report, origin.opened(report) as content:
            shutil.copyfileobj(content, file, _BUFFER_BYTES)
        yield file


@contextmanager
def editable_copy(origin: Origin, path: Path) -> Iterator[IO[bytes]]:
    """An unpacked copy to edit in place. It ends up at `path`, compressed as that name says."""
    is_local = isinstance(path, Path)
    is_plain = is_local and unpacked_name(path.name) == path.name
    folder = path.parent if is_local else None
    with path.open("wb+") if is_plain else tempfile.TemporaryFile(dir=folder) as file:
        with origin.opened() as content:
            shutil.copyfileobj(content, file, _BUFFER_BYTES)
        file.flush()
        yield file
        if not is_plain:
            file.seek(0)
            with packing(path) as output:
                shutil.copyfileobj(file, output, _BUFFER_BYTES)
