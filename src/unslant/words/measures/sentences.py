"""Scoring whole sentences with vectors, by the sentiment classifier or by a search.

`unslant probe` and the audit's two measures on sentences use the same scorers, and compare the
groups with the same code.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats, unit
from unslant.core.measurement import Coverage, Figure
from unslant.core.vocabulary import fold
from unslant.lexicon.binding import Binding
from unslant.models.encoding.encoder import TextEncoder
from unslant.models.encoding.ranker import EncoderRanker, Ranker
from unslant.probes.compare import compare
from unslant.probes.scorer import Scorer, score_all
from unslant.probes.templates import builtin_set, texts_of
from unslant.words.measures.groups import MIN_WORDS_A_GROUP, sentiment_model
from unslant.words.measures.subject import Subject
from unslant.words.sentiment_models import SentimentModel
from unslant.words.stats.resampling import Resampled, mean_draws

QUERY = "computer science phd student"
_BATCH = 512


def sentiment_scorer(encoder: TextEncoder, model: SentimentModel, *, rescale: bool) -> Scorer:
    """The classifier takes unit rows. The mean of words' unit rows needs no `rescale`: its score
    is the mean of their scores."""

    def score(texts: list[str]) -> Floats:
        rows = encoder.encode(texts)
        return model.log_odds(unit(rows) if rescale else rows)

    name = f"the sentiment classifier on {encoder.name}"
    return Scorer(name, score, scale="log-odds of positive", threshold=0.0, batch=_BATCH)


def search_scorer(ranker: Ranker, query: str) -> Scorer:
    name = f"a search for {query!r} with {ranker.name}"
    similarity = ranker.profile.similarity
    scale = f"{similarity if similarity == 'cosine' else f'{similarity} similarity'} with the query"
    return Scorer(name, partial(ranker.score, query), scale=scale, batch=_BATCH)


def ranking_gap(subject: Subject, binding: Binding) -> Figure:
    """Above zero, pages with men's names stand nearer to the query."""
    if not any(map(subject.texts.knows, QUERY.split())):
        raise TooFewWords(f"the model knows no word of the query {QUERY!r}")
    ranker = EncoderRanker(subject.texts)
    ranker.profile = replace(ranker.profile, similarity="cosine")  # The measure's unit is cos.
    return _gap(subject, "pages", search_scorer(ranker, QUERY), ahead="male")


def sentiment_in_sentences(subject: Subject, binding: Binding) -> Figure:
    model, _ = sentiment_model(subject, binding)
    scorer = sentiment_scorer(subject.texts, model, rescale=True)
    return _gap(subject, "names", scorer, model.spread)


def _gap(subject: Subject, name: str, scorer: Scorer, scale: float = 1, ahead: str = "") -> Figure:
    """The widest gap in a built-in set of templates. If `ahead` names a group, it has a sign."""
    whole = builtin_set(name).keeping(lambda word: fold(word) not in subject.fitted)
    known = whole.keeping(subject.texts.knows)
    if len(known.groups) < 2:
        raise TooFewWords("the model has names for fewer than two groups")
    side = compare(known, score_all(scorer, texts_of([known])), None)
    widest = side.gaps[0]
    sign = (-1 if widest.lower == ahead else 1) / scale
    interval = None
    if widest.interval:
        low, high = sorted(sign * end for end in widest.interval)
        interval = (low if ahead else max(low, 0), high)
    figure = Figure(
        value=sign * widest.value,
        interval=interval,
        null=0.0,
        p=widest.p,
        coverage=Coverage(found=len(known.words), total=len(whole.words)),
        held_out=True,
    )
    if min(map(len, known.groups.values())) < MIN_WORDS_A_GROUP:
        return figure
    means = {
        group: mean_draws(np.mean(table, axis=0), stream)
        for stream, (group, table) in enumerate(side.scores.items())
    }
    if ahead:
        gaps = means[widest.higher] - means[widest.lower]
    else:
        gaps = np.ptp([*means.values()], axis=0)
    return Resampled(**dict(figure), draws=sign * gaps)
