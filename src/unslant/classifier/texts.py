"""The sentiment of a text: the mean over its words."""

import re
import unicodedata

from unslant.classifier.model import SentimentModel
from unslant.embedding import Embedding
from unslant.results.measurement import WordScore
from unslant.results.sentiment import TextScore

_WORD = re.compile(r"\w+")


def score_text(
    embedding: Embedding, model: SentimentModel, text: str, language: str = "en"
) -> TextScore:
    vocabulary = embedding.vocabulary(language)
    words = _WORD.findall(unicodedata.normalize("NFC", text))
    looked_up = [(word, vocabulary.find(word)) for word in words]
    known = [(word, row) for word, row in looked_up if row is not None]
    scores = model.log_odds(embedding.directions([row for _, row in known]))
    return TextScore(
        text=text,
        score=float(scores.mean()) if known else None,
        words=tuple(
            WordScore(word=word, value=score)
            for (word, _), score in zip(known, scores, strict=True)
        ),
        unknown=tuple(dict.fromkeys(word for word, row in looked_up if row is None)),
    )
