"""The documents and queries of a search, from a folder, a table or Python objects."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.files import user_path
from unslant.core.progress import tell
from unslant.core.results.search import Skipped
from unslant.core.text import listed
from unslant.inputs.columns import Header
from unslant.inputs.decoding import MAX_CORPUS_BYTES
from unslant.inputs.folder import read_folder, walk
from unslant.inputs.given import as_words, is_path
from unslant.inputs.sheet import Sheet
from unslant.inputs.table import is_collection, is_frame, suffix_of
from unslant.search import beir
from unslant.search.group_columns import groups_in
from unslant.search.ids import are_masked, matched_masked, matched_paths

_SAMPLE = "sample"
"""Names the folder that ships with the package, unless something on disk has that name."""
ID_HEADINGS = {
    "queries": ("query_id", "query-id", "qid"),
    "documents": ("doc_id", "docid", "docno", "document_id", "corpus_id", "corpus-id"),
}
"""What a column of ids may be called, besides `id` and `_id`."""
_TEXTS = ("contents", "content", "page_content", "body")
_NAMES = ("full_name", "fullname", "candidate_name", "applicant_name")
_ID_AND_TEXT = re.compile(r"[^\s\d]*\d\S*\t[^\t]+")
_BULLET = re.compile(r"[-*\N{BULLET}] ")
_LINES_OF_A_PAGE = 200
_ID_AND_URL = re.compile(r"\S+\thttps?://\S+\t.*")


@dataclass(frozen=True)
class Texts:
    """Documents or queries."""

    origin: str
    ids: Sequence[str]
    texts: Sequence[str]
    """Each text follows its title, as BEIR joins them."""
    names: Sequence[str] | None = None
    """The column of people's names, if there is one. A cell may be empty."""
    is_numbered: bool = False
    """No ids were given, so they are the numbers of the rows."""
    skipped: tuple[Skipped, ...] = ()
    row_ids: Sequence[str] = ()
    """The id of each row of a table, even of those that were skipped, as stored vectors have."""
    groups: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Each id's real group, if columns were named for that. It is never embedded."""

    def __len__(self) -> int:
        return len(self.ids)

    def only(self, ids: Set[str]) -> "Texts":
        places = [place for place, key in enumerate(self.ids) if key in ids]
        return replace(
            self,
            ids=[self.ids[n] for n in places],
            texts=[self.texts[n] for n in places],
            names=self.names and [self.names[n] for n in places],
        )

    def name_at(self, place: int) -> str | None:
        return (self.names[place] or None) if self.names else None

    def own_ids(self, keys: Iterable[str]) -> dict[str, str]:
        """The id that each key of another file has here."""
        ids = [*self.ids, *(each.id for each in self.skipped)]
        if not self.row_ids:
            return matched_paths(keys, ids)
        own, known = {key: key for key in keys}, set(ids)
        if (others := [key for key in own if key not in known]) and are_masked(ids):
            own |= matched_masked(others, Path(self.origin))
        return own


def files_behind(place: Path) -> list[Path]:
    """The files that are read of a table or a folder, in order."""
    if folder := beir_folder(place):
        return [f for part in ("corpus", "queries", "qrels") for f in beir.files_of(folder, part)]
    if folder := _folder(place):
        return [
            path for path, fault in walk(folder, set()) if not fault and os.access(path, os.R_OK)
        ]
    return [place] if place.is_file() else []


def read_documents(documents: Any) -> Texts:
    return read_texts(documents, "documents")


def read_texts(
    given: Any, what: str, without: Sequence[Path] = (), group_by: Sequence[str] = ()
) -> Texts:
    """Without ids, as in a list of strings, the texts are numbered from 1."""
    if isinstance(given, Texts):
        return given
    if folder := beir_folder(given):
        given = beir.table_of(folder, "corpus" if what == "documents" else what)
    elif folder := _folder(given):
        files, skipped = read_folder(folder, without)
        return Texts(str(folder), list(files), list(files.values()), skipped=skipped)
    elif is_path(given) and suffix_of(Path(given)) in (".pdf", ".docx", ".html", ".md"):
        raise UnslantError(f"{given} is one text. Give the folder that holds all the {what}.")
    sheet = beir.read_part(
        _as_table(given, what),
        what,
        "text",
        optional=("id", "title", "name", *group_by),
        aliases=aliases_of(what),
        assume_header=_header_of_texts,
        limit=MAX_CORPUS_BYTES,
    )
    texts = sheet.columns["text"]
    is_lines = is_path(given) and suffix_of(Path(given)) == ".txt" and "id" not in sheet.columns
    if is_lines and _is_one_text(texts):
        raise UnslantError(
            f"{given} looks like one text, and a .txt file has one of the {what} on each line. Put "
            "it in a folder and give that, or save the lines as a .csv with the heading `text`."
        )
    if "title" in sheet.columns:
        pairs = zip(sheet.optional("title"), texts, strict=True)
        texts = [f"{title}\n{text}".strip() for title, text in pairs]
    names = sheet.optional("name") if "name" in sheet.columns else None
    ids = ids_in(sheet)
    read = Texts(str(sheet.path), ids, texts, names, "id" not in sheet.columns, row_ids=ids)
    read = replace(read, groups=groups_in(sheet, group_by, ids)) if group_by else read
    return _without_empty(read) if "" in texts else read


def _is_one_text(lines: Sequence[str]) -> bool:
    """A job advert has a title, and then bullets or a paragraph."""
    if not 1 < len(lines) <= _LINES_OF_A_PAGE or len(lines[0].split()) > 6 or lines[0][-1:] in ".?":
        return False
    bullets = sum(bool(_BULLET.match(line)) for line in lines)
    has_prose = any(len(line.split()) > 12 and ". " in line for line in lines)
    return has_prose or (bullets > 1 and not _BULLET.match(lines[0]))


def aliases_of(what: str) -> dict[str, tuple[str, ...]]:
    """The other headings that each column of the documents or the queries may have."""
    texts = ("query", *_TEXTS) if what == "queries" else _TEXTS
    return {"id": ID_HEADINGS[what], "name": _NAMES, "text": texts}


def _without_empty(read: Texts) -> Texts:
    empty = [key for key, text in zip(read.ids, read.texts, strict=True) if not text]
    if len(empty) == len(read):
        raise UnslantError(f"Every text of {read.origin} is empty. Check its column `text`.")
    tell(f"{read.origin}: Skipped {len(empty):,} with no text: {listed(empty)}.")
    skipped = tuple(Skipped(id=key, reason="empty") for key in empty)
    return replace(read.only(set(read.ids).difference(empty)), skipped=skipped)


def _as_table(given: Any, what: str) -> Any:
    """Texts by id, bare texts and (id, text, name)s, in a form that the table reader takes."""
    if isinstance(given, Mapping):
        if given and all(isinstance(row, Mapping) for row in given.values()):
            return [{**row, "id": key} for key, row in given.items()]
        if all(isinstance(text, str) for text in given.values()):
            return {"id": list(given), "text": list(given.values())}
        return given
    if is_frame(given) or not is_collection(given):
        return given
    rows = list(given)
    if not rows or any(isinstance(row, str) for row in rows):
        return {"text": as_words(given if isinstance(given, Set) else rows, what)}
    if all(isinstance(row, tuple) for row in rows):
        return [dict(zip(("id", "text", "name"), row, strict=False)) for row in rows]
    return rows


def _header_of_texts(path: Path, first_line: str) -> Header | None:
    """A text on each line of a .txt file, or MS MARCO's passages or documents."""
    suffix = suffix_of(path)
    if suffix == ".txt" and "\t" not in first_line:
        return Header(0, "\t", ["text"], has_quoting=False)
    if suffix == ".tsv" and _ID_AND_URL.fullmatch(first_line):
        return Header(0, "\t", ["id", "url", "title", "text"], has_quoting=False)
    # A heading seldom has a digit, and an id nearly always has.
    if suffix in (".txt", ".tsv") and _ID_AND_TEXT.fullmatch(first_line):
        return Header(0, "\t", ["id", "text"], has_quoting=False)
    return None


def ids_in(sheet: Sheet) -> list[str]:
    if "id" not in sheet.columns:
        return [str(number + 1) for number in range(len(sheet.lines))]
    ids = sheet.filled("id")
    if len(set(ids)) < len(ids):
        repeated = next(key for key, count in Counter(ids).items() if count > 1)
        first = ids.index(repeated)
        raise sheet.error(
            ids.index(repeated, first + 1),
            f"the id {repeated!r} is also on {sheet.unit} {sheet.lines[first]}. "
            "Give each row an id of its own.",
        )
    return ids


def _folder(given: Any) -> Path | None:
    if is_path(given) and str(given) == _SAMPLE and not Path(_SAMPLE).exists():
        return beir.SAMPLE_FOLDER
    return path if is_path(given) and (path := user_path(given)).is_dir() else None


def beir_folder(given: Any) -> Path | None:
    folder = _folder(given)
    return folder if folder and beir.files_of(folder, "corpus") else None


def digest(text: str) -> str:
    """A fix keeps one of each text that it learned from, so that no audit judges it on those.

    Copies of a text that differ in spacing or case share a digest.
    """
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
