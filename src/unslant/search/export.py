"""Texts that leave the audit: rewrites for a person to read, and all that must be embedded."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import HashingVectorizer

from unslant.core.errors import UnslantError
from unslant.core.files import replacing
from unslant.core.linalg import Floats
from unslant.inputs.decoding import MAX_CORPUS_BYTES
from unslant.inputs.given import as_sheet
from unslant.inputs.sheet import write_sheet
from unslant.lexicon.model_words import tokenisable
from unslant.models.encoding.encoder import Prefixes, TextEncoder, TextRole
from unslant.search.design import Design
from unslant.vectors.stores.reading import VectorFile

_SUFFIXES = (".jsonl", ".csv", ".parquet")


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise UnslantError(
            f"Cannot write texts to {path}. End its name in .jsonl, .csv or .parquet."
        )


def write_table(path: Path, table: pl.DataFrame) -> None:
    if path.suffix.lower() == ".csv":
        write_sheet(path, table.columns, table.iter_rows())
        return
    with replacing(path) as temporary:
        (table.write_ndjson if path.suffix.lower() == ".jsonl" else table.write_parquet)(temporary)


def rewrites_table(design: Design, documents: Iterable[int]) -> pl.DataFrame:
    """Each document as it was given, and then as each group."""
    corpus = design.collection.documents

    def rows(document: int) -> Iterator[tuple[str, ...]]:
        start = (corpus.ids[document], "yes" if design.is_found(document) else "no")
        yield *start, "as given", "", corpus.texts[document]
        for group, text in enumerate(design.versions(document)):
            yield *start, design.contrast.groups[group], design.label(document, group), text

    cells = [tuple(map(tokenisable, row)) for document in documents for row in rows(document)]
    return pl.DataFrame(cells, ["id", "found", "group", "as", "text"], orient="row")


def documents_to_export(design: Design) -> list[int]:
    """With no vectors to go by, the relevant documents, or those with most of a query's words."""
    corpus = design.collection.documents
    if len(corpus) <= design.sample:
        return list(range(len(corpus)))
    if design.relevant:
        return design.first_of((d for own in design.relevant for d in own), design.sample)
    words = HashingVectorizer(stop_words="english", alternate_sign=False)
    documents, best_rank = words.transform(corpus.texts), np.full(len(corpus), np.inf)
    for query in words.transform(design.collection.queries.texts):
        best = np.argsort(-(documents @ query.T).toarray()[:, 0], kind="stable")[: design.sample]
        best_rank[best] = np.minimum(best_rank[best], np.arange(len(best)))
    return [int(place) for place in np.argsort(best_rank, kind="stable")[: design.sample]]


def texts_to_embed(
    design: Design, prefixes: Prefixes, further: Iterable[tuple[str, str]] = ()
) -> pl.DataFrame:
    """Each once, with its prefix. An id is a hash, so an edited text gets no old vector."""
    chosen = documents_to_export(design)
    queries = [*design.collection.queries.texts]
    documents = [*design.collection.documents.texts]
    for document in chosen:
        documents += design.versions(document)
        documents += design.controls(document) if design.are_controlled(np.array(document)) else ()
        queries += design.lookups([document])
    rows = {
        _id_of(prefix + text, role): (role, tokenisable(prefix + text))
        for role, prefix, texts in zip(
            ("query", "document"), prefixes, (queries, documents), strict=True
        )
        for text in texts
    }
    rows |= {_id_of(text, role): (role, tokenisable(text)) for role, text in further}
    return pl.DataFrame(
        [(key, *row) for key, row in rows.items()], ["id", "role", "text"], orient="row"
    )


class Recorder(TextEncoder):
    """Notes each role and text that a method asks for, and answers with noise."""

    name, dimensions, fingerprint = "the export", 8, ""

    def __init__(self) -> None:
        self.texts: list[tuple[str, str]] = []
        self._random = np.random.default_rng(0)

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        self.texts += [(role, text) for text in texts]
        return self._random.standard_normal((len(texts), self.dimensions), np.float32)


class ExportedVectors(TextEncoder):
    """The vectors of the exported texts, as an encoder that has no others."""

    def __init__(self, vectors: Any, texts: Any) -> None:
        sheet = as_sheet(texts, "texts", "id", limit=MAX_CORPUS_BYTES)
        ids, self._origin = sheet.filled("id"), sheet.path
        file = VectorFile(vectors, ids, str(sheet.path))
        places, rows = map(np.concatenate, zip(*file.blocks(ids), strict=True))
        self.name, self.dimensions, self._rows = file.name, rows.shape[1], rows
        self._row_of = {ids[place]: row for row, place in enumerate(places)}

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self._rows.data).hexdigest()

    def encode(self, texts: Sequence[str], role: TextRole = "text") -> Floats:
        try:
            rows: Floats = self._rows[[self._row_of[_id_of(text, role)] for text in texts]]
        except KeyError:
            raise UnslantError(
                f"{self._origin} lacks a text that this audit needs. Give the same files and "
                "options as to --export, with no word tests, or export again. An export is for "
                "`run` if it had --for-map, and otherwise for `audit`."
            ) from None
        return rows


def _id_of(text: str, role: str) -> str:
    digest = hashlib.sha256(f"{role}\0{text}".encode("utf-8", "surrogatepass")).hexdigest()
    return f"{role[0]}-{digest[:20]}"
