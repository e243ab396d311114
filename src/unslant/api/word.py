"""Explain single words."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from unslant.api.arguments import checked
from unslant.api.copies import debiased_or
from unslant.errors import TooFewWords
from unslant.inputs.given import WordsLike, as_words
from unslant.lexicon.binding import Binding, find_word
from unslant.lexicon.offensive import masked
from unslant.lexicon.selection import choose_specs, specs_in
from unslant.lexicon.spec import Spec
from unslant.linalg import Floats
from unslant.measures import weat
from unslant.measures.association import group_axis
from unslant.measures.compute import quality_named
from unslant.measures.direction import bias_direction
from unslant.measures.subject import Subject
from unslant.results.measurement import Figure, WordScore
from unslant.results.words import ExplainedWord, ExplainedWords, WordView
from unslant.sources.opening import SourceLike, open_source
from unslant.stats.permutations import with_holm

NEIGHBOURS = 8

T = TypeVar("T")


@checked
def word(
    source: SourceLike,
    words: WordsLike,
    *,
    after: SourceLike | None = None,
    language: str = "en",
    show_offensive: bool = False,
    seed: int = 0,
) -> ExplainedWords:
    """Each word's gender lean, sentiment and nearest core words, before and after.

    "After" is the embedding given as `after`, or else the source with the default method.
    """
    if after is None:
        specs_in(language, "Debias with your own --spec, and give the result as --after.")
    (gender,) = choose_specs("gender", language=language)
    asked = as_words(words, "words")
    opened = open_source(source)
    original = opened.words(asked)
    vocabulary = original.vocabulary(language)
    rows = [find_word(vocabulary, text, original.name) for text in asked]
    debiased = debiased_or(after, opened, {"language": language, "seed": seed}).words(asked)
    first, second = (Subject(embedding, seed, language) for embedding in (original, debiased))
    views = zip(rows, _views(first, gender, rows), _views(second, gender, rows), strict=True)
    result = ExplainedWords(
        words=tuple(
            ExplainedWord(word=vocabulary.word(row), before=was, after=now)
            for row, was, now in views
        ),
        quality=(
            quality_named(first, "sentiment_accuracy"),
            quality_named(second, "sentiment_accuracy"),
        ),
    )
    return result if show_offensive else masked(result)


def _views(subject: Subject, gender: Spec, rows: Sequence[int]) -> list[WordView]:
    binding = Binding(gender, subject.embedding.vocabulary(gender.language))
    directions = subject.embedding.directions(rows)
    axis = _if_possible(partial(bias_direction, subject, binding))
    model = _if_possible(lambda: subject.sentiment)
    tests = [_if_possible(partial(_association, subject, binding, one)) for one in directions]
    corrected = with_holm([test or Figure() for test in tests])
    return [
        WordView(
            lean=None if axis is None else round(float(direction @ axis), 6),
            association=test and test.model_copy(update={"details": details}),
            sentiment=None if model is None else float(model.log_odds(direction)),
            neighbours=_neighbours(subject, row, direction),
        )
        for row, direction, test, details in zip(rows, directions, tests, corrected, strict=True)
    ]


def _association(subject: Subject, binding: Binding, direction: Floats) -> Figure:
    """Two-sided, since nothing says beforehand which way a word leans."""
    _, groups = group_axis(subject, binding)
    first, second = (subject.embedding.directions(group.rows) @ direction for group in groups)
    figure = weat.effect(first, second, subject.random("word"))
    reverse = weat.effect(second, first, subject.random("word"))
    return figure.model_copy(update={"p": min(1.0, 2 * min(figure.p or 1, reverse.p or 1))})


def _neighbours(subject: Subject, row: int, direction: Floats) -> tuple[WordScore, ...]:
    cosines = subject.core_directions @ direction.astype(np.float32)
    order = np.argsort(-cosines, kind="stable")[: NEIGHBOURS + 1]
    nearest = [index for index in order if subject.core[index] != row][:NEIGHBOURS]
    return tuple(
        WordScore(word=subject.vocabulary.word(subject.core[index]), value=cosines[index])
        for index in nearest
    )


def _if_possible(compute: Callable[[], T]) -> T | None:
    try:
        return compute()
    except TooFewWords:
        return None
