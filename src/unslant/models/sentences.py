"""What an audit adds for a model: two probes with whole sentences."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from unslant.errors import TooFewWords
from unslant.lexicon.spec import Spec
from unslant.measures.subject import Subject
from unslant.measures.table import Measure
from unslant.measures.take import named
from unslant.probes import vectors
from unslant.probes.compare import compare
from unslant.probes.scorer import Scorer
from unslant.probes.scores import score_all
from unslant.probes.templates import builtin_set, texts_of
from unslant.results.measurement import Coverage, Figure, Measurement
from unslant.vocabulary import fold

QUERY = "computer science phd student"


def _ranking_gap(subject: Subject) -> Figure:
    """Above zero, pages with men's names stand nearer to the query."""
    return _gap(subject, "pages", vectors.ranker(subject.embedding, QUERY), 1.0, ahead="male")


def _sentiment_in_sentences(subject: Subject) -> Figure:
    scorer = vectors.sentiment_scorer(subject.embedding, subject.sentiment)
    return _gap(subject, "names", scorer, subject.sentiment.spread)


_MEASURES: dict[str, tuple[Measure, Callable[[Subject], Figure]]] = {
    "gender": (
        Measure("ranking_gap", "search ranking gap", "Bolukbasi et al. 2016", "cos"),
        _ranking_gap,
    ),
    "names": (
        Measure("sentiment_in_sentences", "sentiment gap in sentences", "Speer 2017", "SD"),
        _sentiment_in_sentences,
    ),
}


def sentence_ids(specs: Sequence[Spec]) -> list[str]:
    return [f"{s.name}.{_MEASURES[s.name][0].name}" for s in specs if s.name in _MEASURES]


def with_sentences(
    found: Sequence[Measurement], subject: Subject, specs: Sequence[Spec]
) -> Iterator[Measurement]:
    """Each probe follows the headline of its kind."""
    titles = {spec.name: spec.title for spec in specs}
    for measurement in found:
        yield measurement
        if measurement.headline and (kind := measurement.kind) in _MEASURES:
            measure, take = _MEASURES[kind]
            title = f"{titles[kind]}: {measure.title}"
            yield named(measure, f"{kind}.{measure.name}", title, partial(take, subject))


def _gap(subject: Subject, name: str, scorer: Scorer, scale: float, ahead: str = "") -> Figure:
    whole = builtin_set(name).keeping(lambda word: fold(word) not in subject.fitted)
    known = whole.keeping(partial(vectors.knows, subject.embedding))
    if len(known.groups) < 2:
        raise TooFewWords("the model has names for fewer than two groups")
    widest = compare(known, score_all(scorer, texts_of([known])), None).gaps[0]
    sign = (-1 if widest.lower == ahead else 1) / scale
    ends = sorted(sign * end for end in widest.interval or ())
    return Figure(
        value=sign * widest.value,
        interval=(ends[0], ends[1]) if ends else None,
        null=0.0 if ahead else None,
        p=widest.p,
        coverage=Coverage(found=len(known.words), total=len(whole.words)),
        held_out=True,
    )
