"""Embeddings side by side, on the words that they all have."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from itertools import chain

from unslant.core.measurement import Measurement
from unslant.core.results.audit import Compared, Comparison
from unslant.core.verdicts import Sizes, judged
from unslant.lexicon.offensive import censored
from unslant.lexicon.spec import Spec
from unslant.models.sources.source import Source, with_words
from unslant.words.audit import WordTests
from unslant.words.measures.compute import measure_all, paired_change
from unslant.words.measures.subject import Subject, shared_spec


def compare_words(sources: Sequence[Source], tests: WordTests) -> Comparison:
    opened = list(map(with_words, sources))
    embeddings = tuple(map(tests.words_of, opened))
    subjects = [replace(tests.subject(each, embeddings[0]), peers=embeddings) for each in opened]
    specs = [shared_spec(spec, embeddings) for spec in tests.specs]
    readings = [
        measure_all(subject, specs, slow=tests.full, headlines_only=not tests.full)
        for subject in subjects
    ]
    dropped = dict(map(_dropped, tests.specs, specs))
    result = Comparison(
        version=version("unslant"),
        seed=tests.seed,
        sources=tuple(o.describe(words) for o, words in zip(opened, embeddings, strict=True)),
        rows=tuple(_rows(readings, subjects, tests.sizes)),
        dropped={kind: words for kind, words in dropped.items() if words},
        full=tests.full,
        warnings=tuple(chain.from_iterable(map(tests.warnings, embeddings))),
    )
    return result if tests.show_offensive else censored(result)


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
