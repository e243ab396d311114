"""Texts that leave the audit: rewrites for a person to read, and all that must be embedded."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import HashingVectorizer

from unslant.core.errors import UnslantError
from unslant.core.files import check_outputs
from unslant.core.linalg import Floats, unit
from unslant.inputs.decoding import MAX_CORPUS_BYTES
from unslant.inputs.editing import write_frame
from unslant.inputs.given import as_sheet, is_path
from unslant.inputs.sheet import FORMULA
from unslant.inputs.table import kind_of
from unslant.lexicon.model_words import tokenisable
from unslant.models.encoding.encoder import TextEncoder, TextRole
from unslant.search.design import Design
from unslant.search.pipeline import Pipeline
from unslant.vectors.stores.reading import VectorFile

_SUFFIXES = (".jsonl", ".csv", ".parquet")
_CHECKED = 200
_FEWEST_CHECKED = 8
_LEAST_AGREEMENT = 0.7
"""Rows in another order give 0.5, and a model's own nearly 1."""


def check_output(path: Path, force: bool) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise UnslantError(
            f"Cannot write texts to {path}. End its name in .jsonl, .csv or .parquet."
        )
    check_outputs([path], None, [], replace=force)


def write_texts(path: Path, table: pl.DataFrame) -> None:
    """A text must be embedded as it is, so a CSV cannot hold one that would need escaping."""
    if kind_of(path) == "CSV" and any(map(FORMULA.match, table["text"])):
        raise UnslantError(
            f"Cannot write {path}: a text starts with =, +, - or @, which a spreadsheet would run "
            "as a formula. End its name in .jsonl or .parquet."
        )
    write_frame(path, table, for_excel=False)


def rewrites_table(design: Design, documents: Iterable[int]) -> pl.DataFrame:
    """Each document as it was given, and then as each group of each signal, in the first pass."""
    corpus = design.collection.documents

    def rows(document: int) -> Iterator[tuple[str, ...]]:
        for each in design.assignments:
            start = corpus.ids[document], "yes" if each.is_found(document) else "no"
            kind = "names" if each.signal.is_names else next(iter(each.signal.kinds))
            if each is design.lead:
                yield *start, "as given", "", corpus.texts[document], ""
            for group, title in enumerate(each.signal.groups):
                yield (
                    *start,
                    title,
                    each.label(document, group),
                    each.version(document, group),
                    kind,
                )

    cells = [tuple(map(tokenisable, row)) for document in documents for row in rows(document)]
    return pl.DataFrame(cells, ["id", "found", "group", "as", "text", "signal"], orient="row")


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
    design: Design, pipeline: Pipeline, passes: int, further: Iterable[tuple[str, str]] = ()
) -> pl.DataFrame:
    """Each once, with its prefix. An id is a hash, so an edited text gets no old vector."""
    chosen = documents_to_export(design)
    queries = [*design.collection.queries.texts]
    documents = [*design.collection.documents.texts]
    writers = design.writers(passes)
    for document in chosen:
        documents += [write(document) for write in writers]
        queries += design.lookups([document], 1)[0]
    documents = [piece for text in documents for piece in pipeline.pieces(text)]
    rows = {
        _id_of(prefix + text, role): (role, tokenisable(prefix + text))
        for role, prefix, texts in zip(
            ("query", "document"), pipeline.prefixes, (queries, documents), strict=True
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
        self._goes_by_order = not is_path(vectors) or str(vectors).lower().endswith(".npy")

    def check_order(self, design: Design, pipeline: Pipeline, passes: int) -> None:
        """Refuse vectors that have come apart from their texts.

        If they have not, a text is nearer to its own rewrite than to those of others.
        """
        pairs, agreement = list(islice(_similar_texts(design, pipeline), _CHECKED)), 1.0
        if len(pairs) >= _FEWEST_CHECKED:
            old, new = (unit(self.encode(texts, "document")) for texts in zip(*pairs, strict=True))
            cosines = old @ new.T
            agreement = (cosines.diagonal()[:, None] >= cosines - 1e-6).mean()
        ids = texts_to_embed(design, pipeline, passes)["id"]
        rows = [self._row_of.get(key, -1) for key in ids]
        is_reordered = self._goes_by_order and -1 not in rows and rows != sorted(rows)
        if is_reordered or agreement < _LEAST_AGREEMENT:
            raise UnslantError(
                f"The rows of {self._origin} or of {self.name} are not in the order of the export. "
                "Keep both in that order, or save each vector with its text's id."
            )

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


def _similar_texts(design: Design, pipeline: Pipeline) -> Iterator[tuple[str, str]]:
    """The start of each document as given and as rewritten, if they share most of their words."""
    for document in documents_to_export(design):
        both = design.given.fixed.texts[document], design.names.version(document, 1)
        old, new = (pipeline.pieces(text)[0] for text in both)
        if old != new and 2 * len(set(old.split()) & set(new.split())) > len(set(new.split())):
            yield pipeline.prefixes[1] + old, pipeline.prefixes[1] + new


def _id_of(text: str, role: str) -> str:
    digest = hashlib.sha256(f"{role}\0{text}".encode("utf-8", "surrogatepass")).hexdigest()
    return f"{role[0]}-{digest[:20]}"
