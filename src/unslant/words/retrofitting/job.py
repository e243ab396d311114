"""Fit word vectors to a graph of related terms: alone, or before debiasing in `run --graph`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from unslant.core.arguments import checked
from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.files import PathLike, check_output, user_path
from unslant.core.linalg import lengths
from unslant.core.progress import tell
from unslant.core.results.words import Retrofitting
from unslant.lexicon.core import other_language
from unslant.lexicon.selection import Names, SpecFiles, own_specs
from unslant.models.fixes import Copy, Fix
from unslant.models.sources.opening import SourceLike, files_of, open_source
from unslant.models.sources.source import Source
from unslant.models.sources.word_vectors import WordVectors
from unslant.vectors.formats.write import (
    fresh_format,
    implied_format,
    refuse_read_only_suffix,
    write_as,
    write_like,
)
from unslant.vectors.transform.space import Space
from unslant.vectors.transform.transform import Transform
from unslant.words.fix import WordFix, word_copy
from unslant.words.measures.damage import neighbours_kept
from unslant.words.measures.subject import Subject
from unslant.words.retrofitting.graph import Graph
from unslant.words.retrofitting.reading import GraphLike, read_graph
from unslant.words.retrofitting.retrofit import FittedToGraph

_MOVED_ANCHORS = 16
_ROWS_TRIED = 2000


@dataclass(frozen=True)
class Retrofitted:
    embedding: Embedding
    """The source's tokens in their order, then any that `expand` added."""
    summary: Retrofitting


@checked
def retrofit(
    source: SourceLike,
    output: PathLike | None = None,
    *,
    graph: GraphLike,
    relations: Names = (),
    language: str = "en",
    specs: SpecFiles = (),
    expand: bool = False,
    force: bool = False,
) -> Retrofitted:
    """Draw each word towards its neighbours in a graph. This does not debias.

    `graph` is a list or a table of edges, ConceptNet's assertions, WordNet's folder, or "wordnet"
    if that is installed. Edges between opposites, with a slur, or from a group to a stereotype are
    left out; `specs` adds groups and stereotypes. `expand` adds the terms that the source lacks.
    """
    path = None if output is None else user_path(output)
    language = language.strip().lower()
    if path:
        check_output(path, inputs=files_of(source), replace=force)
    if path and expand:
        refuse_read_only_suffix(path)
    edges = read_graph(graph, language, relations, own_specs(specs))
    original = word_vectors_of(open_source(source))
    if language == "en" and other_language(original.vocabulary()):
        tell(f"{original.name} does not look English. Check the graph, and give --language.")
    fitted = FittedToGraph(original, edges, language, expand=expand)
    if path:
        _write(fitted, path)
    return Retrofitted(fitted, _summary(fitted, edges, language, path))


def word_vectors_of(source: Source) -> Embedding:
    if not isinstance(source, WordVectors):
        raise UnslantError(
            f"{source.name} is a model of whole texts, and a graph can move only word vectors. "
            "Name a file of those; `unslant convert` writes one from a model."
        )
    return source.words()


def _summary(
    fitted: FittedToGraph, graph: Graph, language: str, output: Path | None, seed: int = 0
) -> Retrofitting:
    original = fitted.original
    before, after = (Subject(side, seed, language) for side in (original, fitted))
    try:
        kept = neighbours_kept(before, after, ()).value
    except TooFewWords:
        kept = None
    return Retrofitting(
        graph=graph.name,
        edges=len(graph.ends),
        edges_used=fitted.edges_used,
        opposite_edges=graph.opposite_edges,
        slur_edges=graph.slur_edges,
        stereotype_edges=graph.stereotype_edges,
        rows=len(original),
        rows_moved=len(fitted.moved),
        terms_added=len(fitted) - len(original),
        terms_out_of_reach=fitted.terms_out_of_reach,
        neighbours_kept=kept,
        output=output.name if output else None,
    )


def _write(fitted: FittedToGraph, path: Path) -> None:
    original = fitted.original
    if len(fitted) == len(original):
        write_like(original, fitted, path)
        return
    usual = implied_format(original, path)
    format = usual if usual.write else fresh_format(original, path)
    if format is not usual:
        tell(f"{usual.title} cannot take new words, so {path.name} is {format.title}.")
    elif not format.suffix:
        tell(f"{path.name} is a new {format.title} with the vectors alone.")
    write_as(fitted, format, path)


class RetrofitFirst(Fix):
    """The retrofitted vectors are written to `path`, and `fix` is fitted on that file."""

    def __init__(self, fix: WordFix, graph: Graph, path: Path) -> None:
        self.name = fix.name
        self._fix, self._graph, self._path = fix, graph, path

    @contextmanager
    def applied(self, source: Source, output: Path | None) -> Iterator[Copy]:
        words, settings = word_vectors_of(source), self._fix.settings
        only = None if settings.only is None else settings.only + settings.neutralise
        moved = FittedToGraph(
            words, self._graph, settings.language, protect=settings.protect, only=only
        )
        summary = _summary(moved, self._graph, settings.language, self._path, settings.seed)
        with WordVectors.of(moved, words).staged(self._path) as (written, _):
            fit = self._fix.fit(written)
            transform = self._marked(fit.transform, written.words(), moved)
            with word_copy(written, replace(fit, transform=transform), output) as copy:
                treatment = copy.treatment.model_copy(update={"retrofitting": summary})
                yield replace(copy, treatment=treatment, retrofitted=written)

    def _marked(self, transform: Transform, written: Embedding, moved: FittedToGraph) -> Transform:
        """The transform does not retrofit, so it must refuse the original vectors. For that, the
        words that moved most become at least a fifth of its anchors."""
        assert transform.space
        most = _moved_most(moved, transform.language)
        anchors = (*most, *transform.space.words[: 4 * len(most)])
        rows = map(written.vocabulary(transform.language).find, anchors)
        found = {word: row for word, row in zip(anchors, rows, strict=True) if row is not None}
        return replace(
            transform,
            space=Space(written.name, tuple(found), written.rows(list(found.values()))),
            settings=transform.settings | {"graph": self._graph.name},
        )


def _moved_most(fitted: FittedToGraph, language: str) -> tuple[str, ...]:
    rows = fitted.moved[:_ROWS_TRIED]
    distances = lengths(fitted.directions(rows) - fitted.original.directions(rows))[:, 0]
    most = rows[np.argsort(-distances, kind="stable")[:_MOVED_ANCHORS]]
    return tuple(map(fitted.vocabulary(language).word, most.tolist()))
