"""What `run --graph` adds to a run: retrofitting comes first, and the audit tells the two apart."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from unslant.api.audit import Scope
from unslant.core.linalg import lengths
from unslant.core.results.audit import Audit
from unslant.core.results.measurement import DEBIASING_ALONE
from unslant.core.results.words import Retrofitting
from unslant.core.verdicts import fitness
from unslant.models.sources.source import Source
from unslant.models.sources.word_vectors import WordVectors
from unslant.vectors.transform.space import Space
from unslant.vectors.transform.transform import Transform
from unslant.words.measures.compute import quick_damage
from unslant.words.methods.settings import Settings
from unslant.words.retrofitting.graph import Graph
from unslant.words.retrofitting.job import summary_of
from unslant.words.retrofitting.retrofit import FittedToGraph

_CHANGED_ON_PURPOSE = ("neighbours_kept", "cosine_change")
_MOVED_ANCHORS = 16
_ROWS_TRIED = 2000


@dataclass(frozen=True)
class Retrofit:
    original: Source
    copy: Source
    """As it was written. Debiasing starts from this."""
    summary: Retrofitting
    moved_words: tuple[str, ...]

    def marked(self, transform: Transform) -> Transform:
        """The transform does not retrofit, so it must refuse the original vectors. The words that
        moved most join its anchors, and in a share that cannot be overlooked."""
        assert transform.space
        words = self.copy.words()
        anchors = (*self.moved_words, *transform.space.words[: 4 * len(self.moved_words)])
        rows = map(words.vocabulary(transform.language).find, anchors)
        found = {word: row for word, row in zip(anchors, rows, strict=True) if row is not None}
        return replace(
            transform,
            space=Space(words.name, tuple(found), words.rows(list(found.values()))),
            settings=transform.settings | {"graph": self.summary.graph},
        )

    def judged(self, audit: Audit, scope: Scope, debiased: Source) -> Audit:
        """Every figure stays that against the original. But a graph is meant to change words'
        neighbours, so only what debiasing did to those can be a harm."""
        if not audit.damage or audit.after is None:
            return audit
        subjects = (scope.subject(self.copy), scope.subject(debiased))
        alone = {
            each.id: {DEBIASING_ALONE: each.value}
            for each in quick_damage(subjects, scope.specs)
            if each.measure in _CHANGED_ON_PURPOSE and each.value is not None
        }
        damage = tuple(
            each.model_copy(update={"details": each.details | alone.get(each.id, {})})
            for each in audit.damage
        )
        verdict = {"damage": damage, **fitness(audit.after.measurements, damage)}
        return audit.model_copy(update=verdict)


@contextmanager
def retrofitted(
    original: Source, graph: Graph, settings: Settings, path: Path
) -> Iterator[Retrofit]:
    """Write the retrofitted vectors, which take their name when the block succeeds."""
    words, language = original.words(), settings.language
    only = None if settings.only is None else settings.only + settings.neutralise
    fitted = FittedToGraph(words, graph, language, protect=settings.protect, only=only)
    summary = summary_of(fitted, graph, language, path, settings.seed)
    with WordVectors.of(fitted, words).staged(path) as copy:
        yield Retrofit(original, copy, summary, _moved_most(fitted, language))


def _moved_most(fitted: FittedToGraph, language: str) -> tuple[str, ...]:
    rows = fitted.moved[:_ROWS_TRIED]
    distances = lengths(fitted.directions(rows) - fitted.original.directions(rows))[:, 0]
    most = rows[np.argsort(-distances, kind="stable")[:_MOVED_ANCHORS]]
    return tuple(map(fitted.vocabulary(language).word, most.tolist()))
