"""Applying a transform to stored vectors, file by file and in a stream."""

import secrets
import shutil
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from unslant import progress
from unslant.embedding import Embedding
from unslant.errors import UnslantError
from unslant.files import replacing
from unslant.formats.origin import Origin
from unslant.formats.read import reading
from unslant.formats.registry import FORMATS, format_of
from unslant.formats.row_store import RowStore
from unslant.linalg import Floats, Indices
from unslant.results.audit import Treatment
from unslant.stores.cluster import run_on_cluster
from unslant.stores.dataset import Dataset
from unslant.stores.npy import NpyPart, is_bare
from unslant.stores.parquet import ParquetPart, is_parquet
from unslant.stores.part import Change, Part
from unslant.transform.space import Space
from unslant.transform.transform import Transform
from unslant.vocabulary import fold, fold_all


@dataclass(frozen=True)
class Corpus:
    """A Parquet file, a folder of them, or a `.npy` matrix with no vocabulary."""

    path: Path
    parts: tuple[ParquetPart, ...] | tuple[NpyPart]
    dataset: Dataset | None = None


def open_corpus(
    path: Path, dimensions: int, column: str | None, word_column: str | None
) -> Corpus | None:
    """None for any other source. Only headers and footers are read."""
    origin = Origin(path)
    with reading(origin):
        if path.is_dir():
            if format_of(origin) or not (dataset := Dataset.open(path)).data:
                return None
            parts: list[ParquetPart] = []
            for file in dataset.data:
                parts.append(ParquetPart.open(path / file, column, word_column, dimensions))
                column = parts[0].column
            return Corpus(path, tuple(parts), dataset)
        if path.is_file() and is_parquet(path):
            return Corpus(path, (ParquetPart.open(path, column, word_column, dimensions),))
        if path.is_file() and column is None and word_column is None and is_bare(origin):
            return Corpus(path, (NpyPart.open(path),))
    return None


def apply_to_corpus(
    transform: Transform, space: Space, corpus: Corpus, output: Path, scheduler: str | None
) -> tuple[Embedding, Treatment]:
    """The written vectors, which are read only if they are asked for, and what was done."""
    _check_name(corpus, output)
    warnings = _check(transform, space, corpus)
    place = output.parent.resolve() / output.name
    written = [replace(part, path=_place(corpus, part, place)) for part in corpus.parts]
    with replacing(output) as temporary:
        changed = _rewrite(corpus, transform.apply, temporary, scheduler)
        if corpus.dataset:
            corpus.dataset.complete(temporary)
            warnings += corpus.dataset.warnings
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
    """The rows of the words by which the transform knows its space, in each of their spellings."""
    keys = {fold(word, language) for word in space.words}
    anchors: dict[str, Floats] = {}
    with progress.step(f"Checking {corpus.path.name}"):
        for words, rows in (block for part in corpus.parts for block in part.blocks()):
            for row, key in enumerate(fold_all(words or (), language)):
                if words and key in keys and rows[row].any():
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
    return output / part.path.relative_to(corpus.path)


def _rewrite(corpus: Corpus, change: Change, output: Path, scheduler: str | None) -> int:
    """Each attempt at a file has a name of its own, and only this process puts one in place.

    So a worker that dies, or that repeats another's work, can neither lose nor add a row.
    """
    scratch = output.absolute().parent / f"attempts-{secrets.token_hex(6)}"
    scratch.mkdir()
    parts: Sequence[Part] = corpus.parts
    total, done, changed = sum(part.rows for part in parts) or 1, 0, 0
    work = partial(_attempt, change, scratch, Path.cwd(), output.name)
    with progress.step(f"Writing {output.name}") as report:

        def run_here() -> Generator[tuple[Part, tuple[Path, int]], None, None]:
            for part in parts:
                yield part, work(part, partial(report_within, part))

        def report_within(part: Part, share: float) -> None:
            report((done + share * part.rows) / total)

        attempts = run_here() if scheduler is None else run_on_cluster(scheduler, work, parts)
        with closing(attempts):
            for part, (attempt, moved) in attempts:
                target = _place(corpus, part, output)
                target.parent.mkdir(parents=True, exist_ok=True)
                attempt.rename(target)
                done, changed = done + part.rows, changed + moved
                report(done / total)
    shutil.rmtree(scratch)
    return changed


def _attempt(
    change: Change,
    scratch: Path,
    home: Path,
    name: str,
    part: Any,
    report: progress.Report = lambda share: None,
) -> tuple[Path, int]:
    """`name` is the output's, since it decides the compression of a matrix."""
    if Path.cwd() != home:
        part = replace(part, path=home / part.path)
    if unseen := [path for path in (part.path, scratch) if not path.exists()]:
        raise UnslantError(
            f"A worker cannot see {unseen[0]}. The input and the output's folder must be at the "
            "same paths on every machine."
        )
    folder = scratch / secrets.token_hex(6)
    folder.mkdir()
    return folder / name, part.rewrite(change, folder / name, report)


class _RowNumbers(Sequence[str]):
    """They stand for tokens, and a corpus has too many rows to list them."""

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
        store = RowStore(self.dimensions)
        for _, rows in (block for part in self._parts for block in part.blocks()):
            store.add(rows, lambda row: self.name)
        return store

    def rows(self, indices: Sequence[int] | Indices) -> Floats:
        return self._store.rows(indices)
