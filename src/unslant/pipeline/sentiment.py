"""Score texts with the cautionary sentiment classifier."""

from collections.abc import Iterable

from unslant.classifier.texts import score_text
from unslant.errors import TooFewWords, UnslantError
from unslant.measures.subject import Subject
from unslant.measures.take import quality_named
from unslant.pipeline.sources import SourceLike, load
from unslant.results.sentiment import Sentiments


def sentiment(source: SourceLike, texts: str | Iterable[str], *, seed: int = 0) -> Sentiments:
    """Train the classifier on an embedding, and give each text its words' mean log-odds."""
    subject = Subject(load(source), seed)
    try:
        model = subject.sentiment
    except TooFewWords as error:
        raise UnslantError(
            f"Cannot train the classifier on {subject.embedding.name}: {error}. "
            "Use a larger English embedding."
        ) from error
    texts = [texts] if isinstance(texts, str) else texts
    return Sentiments(
        texts=tuple(score_text(subject.embedding, model, text) for text in texts),
        accuracy=quality_named(subject, "sentiment_accuracy"),
    )
