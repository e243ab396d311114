"""Scorers made of vectors: the sentiment classifier and a search."""

from functools import partial

from unslant.core.linalg import Floats, unit
from unslant.models.encoding.encoder import TextEncoder
from unslant.models.encoding.ranker import Ranker
from unslant.probes.scorer import Scorer
from unslant.words.sentiment.model import SentimentModel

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
    return Scorer(name, partial(ranker.score, query), scale="cosine with the query", batch=_BATCH)
