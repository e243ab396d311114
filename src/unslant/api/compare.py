"""Put embeddings side by side."""

from collections.abc import Iterable, Sequence
from functools import partial
from importlib.metadata import version
from itertools import chain
from typing import Unpack, cast

import numpy as np

from unslant import progress
from unslant.api.arguments import checked
from unslant.api.audit import Scope, ScopeOptions
from unslant.api.search import SearchOptions
from unslant.errors import UnslantError
from unslant.lexicon.builtin import rated_pairs
from unslant.lexicon.offensive import masked
from unslant.lexicon.selection import Names, SpecFiles
from unslant.lexicon.spec import Spec, WordList
from unslant.measures import paired, quality
from unslant.measures.compute import bias_named, headline_of, named, quality_named
from unslant.measures.registry import SIMILARITY_MEASURES, BiasMeasure, Measure
from unslant.measures.subject import Subject
from unslant.results.comparison import Compared, Comparison
from unslant.results.measurement import QUALITY, Figure, Measurement
from unslant.sources.opening import SourceLike
from unslant.sources.source import Source


@checked
def compare(
    *sources: SourceLike,
    bias: Names = (),
    specs: SpecFiles = (),
    language: str = "en",
    show_offensive: bool = False,
    **options: Unpack[SearchOptions],
) -> Comparison:
    """Each kind's headline beside quality, on only the words that every source has.

    With `documents`, it compares their searches, as `audit` describes.
    """
    if len(sources) < 2:
        raise UnslantError("A comparison takes two or more sources. For one, use `unslant audit`.")
    scope = Scope(
        cast(ScopeOptions, {"bias": bias, "specs": specs, "language": language} | options)
    )
    opened = list(map(scope.open, sources))
    if scope.search is None:
        return _of_words(opened, scope, show_offensive)
    words = _of_words(opened, scope, show_offensive) if scope.tests_words else None
    return scope.search.compare(opened, words)


def _of_words(opened: Sequence[Source], scope: Scope, show_offensive: bool) -> Comparison:
    subjects = list(map(scope.subject, opened))
    with progress.step("Comparing"):
        rows = [_bias(subjects, s, lead) for s in scope.specs if (lead := headline_of(s))]
        rows += [_similarity(subjects, measure) for measure in SIMILARITY_MEASURES]
        accuracies = tuple(quality_named(subject, "sentiment_accuracy") for subject in subjects)
    rows.append(Compared(measurements=accuracies, differences=(None,) * (len(subjects) - 1)))
    result = Comparison(
        version=version("unslant"),
        seed=scope.seed,
        sources=tuple(o.describe(s.embedding) for o, s in zip(opened, subjects, strict=True)),
        rows=tuple(rows),
        warnings=tuple(chain.from_iterable(scope.warnings(s.embedding) for s in subjects)),
    )
    return result if show_offensive else masked(result)


def _bias(subjects: Sequence[Subject], spec: Spec, measure: BiasMeasure) -> Compared:
    lists = {
        name: _shared(word_list, subjects, spec.language)
        for name, word_list in spec.lists.items()
        if word_list.role == "test"
    }
    shared = spec.model_copy(update={"lists": lists})
    first, *others = measurements = [bias_named(subject, shared, measure) for subject in subjects]
    random, signed = subjects[0].random(spec.name), measure.name == "stereotype_gap"
    differences = (
        paired.gap_difference(first, other, random, signed=signed) if _both(first, other) else None
        for other in others
    )
    return Compared(measurements=tuple(measurements), differences=tuple(differences))


def _shared(word_list: WordList, subjects: Sequence[Subject], language: str) -> WordList:
    """A list cut to the words that have a row of their own in every embedding."""
    vocabularies = [subject.embedding.vocabulary(language) for subject in subjects]

    def kept(words: Iterable[str]) -> tuple[str, ...]:
        taken: set[tuple[int, int | None]] = {(n, None) for n in range(len(subjects))}
        chosen = []
        for word in words:
            rows = set(
                enumerate(vocabulary.find(word, word_list.match) for vocabulary in vocabularies)
            )
            if taken.isdisjoint(rows):
                taken |= rows
                chosen.append(word)
        return tuple(chosen)

    sets = {group: kept(words) for group, words in word_list.sets.items()}
    return word_list.model_copy(update={"words": kept(word_list.words), "sets": sets})


def _similarity(subjects: Sequence[Subject], measure: Measure) -> Compared:
    everything = rated_pairs(measure.name)
    finds = [subject.embedding.vocabulary("en").find for subject in subjects]
    pairs = [p for p in everything if all(find(w) is not None for find in finds for w in p[:2])]

    def compute(subject: Subject) -> Figure:
        return quality.rank_agreement(*quality.cosines_and_ratings(subject, pairs), len(everything))

    name = f"{QUALITY}.{measure.name}"
    measurements = [
        named(measure, name, measure.title, partial(compute, subject)) for subject in subjects
    ]

    def difference(index: int) -> Figure:
        one, ratings = quality.cosines_and_ratings(subjects[0], pairs)
        other, _ = quality.cosines_and_ratings(subjects[index], pairs)
        figures, random = (measurements[0], measurements[index]), subjects[0].random(name)
        return paired.similarity_difference(figures, np.array([one, other]), ratings, random)

    differences = (
        difference(n) if _both(measurements[0], measurements[n]) else None
        for n in range(1, len(measurements))
    )
    return Compared(measurements=tuple(measurements), differences=tuple(differences))


def _both(first: Measurement, second: Measurement) -> bool:
    same_words = [group.words for group in first.groups] == [group.words for group in second.groups]
    return first.value is not None and second.value is not None and same_words
