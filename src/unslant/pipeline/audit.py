"""Measure an embedding's bias and quality."""

from collections.abc import Iterable
from importlib.metadata import version

from unslant.embedding import Embedding
from unslant.formats.read import describe
from unslant.lexicon.selection import choose_specs
from unslant.measures.subject import Subject
from unslant.measures.table import measure_all
from unslant.pipeline.sources import DEFAULT_SOURCE, SourceLike, load
from unslant.results.audit import Audit, Reading
from unslant.vocabulary import fold


def audit(source: SourceLike = DEFAULT_SOURCE, *, seed: int = 0) -> Audit:
    """Every measure of bias beside every measure of quality. The result's `before` holds them."""
    return Audit(version=version("unslant"), seed=seed, before=take_reading(load(source), seed))


def take_reading(embedding: Embedding, seed: int, also_fitted: Iterable[str] = ()) -> Reading:
    specs = choose_specs("gender,names")
    fitted = {word for spec in specs for word in spec.words_in("fit")}.union(also_fitted)
    subject = Subject(embedding, seed, fitted=frozenset(map(fold, fitted)))
    return Reading(source=describe(embedding), measurements=measure_all(subject, specs))
