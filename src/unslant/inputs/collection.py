"""Documents, queries and judgements of relevance, in the layouts of BEIR and TREC."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from unslant.errors import UnslantError
from unslant.files import user_path
from unslant.inputs.columns import Wanted, split_columns
from unslant.inputs.decoding import open_user_text, read_user_text
from unslant.inputs.delimited import find_header
from unslant.inputs.given import as_sheet, is_path
from unslant.inputs.sheet import MAX_SHEET_BYTES, Sheet
from unslant.inputs.table import JSON_LINES, PARQUET
from unslant.notices import note
from unslant.text import listed

MAX_CORPUS_BYTES = 8 * 2**30
SAMPLE = "sample"
"""Names the folder that ships with the package, unless something on disk has that name."""
SAMPLE_FOLDER = Path(__file__).with_name(SAMPLE)

_SUFFIXES = (".jsonl", ".parquet", ".csv", ".tsv")
_QRELS_IN_A_FOLDER = ("qrels.tsv", "qrels/test.tsv", "qrels/dev.tsv", "qrels.txt", "qrels.csv")
_IDS = {
    "queries": ("query_id", "query-id", "qid"),
    "documents": ("doc_id", "docid", "document_id", "corpus_id", "corpus-id"),
}
"""What a column of ids may be called, besides `id` and `_id`."""
_QRELS_COLUMNS = {
    "query-id": ("query_id", "qid", "query"),
    "corpus-id": ("corpus_id", "doc_id", "docid", "document_id", "document"),
    "score": ("relevance", "rel", "label"),
}

Qrels = dict[str, dict[str, int]]
"""For each query's id, the relevance of each document that was judged."""


@dataclass(frozen=True)
class Texts:
    """Documents or queries."""

    origin: str
    ids: Sequence[str]
    texts: Sequence[str]
    """Each after its title, as BEIR joins them."""
    names: Sequence[str] | None = None
    """The column of people's names, if there is one. A cell may be empty."""
    is_numbered: bool = False
    """No ids were given, so they are the numbers of the rows."""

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


@dataclass(frozen=True)
class Collection:
    documents: Texts
    queries: Texts
    qrels: Qrels | None = None
    """Only of queries that are in the collection."""
    warnings: tuple[str, ...] = ()

    def only(self, ids: Set[str]) -> "Collection":
        """With these documents alone, and the queries that one of them is relevant to."""
        documents = self.documents.only(ids)
        if self.qrels is None:
            return replace(self, documents=documents)
        cut = {q: {d: row[d] for d in row if d in ids} for q, row in self.qrels.items()}
        qrels = {query: row for query, row in cut.items() if max(row.values(), default=0) > 0}
        if not qrels:
            raise UnslantError(
                "None of the documents left to judge is relevant. Give more of them."
            )
        return Collection(documents, self.queries.only(qrels.keys()), qrels, self.warnings)


def read_collection(documents: Any, queries: Any = None, qrels: Any = None) -> Collection:
    """Each is a file or a table in Python. A BEIR folder as `documents` stands for all three."""
    if folder := _folder(documents):
        queries = _in_folder(folder, "queries") if queries is None else queries
        qrels = _qrels_in(folder) if qrels is None else qrels
    if queries is None:
        raise UnslantError("A search needs queries as well as documents. Add --queries FILE.")
    asked = read_texts(queries, "queries")
    corpus = read_documents(documents)
    if qrels is None:
        return Collection(corpus, asked)
    return _judged(corpus, asked, _read_qrels(qrels), str(qrels) if is_path(qrels) else "qrels")


def has_qrels(documents: Any, qrels: Any) -> bool:
    """Without reading anything."""
    return qrels is not None or bool((folder := _folder(documents)) and _qrels_in(folder))


def read_documents(documents: Any) -> Texts:
    folder = _folder(documents)
    return read_texts(_in_folder(folder, "corpus") if folder else documents, "documents")


def read_texts(given: Any, what: str) -> Texts:
    """Without ids, as in a list of strings, the texts are numbered from 1."""
    if isinstance(given, Texts):
        return given
    if isinstance(given, Mapping) and given and all(isinstance(v, Mapping) for v in given.values()):
        given = [{**row, "id": key} for key, row in given.items()]
    elif isinstance(given, Mapping) and all(isinstance(text, str) for text in given.values()):
        given = {"id": list(given), "text": list(given.values())}
    elif isinstance(given, list | tuple) and all(isinstance(text, str) for text in given):
        given = {"text": given}
    elif isinstance(given, list | tuple) and all(isinstance(row, tuple) for row in given):
        given = [dict(zip(("id", "text", "name"), row, strict=False)) for row in given]
    sheet = _plain_lines(user_path(given)) if is_path(given) else None
    sheet = sheet or as_sheet(
        given,
        what,
        "text",
        optional=("id", "title", "name"),
        aliases={"id": _IDS.get(what, ()), "text": ("query",) * (what == "queries")},
        limit=MAX_CORPUS_BYTES,
    )
    texts = sheet.columns["text"]
    if "title" in sheet.columns:
        pairs = zip(sheet.optional("title"), texts, strict=True)
        texts = [f"{title}\n{text}".strip() for title, text in pairs]
    if "" in texts:
        raise sheet.error(texts.index(""), "the text is empty. Fill it in or delete the row.")
    names = sheet.optional("name") if "name" in sheet.columns else None
    return Texts(str(sheet.path), _ids(sheet), texts, names, "id" not in sheet.columns)


def _plain_lines(path: Path) -> Sheet | None:
    """A .txt file has a text on each line, unless it has a header or tabs."""
    if path.suffix.lower() != ".txt" or not path.is_file():
        return None
    lines = enumerate(open_user_text(path, MAX_CORPUS_BYTES), start=1)
    filled = {number: line.strip() for number, line in lines if line.strip()}
    texts = list(filled.values())
    if not texts or "\t" in texts[0] or find_header(texts[:1], Wanted(["text"])):
        return None
    note(f"Read {path}: {len(texts):,} lines, each as one text.")
    return Sheet(path, list(filled), {"text": texts})


def _ids(sheet: Sheet) -> list[str]:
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
    if is_path(given) and str(given) == SAMPLE and not Path(SAMPLE).exists():
        return SAMPLE_FOLDER
    return path if is_path(given) and (path := user_path(given)).is_dir() else None


def _qrels_in(folder: Path) -> Path | None:
    return next(filter(Path.exists, map(folder.joinpath, _QRELS_IN_A_FOLDER)), None)


def _in_folder(folder: Path, stem: str) -> Path:
    for suffix in _SUFFIXES:
        if (path := folder / f"{stem}{suffix}").exists():
            return path
    raise UnslantError(
        f"{folder} has no {stem}.jsonl. Give a folder in BEIR's layout, "
        "or the files themselves as --documents and --queries."
    )


def _read_qrels(given: Any) -> Qrels:
    if isinstance(given, Mapping) and all(isinstance(row, Mapping) for row in given.values()):
        given = [(query, *judged) for query, row in given.items() for judged in row.items()]
    if isinstance(given, list) and all(isinstance(row, tuple) for row in given):
        given = [dict(zip(_QRELS_COLUMNS, row, strict=False)) for row in given]
    sheet = _headless(user_path(given)) if is_path(given) else None
    sheet = sheet or as_sheet(
        given, "qrels", "query-id", "corpus-id", optional=("score",), aliases=_QRELS_COLUMNS
    )
    pairs = zip(sheet.filled("query-id"), sheet.filled("corpus-id"), strict=True)
    grades = sheet.numbers("score") if "score" in sheet.columns and sheet.filled("score") else {}
    qrels: Qrels = {}
    for row, (query, document) in enumerate(pairs):
        grade = grades.get(row, 1.0)
        if not grade.is_integer() or abs(grade) > 1000:
            raise sheet.error(row, f"the relevance {grade:g} is no grade. Use 0, 1, 2 and so on.")
        if qrels.setdefault(query, {}).setdefault(document, int(grade)) != grade:
            problem = f"{document!r} has another relevance to {query!r} above. Keep one of them."
            raise sheet.error(row, problem)
    return qrels


def _headless(path: Path) -> Sheet | None:
    """TREC's `query 0 document relevance`, or BEIR's three columns without their header."""
    if path.suffix.lower() in (*PARQUET, *JSON_LINES) or split_columns(path)[1]:
        return None
    lines = read_user_text(path, MAX_SHEET_BYTES).splitlines()
    rows = {number: line.split() for number, line in enumerate(lines, start=1) if line.strip()}
    first = next(iter(rows.values()), [])
    if len(first) not in (3, 4) or not first[-1].lstrip("-").replace(".", "").isdigit():
        return None
    for number, row in rows.items():
        if len(row) != len(first):
            raise UnslantError(
                f"{path}, line {number}: {len(row)} fields, where the first line has "
                f"{len(first)}. Write each line as `QUERY 0 DOCUMENT RELEVANCE`."
            )
    note(f"Read {path}: {len(rows):,} judgements, with no header.")
    places = dict(zip(_QRELS_COLUMNS, (0, -2, -1), strict=True))
    columns = {name: [row[place] for row in rows.values()] for name, place in places.items()}
    return Sheet(path, list(rows), columns)


def _judged(documents: Texts, queries: Texts, qrels: Qrels, origin: str) -> Collection:
    known = set(documents.ids)
    own = {query: qrels[query] for query in queries.ids if query in qrels}
    relevant = [key for row in own.values() for key, grade in row.items() if grade > 0]
    if not own:
        raise _no_match(origin, "query", list(qrels), queries)
    if not relevant:
        raise UnslantError(
            f"{origin} gives no document a relevance above 0. Check its last column."
        )
    if known.isdisjoint(relevant):
        raise _no_match(origin, "document", relevant, documents)
    warnings = [
        f"{texts.origin} has no column `id`, so the ids in {origin} are taken for the numbers of "
        "its rows, from 1. If its ids are under another heading, name that `id`."
        for texts in (documents, queries)
        if texts.is_numbered
    ]
    if missing := sorted(set(relevant) - known):
        warnings.append(
            f"{origin} names {len(missing):,} relevant documents that {documents.origin} lacks "
            f"({listed(missing, 3)}). They count as not found."
        )
    if len(own) < len(queries):
        warnings.append(
            f"{len(queries) - len(own):,} of {len(queries):,} queries are not in {origin}, "
            "and are left out."
        )
    return Collection(documents, queries.only(own.keys()), own, tuple(warnings))


def _no_match(origin: str, kind: str, ids: list[str], texts: Texts) -> UnslantError:
    return UnslantError(
        f"No {kind} of {origin} is in {texts.origin}. Its ids are {listed(ids, 3)}, and those "
        f"are {listed(texts.ids, 3)}. Check that the files belong together, and the columns' order."
    )
