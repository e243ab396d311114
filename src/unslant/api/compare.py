"""Put embeddings side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import chain
from typing import Unpack, cast

from unslant.api.audit import Scope, ScopeOptions
from unslant.core.arguments import checked
from unslant.core.errors import UnslantError
from unslant.core.results.audit import Compared, Comparison, SourceInfo
from unslant.core.results.measurement import Measurement
from unslant.core.verdicts import Sizes, judged
from unslant.lexicon.offensive import masked
from unslant.lexicon.selection import Names, SpecFiles
from unslant.lexicon.spec import Spec
from unslant.models.sources.opening import SourceLike
from unslant.models.sources.source import Source
from unslant.search.audit import SearchOptions
from unslant.words.measures.compute import measure_all
from unslant.words.measures.judging import paired_change
from unslant.words.measures.shared import shared_spec
from unslant.words.measures.subject import Subject


@checked
def compare(
    *sources: SourceLike,
    bias: Names = (),
    specs: SpecFiles = (),
    language: str = "en",
    full: bool = False,
    matters: float | Sizes | None = None,
    show_offensive: bool = False,
    **options: Unpack[SearchOptions],
) -> Comparison:
    """Each kind's headline beside quality, on only the words that every source has.

    `full` takes every measure. Changes are judged as `audit` judges them.
    With `documents`, it compares their searches, as `audit` describes.
    """
    if len(sources) < 2:
        raise UnslantError("A comparison takes two or more sources. For one, use `unslant audit`.")
    asked = {"bias": bias, "specs": specs, "language": language, "full": full, "matters": matters}
    scope = Scope(cast(ScopeOptions, asked | options))
    opened = list(map(scope.open, sources))
    if scope.search is None:
        result = _of_words(opened, scope, show_offensive)
    else:
        words = _of_words(opened, scope, show_offensive) if scope.tests_words else None
        result = scope.search.compare(opened, words)
    located = tuple(map(SourceInfo.found_at, result.sources, sources))
    return result.model_copy(update={"sources": located})


def _of_words(opened: Sequence[Source], scope: Scope, show_offensive: bool) -> Comparison:
    embeddings = tuple(map(scope.words_of, opened))
    subjects = [replace(scope.subject(each, embeddings[0]), peers=embeddings) for each in opened]
    specs = [shared_spec(spec, embeddings) for spec in scope.specs]
    readings = [
        measure_all(subject, specs, slow=scope.full, headlines_only=not scope.full)
        for subject in subjects
    ]
    dropped = dict(map(_dropped, scope.specs, specs))
    result = Comparison(
        version=version("unslant"),
        seed=scope.seed,
        sources=tuple(o.describe(words) for o, words in zip(opened, embeddings, strict=True)),
        rows=tuple(_rows(readings, subjects, scope.sizes)),
        dropped={kind: words for kind, words in dropped.items() if words},
        full=scope.full,
        warnings=tuple(chain.from_iterable(map(scope.warnings, embeddings))),
    )
    return result if show_offensive else masked(result)


def _dropped(whole: Spec, cut: Spec) -> tuple[str, tuple[str, ...]]:
    kept = cut.words_in("test")
    words = (
        word for each in whole.lists.values() if each.role == "test" for word in each.all_words
    )
    return whole.name, tuple(word for word in dict.fromkeys(words) if word not in kept)


def _rows(
    readings: Sequence[Sequence[Measurement]], subjects: Sequence[Subject], sizes: Sizes
) -> Iterator[Compared]:
    by_id = [{measurement.id: measurement for measurement in reading} for reading in readings]
    # A model has measures of its own, which a file of word vectors beside it lacks.
    for name in (name for name in by_id[0] if all(name in each for each in by_id)):
        first, *others = (judged(each[name], sizes) for each in by_id)
        changes = tuple(
            paired_change(first, other, (subjects[0], subject))
            for other, subject in zip(others, subjects[1:], strict=True)
        )
        yield Compared(measurements=(first, *others), differences=changes)
