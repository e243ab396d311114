"""`run --graph`: retrofit the vectors, and debias the result."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.linalg import lengths
from unslant.models.fixes import Copy, Fix
from unslant.models.sources.source import Source
from unslant.models.sources.word_vectors import WordVectors
from unslant.vectors.transform.space import Space
from unslant.vectors.transform.transform import Transform
from unslant.words.fix import WordFix, word_copy
from unslant.words.retrofitting.graph import Graph
from unslant.words.retrofitting.job import summary_of, word_vectors_of
from unslant.words.retrofitting.retrofit import FittedToGraph

_MOVED_ANCHORS = 16
_ROWS_TRIED = 2000


class RetrofitFirst(Fix):
    """The retrofitted vectors are written to `path`, and `fix` is fitted on that file."""

    def __init__(self, fix: WordFix, graph: Graph, path: Path) -> None:
        self.name, self.request = fix.name, fix.request
        self._fix, self._graph, self._path = fix, graph, path

    @contextmanager
    def applied(self, source: Source, output: Path | None) -> Iterator[Copy]:
        words, settings = word_vectors_of(source), self._fix.settings
        only = None if settings.only is None else settings.only + settings.neutralise
        moved = FittedToGraph(
            words, self._graph, settings.language, protect=settings.protect, only=only
        )
        summary = summary_of(moved, self._graph, settings.language, self._path, settings.seed)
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
