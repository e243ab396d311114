"""A search's documents and queries together, with their qrels and real groups."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from unslant.core.errors import UnslantError
from unslant.core.files import user_path
from unslant.core.progress import tell
from unslant.core.results.search import Skipped
from unslant.core.text import listed
from unslant.inputs.columns import split_columns
from unslant.inputs.given import as_sheet, as_words, is_path
from unslant.search import beir
from unslant.search.documents import ID_HEADINGS, Texts, beir_folder, ids_in, read_texts
from unslant.search.group_columns import NOT_GIVEN, group_columns, groups_in, no_column
from unslant.search.ids import are_masked, ids_file, under_ids
from unslant.search.qrels import Qrels, read_qrels


@dataclass(frozen=True)
class Collection:
    documents: Texts
    queries: Texts
    qrels: Qrels | None = None
    """Only of queries that are in the collection."""
    warnings: tuple[str, ...] = ()
    group_by: tuple[str, ...] = ()
    """The columns that gave the documents' groups."""

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return (*self.documents.skipped, *self.queries.skipped)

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
        queries = self.queries.only(qrels.keys())
        return replace(self, documents=documents, queries=queries, qrels=qrels)


def read_collection(
    documents: Any, queries: Any = None, qrels: Any = None, group_by: Any = None
) -> Collection:
    """Each is a path or a table in Python. A BEIR folder as `documents` stands for all three.

    `group_by` names columns of the documents or, as `FILE:COLUMN`, of a table with their ids.
    """
    table, columns = group_columns(as_words(group_by or (), "group_by"))
    # One input may lie in the folder of another, and is then no part of that.
    paths = [user_path(given) for given in (documents, queries, qrels) if is_path(given)]
    paths += [split_columns(table)[0]] if table else []
    is_named = qrels is not None
    if folder := beir_folder(documents):
        queries = folder if queries is None else queries
        if not is_named and beir.files_of(folder, "qrels"):
            qrels = beir.table_of(folder, "qrels")
    if queries is None:
        raise UnslantError("A search needs queries as well as documents. Add --queries FILE.")
    asked = read_texts(queries, "queries", paths)
    corpus = read_texts(documents, "documents", paths, () if table else columns)
    if table and columns:
        corpus = replace(corpus, groups=_groups_of_table(table, columns, corpus))
    if group_by and not corpus.groups:
        raise no_column(corpus.origin, ",".join(columns))
    collection = Collection(corpus, asked, group_by=columns)
    if qrels is None:
        return collection
    judged = read_qrels(qrels)
    if not is_named and queries is not folder and judged.keys().isdisjoint(asked.ids):
        unused = f"The qrels of {documents} are for other queries, so they are not used."
        return replace(collection, warnings=(unused,))
    return _with_qrels(collection, judged, str(qrels) if is_path(qrels) else "qrels")


def has_qrels(documents: Any, qrels: Any) -> bool:
    """Whether there are judgements of relevance. No file is read."""
    folder = beir_folder(documents)
    return qrels is not None or bool(folder and beir.files_of(folder, "qrels"))


def _groups_of_table(table: Path, columns: Sequence[str], documents: Texts) -> dict[str, str]:
    aliases = {"id": (*ID_HEADINGS["documents"], "file", "filename", "file_name", "path")}
    sheet = as_sheet(table, "group_by", "id", *columns, aliases=aliases)
    keys = ids_in(sheet)
    groups = under_ids(groups_in(sheet, columns, keys), documents.own_ids(keys), str(table))
    if len(missing := [key for key in documents.ids if key not in groups]) == len(documents):
        raise _no_match(str(table), "document", keys, documents)
    if missing:
        tell(f"{table} lacks {len(missing):,} of the documents, whose group is {NOT_GIVEN!r}.")
    return groups | dict.fromkeys(missing, " & ".join([NOT_GIVEN] * len(columns)))


def _with_qrels(collection: Collection, qrels: Qrels, origin: str) -> Collection:
    documents, queries = collection.documents, collection.queries
    known = set(documents.ids)
    own = {query: qrels[query] for query in queries.ids if query in qrels}
    relevant = [key for row in own.values() for key, grade in row.items() if grade > 0]
    if not own:
        raise _no_match(origin, "query", list(qrels), queries)
    if not relevant:
        raise UnslantError(
            f"{origin} gives no document a relevance above 0. Check its last column."
        )
    ids = documents.own_ids(key for row in own.values() for key in row)
    if known.isdisjoint(wanted := {ids[key] for key in relevant}):
        raise _no_match(origin, "document", relevant, documents)
    own = {query: under_ids(row, ids, origin) for query, row in own.items()}
    warnings = [
        f"{texts.origin} has no column `id`, so the ids in {origin} are taken for the numbers of "
        "its rows, from 1. If its ids are under another heading, name that `id`."
        for texts in (documents, queries)
        if texts.is_numbered
    ]
    if missing := sorted(wanted - known):
        warnings.append(
            f"{origin} names {len(missing):,} relevant documents that {documents.origin} lacks "
            f"({listed(missing, 3)}). They count as not found."
        )
    if len(own) < len(queries):
        warnings.append(
            f"{len(queries) - len(own):,} of {len(queries):,} queries are not in {origin}, "
            "and are left out."
        )
    return replace(
        collection, queries=queries.only(own.keys()), qrels=own, warnings=tuple(warnings)
    )


def _no_match(origin: str, kind: str, ids: list[str], texts: Texts) -> UnslantError:
    remedy = "Check that the files belong together, and the columns' order."
    if are_masked(texts.ids) and not are_masked(ids):
        key = ids_file(Path(texts.origin))
        remedy = remedy if key.is_file() else f"Put the masked file's key, {key.name}, beside it."
    return UnslantError(
        f"No {kind} of {origin} is in {texts.origin}. Its ids are {listed(ids, 3)}, and those "
        f"are {listed(texts.ids, 3)}. {remedy}"
    )
