"""Explain single words."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from unslant.api.choosing import FixOptions
from unslant.api.copies import debiased_or
from unslant.core.arguments import checked
from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.linalg import Floats
from unslant.core.measurement import Figure, WordScore
from unslant.core.results.words import (
    ExplainedWord,
    ExplainedWords,
    Guess,
    WordView,
    direction_of_guess,
)
from unslant.inputs.given import WordsLike, as_words
from unslant.lexicon.binding import Binding, FoundWords, find_word
from unslant.lexicon.builtin import words_in_specs
from unslant.lexicon.offensive import censored
from unslant.lexicon.selection import Names, SpecFiles, choose_specs, specs_in
from unslant.lexicon.spec import Spec
from unslant.models.sources.opening import SourceLike, open_words
from unslant.words.measures import weat
from unslant.words.measures.compute import quality_named
from unslant.words.measures.direction import bias_direction
from unslant.words.measures.groups import group_axis
from unslant.words.measures.subject import Subject
from unslant.words.retrofitting.guessing import guess_at
from unslant.words.retrofitting.reading import GraphLike, read_graph
from unslant.words.stats.pairwise import with_holm

NEIGHBOURS = 8

T = TypeVar("T")


@checked
def word(
    source: SourceLike,
    words: WordsLike,
    *,
    after: SourceLike | None = None,
    bias: Names = (),
    specs: SpecFiles = (),
    language: str = "en",
    guess: bool = False,
    graph: GraphLike | None = None,
    show_offensive: bool = False,
    seed: int = 0,
) -> ExplainedWords:
    """Each word's lean, sentiment and nearest core words, before and after.

    "After" is the embedding given as `after`, or else the source with the default method.
    The lean is by gender, unless `bias` or `specs` names one other kind. With `guess`, a word that
    has no vector borrows from words that start like it; with `graph`, first from its neighbours.
    """
    spec, *others = choose_specs(bias or (() if specs else "gender"), specs, language)
    if others:
        raise UnslantError("`word` explains one kind at a time. Give one --bias or one --spec.")
    language = spec.language if specs else language
    options: FixOptions = {"language": language, "seed": seed}
    if (bias or specs) and spec.words_in("fit"):
        options["specs"] = spec
    elif after is None:
        specs_in(language, "Debias with your own --spec, and give the result as --after.")
    asked = as_words(words, "words")
    edges = None if graph is None else read_graph(graph, language)
    opened = open_words(source)
    wanted = [*asked, *words_in_specs([spec])]
    original = opened.words(wanted)
    vocabulary = original.vocabulary(language)
    guesses = guess_at(asked, original, edges, language) if guess or edges else {}
    found = [guesses.get(text) or find_word(vocabulary, text, original.name) for text in asked]
    debiased = debiased_or(after, opened, options).words(wanted)
    first = Subject(original, seed, language)
    second = Subject(debiased, seed, language, original=first)
    views = zip(found, _views(first, spec, found), _views(second, spec, found), strict=True)
    result = ExplainedWords(
        words=tuple(
            ExplainedWord(word=each.word, before=was, after=now, guess=each)
            if isinstance(each, Guess)
            else ExplainedWord(word=vocabulary.word(each), before=was, after=now)
            for each, was, now in views
        ),
        groups=spec.groups,
        quality=(
            quality_named(first, "sentiment_accuracy"),
            quality_named(second, "sentiment_accuracy"),
        ),
    )
    return result if show_offensive else censored(result)


def _views(subject: Subject, spec: Spec, rows: Sequence[int | Guess]) -> list[WordView]:
    """A word is its row or, if it has none, a guess."""
    binding = Binding(spec, subject.embedding.vocabulary(spec.language))
    directions = [
        direction_of_guess(row, subject.embedding, subject.language)
        if isinstance(row, Guess)
        else subject.embedding.directions([row])[0]
        for row in rows
    ]
    axis = _if_possible(partial(_axis, subject, binding))
    model = _if_possible(lambda: subject.baseline.sentiment)
    tests = [_if_possible(partial(_association, subject, binding, one)) for one in directions]
    corrected = with_holm([test or Figure() for test in tests])
    return [
        WordView(
            lean=None if axis is None else round(float(direction @ axis), 6),
            association=test and test.model_copy(update={"details": details}),
            sentiment=None if model is None else float(model.log_odds(direction)),
            neighbours=_neighbours(subject, row, direction),
            groups=_nearest_groups(subject, binding, direction),
        )
        for row, direction, test, details in zip(rows, directions, tests, corrected, strict=True)
    ]


def _axis(subject: Subject, binding: Binding) -> Floats:
    """The defining pairs' direction or, with no pairs, the line between the groups' words."""
    if binding.has("pairs", "fit") and len(binding.spec.groups) == 2:
        return bias_direction(subject, binding)
    return _two_groups(subject, binding)[0]


def _two_groups(subject: Subject, binding: Binding) -> tuple[Floats, list[FoundWords]]:
    if len(binding.spec.groups) != 2 or not binding.has("groups", subject.role):
        raise TooFewWords("a lean needs test words for just two groups")
    return group_axis(subject, binding)


def _association(subject: Subject, binding: Binding, direction: Floats) -> Figure:
    """Two-sided, since nothing says beforehand which way a word leans."""
    _, groups = _two_groups(subject, binding)
    first, second = (subject.embedding.directions(group.rows) @ direction for group in groups)
    figure = weat.effect(first, second, subject.random("word"))
    return Figure(**dict(figure)).with_fields(p=figure.tested_p)


def _nearest_groups(subject: Subject, binding: Binding, direction: Floats) -> tuple[WordScore, ...]:
    """Some groups are near everything, so their nearness to common words is taken off."""
    unusual = direction - subject.core_mean
    scores = (
        WordScore(word=group, value=(subject.embedding.directions(words.rows) @ unusual).mean())
        for group, words in binding.sets("groups", subject.role).items()
        if len(words)
    )
    return tuple(sorted(scores, key=lambda score: -score.value))


def _neighbours(subject: Subject, row: int | Guess, direction: Floats) -> tuple[WordScore, ...]:
    cosines = subject.core_directions @ direction.astype(np.float32)
    order = np.argsort(-cosines, kind="stable")[: NEIGHBOURS + 1]
    nearest = [index for index in order if int(subject.core[index]) != row][:NEIGHBOURS]
    return tuple(
        WordScore(word=subject.vocabulary.word(subject.core[index]), value=cosines[index])
        for index in nearest
    )


def _if_possible(compute: Callable[[], T]) -> T | None:
    try:
        return compute()
    except TooFewWords:
        return None
