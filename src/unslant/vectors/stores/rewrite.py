"""Applying a transform to stored vectors, file by file and in a stream."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from unslant.core import progress
from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.files import replacing
from unslant.core.linalg import Floats, Indices
from unslant.core.results.audit import Treatment
from unslant.core.vocabulary import fold, fold_all
from unslant.vectors.formats import parquet_io, vocabulary_file
from unslant.vectors.formats.format import RowStore
from unslant.vectors.formats.matrix import NPY
from unslant.vectors.formats.origin import Origin, reading
from unslant.vectors.formats.registry import FORMATS, format_of
from unslant.vectors.stores import remote
from unslant.vectors.stores.copying import write_all
from unslant.vectors.stores.dataset import Dataset
from unslant.vectors.stores.part import Columns, NpyPart, ParquetPart, Part
from unslant.vectors.transform.space import Space
from unslant.vectors.transform.transform import Transform


@dataclass(frozen=True)
class Corpus:
    """A Parquet file, a folder of them, or a `.npy` matrix with no vocabulary."""

    path: Path
    parts: tuple[ParquetPart, ...] | tuple[NpyPart]
    dataset: Dataset | None = None


def open_corpus(path: Path, dimensions: int, named: Columns) -> Corpus | None:
    """None if the path is not a corpus. Only headers and footers are read."""
    origin = Origin(path)
    with reading(origin):
        if path.is_dir():
            if format_of(origin) or not (dataset := Dataset.open(path)).data:
                return None
            parts: list[ParquetPart] = []
            for file in dataset.data:
                parts.append(ParquetPart.open(path / file, named, dimensions))
                named = replace(named, vectors=parts[0].column)
            return Corpus(path, tuple(parts), dataset)
        if path.is_file() and parquet_io.is_parquet(path):
            if named == Columns() and _has_a_column_a_dimension(path, dimensions):
                return None
            return Corpus(path, (ParquetPart.open(path, named, dimensions),))
        if path.is_file() and named == Columns() and _is_bare(origin):
            return Corpus(path, (NpyPart.open(path),))
    return None


def _has_a_column_a_dimension(path: Path, dimensions: int) -> bool:
    """Whether it is a pandas frame of word vectors, which the word formats read."""
    with parquet_io.opened(path) as file:
        kinds = file.schema_arrow.types
    floats = sum(map(parquet_io.arrow().types.is_floating, kinds))
    return floats >= dimensions and not any(map(parquet_io.holds_vectors, kinds))


def _is_bare(origin: Origin) -> bool:
    """Whether this is a `.npy` file with no vocabulary beside it."""
    beside = (origin.path.parent / name for name in vocabulary_file.usual_names(origin.path.name))
    return NPY.claims(origin) and not any(path.is_file() for path in beside)


def apply_to_corpus(
    transform: Transform,
    space: Space,
    corpus: Corpus,
    output: Path,
    scheduler: str | None,
    check_texts: Callable[[], tuple[str, ...] | None] = lambda: None,
) -> tuple[Embedding, Treatment]:
    """Write the transformed corpus. Returns its vectors, still unread, and what was done.

    `check_texts` gives its warnings, or None if it had nothing to check.
    """
    _check_name(corpus, output)
    for part in corpus.parts:
        part.applied.refuse_second_pass(part.path, transform)
    warnings = _check(transform, space, corpus)
    warnings = warnings if (by_texts := check_texts()) is None else by_texts
    records = {applied: applied.then(transform) for applied in {p.applied for p in corpus.parts}}
    parts = [replace(part, applied=records[part.applied]) for part in corpus.parts]
    place = output.parent.resolve() / output.name
    written = [replace(part, path=_place(corpus, part, place)) for part in parts]
    with (remote.replacing if remote.is_remote(output) else replacing)(output) as temporary:
        targets: dict[Part, Path] = {part: _place(corpus, part, temporary) for part in parts}
        changed = write_all(targets, transform.apply, temporary, scheduler)
        if corpus.dataset:
            corpus.dataset.complete(temporary)
            warnings += corpus.dataset.warnings
        elif isinstance(parts[0], NpyPart):
            parts[0].record(temporary)
    embedding = _Written(written, space.dimensions, output.name)
    treatment = Treatment(
        method=transform.method,
        settings=transform.settings,
        output=output.name,
        rows=len(embedding),
        rows_changed=changed,
        warnings=warnings,
    )
    return embedding, treatment


def _check_name(corpus: Corpus, output: Path) -> None:
    if corpus.path.resolve() in output.resolve().parents:
        raise UnslantError(
            f"{output} is inside the input, whose readers would then find each row twice. "
            "Write to another folder."
        )
    own = ".npy" if isinstance(corpus.parts[0], NpyPart) else ".parquet"
    others = {".parquet", ".npz", *(format.suffix for format in FORMATS)} - {own, ""}
    if output.suffix.lower() in others:
        raise UnslantError(f"A copy of {corpus.path} keeps its format. End {output} in {own}.")


def _check(transform: Transform, space: Space, corpus: Corpus) -> tuple[str, ...]:
    """Refuse vectors that the transform does not suit, or say what could not be checked."""
    name, first = str(corpus.path), corpus.parts[0]
    if isinstance(first, NpyPart):
        remedy = f"Put them in {name}.vocab.txt, one to a line"
    elif first.word_column is None:
        remedy = "If each row is a word, name the column of words with --word-column"
    else:
        transform.check(_anchors_in(corpus, space, transform.language))
        return ()
    return (transform.check_bare(name, first.dimensions, remedy),)


def _anchors_in(corpus: Corpus, space: Space, language: str) -> Embedding:
    """The corpus's rows for the transform's anchor words, in each of their spellings."""
    keys = {fold(word, language) for word in space.words}
    anchors: dict[str, Floats] = {}
    with progress.step(f"Checking {corpus.path.name}"):
        for block in (block for part in corpus.parts for block in part.blocks()):
            words, rows = block.labels or (), block.floats()
            for row, key in enumerate(fold_all(words, language)):
                if key in keys and rows[row].any():
                    anchors.setdefault(words[row], rows[row].copy())
            if anchors.keys() >= set(space.words):
                break
    if not anchors:
        raise UnslantError(
            f"The word column of {corpus.path} has none of the words that identify the space of "
            f"{space.name}. --word-column is for tables with one word to a row."
        )
    return Embedding.from_array(list(anchors), list(anchors.values()), str(corpus.path))


def _place(corpus: Corpus, part: Part, output: Path) -> Path:
    return output.joinpath(*part.path.relative_to(corpus.path).parts) if corpus.dataset else output


class _RowNumbers(Sequence[str]):
    """Row numbers in place of tokens. A corpus has too many rows to keep a list of them."""

    def __init__(self, count: int) -> None:
        self._rows = range(count)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        rows = self._rows[index]
        return list(map(str, rows)) if isinstance(rows, range) else str(rows)


class _Written(Embedding):
    """The vectors of the output, which are read only if they are asked for."""

    def __init__(self, parts: Sequence[Part], dimensions: int, name: str) -> None:
        super().__init__(_RowNumbers(sum(part.rows for part in parts)), dimensions, name)
        self._parts = parts

    @cached_property
    def _store(self) -> RowStore:
        store = RowStore(self.name, self.dimensions)
        for block in (block for part in self._parts for block in part.blocks()):
            store.add(block.floats())
        return store

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        return self._store.rows(indices)
