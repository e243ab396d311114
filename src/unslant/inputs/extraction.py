"""The text of one PDF, DOCX, HTML or plain file. Worker processes import this, so it is light."""

import io
import logging
import re
import signal
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

from charset_normalizer.utils import any_specified_encoding

from unslant.inputs.decoding import encoding_of, whole_characters

MAX_FILE_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 10 * 2**20
MAX_PAGES = 200
MAX_CHARACTERS = 1_000_000
MAX_SECONDS = 10

_LOCKED = "locked with a password"
_UNPACKS_TOO_FAR = f"over the limit of {MAX_UNPACKED_BYTES >> 20} MB when unpacked"
# A scan may carry a little real text, such as a page number or the scanner's stamp.
_MOST_CHARACTERS_ON_A_SCAN = 40
_DOCX_PARTS = re.compile(r"word/(header|document|footnotes|endnotes|footer)\d*\.xml")
_DOCX_ORDER = ("header", "document", "footnotes", "endnotes", "footer")
_DOCX_MARKS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HTML_BLOCK = re.compile(
    r"address|article|aside|blockquote|br|caption|d[dlt]|div|figcaption|footer|h[1-6r]|header"
    r"|legend|li|main|nav|[ou]l|option|p|pre|section|summary|table|title|tr"
)

# pypdf logs each flaw that it works around, without the file's name.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


class Unreadable(BaseException):
    """Why a file is skipped. It is no `Exception`, since pypdf catches those and carries on."""


def extract(path: Path) -> str | Unreadable:
    """One bad file must not stop a folder, so its fault is returned and not raised."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            return Unreadable(f"over the limit of {MAX_FILE_BYTES >> 20} MB")
        content = path.read_bytes()
        with _time_limit():
            text = READERS[path.suffix.lower()](content) if content else ""
    except Unreadable as reason:
        return reason
    except Exception as error:  # noqa: BLE001 (a parser may raise anything on a damaged file)
        return Unreadable(getattr(error, "strerror", None) or "damaged, or not what its name says")
    if len(text) > MAX_CHARACTERS:
        return Unreadable(f"over the limit of {MAX_CHARACTERS:,} characters")
    return whole_characters(text.replace("\0", "")).strip() or Unreadable("empty")


def can_limit_time() -> bool:
    return hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()


@contextmanager
def _time_limit() -> Iterator[None]:
    """It counts processor time, so that a busy machine skips no more files than an idle one."""

    def stop(*_: object) -> None:
        raise Unreadable(f"over the limit of {MAX_SECONDS} seconds to parse")

    if not can_limit_time():
        yield
        return
    previous = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, MAX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)


def _pdf(content: bytes) -> str:
    """The text stays as pypdf gives it, ligatures and all, as the user's search would see it."""
    import pypdf

    try:
        with pypdf.apply_configuration(zlib_maximum_output_length=MAX_UNPACKED_BYTES):
            # The reader tries the empty password, which opens a file that only restricts copying.
            pages = pypdf.PdfReader(io.BytesIO(content)).pages
            if len(pages) > MAX_PAGES:
                raise Unreadable(f"over the limit of {MAX_PAGES} pages")
            text = "\n".join(page.extract_text().strip() for page in pages)
            is_bare = sum(map(str.isalnum, text)) <= _MOST_CHARACTERS_ON_A_SCAN * len(pages)
            if is_bare and any(page.images for page in pages):
                raise Unreadable("scanned, so in need of OCR")
    except pypdf.errors.FileNotDecryptedError:
        raise Unreadable(_LOCKED) from None
    except pypdf.errors.LimitReachedError:
        raise Unreadable(f"{_UNPACKS_TOO_FAR}, or too complex") from None
    return text


def _docx(content: bytes) -> str:
    """Headers come first, since one often holds the name."""
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise Unreadable(_LOCKED)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = list(filter(None, map(_DOCX_PARTS.fullmatch, archive.namelist())))
        if not parts:
            raise ValueError("It is some other archive.")
        if sum(archive.getinfo(part[0]).file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise Unreadable(_UNPACKS_TOO_FAR)
        parts.sort(key=lambda part: (_DOCX_ORDER.index(part[1]), part[0]))
        trees = {part[0]: _xml(archive, part[0]) for part in parts}
        first = _first_page_header(archive, trees)
    texts = (_word_text(trees[name]) for name in sorted(trees, key=lambda name: name != first))
    # The first, odd and even pages may each have a copy of one header.
    return _tidy("\n".join(dict.fromkeys(texts)))


def _xml(archive: zipfile.ZipFile, name: str) -> ElementTree.Element:
    # An archive may understate a size, and entities may expand. Word's own files do neither.
    with archive.open(name) as file:
        xml = file.read(MAX_UNPACKED_BYTES)
    if b"<!ENTITY" in xml.replace(b"\0", b""):
        raise ValueError("It declares entities.")
    return ElementTree.fromstring(xml)


def _first_page_header(archive: zipfile.ZipFile, trees: dict[str, ElementTree.Element]) -> str:
    """The name of that part, if there is one. The parts' numbers do not follow the pages."""
    with suppress(KeyError, StopIteration):
        section = next(trees["word/document.xml"].iterfind(".//{*}sectPr"))
        kind = "default" if section.find("{*}titlePg") is None else "first"
        links = _xml(archive, "word/_rels/document.xml.rels")
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        for reference in section.iterfind("{*}headerReference"):
            fields = {key.rpartition("}")[2]: value for key, value in reference.items()}
            if fields["type"] == kind:
                return "word/" + targets[fields["id"]].rpartition("/")[2]
    return ""


def _word_text(element: ElementTree.Element) -> str:
    tag = element.tag.rpartition("}")[2]
    if tag == "t":
        return element.text or ""
    # These hold tab stops, a second copy of a text box, and the old place of moved text.
    if tag in ("pPr", "Fallback", "moveFrom"):
        return ""
    inner = list(map(_word_text, element))
    if tag == "tr" and not any("\n" in cell.strip() for cell in inner):
        return "\t".join(filter(None, map(str.strip, inner))) + "\n"
    text = _DOCX_MARKS.get(tag, "") + "".join(inner)
    return f"\n{text}\n" if tag == "p" else text


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._is_inside: dict[str, bool] = {}

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._is_inside[tag] = True
        if tag in ("td", "th"):
            self.pieces.append("\t")

    def handle_endtag(self, tag: str) -> None:
        self._is_inside[tag] = False
        if _HTML_BLOCK.fullmatch(tag):
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if not any(map(self._is_inside.get, ("script", "style", "template"))):
            self.pieces.append(data if self._is_inside.get("pre") else re.sub(r"\s+", " ", data))


def _html(content: bytes) -> str:
    parser = _VisibleText()
    declared = any_specified_encoding(content)
    # Browsers take Latin-1 for Windows-1252, and so pages that declare it often are.
    parser.feed(_plain(content, None if declared == "latin_1" else declared))
    parser.close()
    return _tidy("".join(parser.pieces))


def _plain(content: bytes, declared: str | None = None) -> str:
    if len(content) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"over the limit of {MAX_UNPACKED_BYTES >> 20} MB")
    if not (encoding := encoding_of(content, declared)):
        raise Unreadable("not text in UTF-8, UTF-16 or Windows-1252")
    return io.TextIOWrapper(io.BytesIO(content), encoding, "replace").read()


def _tidy(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


READERS: dict[str, Callable[[bytes], str]] = {
    ".pdf": _pdf,
    ".docx": _docx,
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
    **dict.fromkeys((".txt", ".text", ".md", ".markdown"), _plain),
}
