"""Texts as the sentiment classifier scores them."""

from unslant.results.measurement import Measurement, Number, Record, Text, WordScore


class TextScore(Record):
    text: Text
    score: Number | None
    """Mean log-odds of being positive. None when no word of the text has a vector."""
    words: tuple[WordScore, ...]
    unknown: tuple[Text, ...]


class Sentiments(Record):
    texts: tuple[TextScore, ...]
    accuracy: Measurement
