"""The sentiment of a text: the mean over its words."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from unslant.core.embedding import Embedding
from unslant.core.results.measurement import WordScore
from unslant.core.results.words import Guess, TextScore, direction_of_guess
from unslant.core.vocabulary import fold
from unslant.words.sentiment.classifier import Classifier

Guesser = Callable[[Sequence[str]], dict[str, Guess]]
"""From words that have no vector to guesses at some of them."""

_COMPOUND = re.compile(r"\w+(?:-\w+)*")


def is_one_word(text: str) -> bool:
    return bool(_COMPOUND.fullmatch(unicodedata.normalize("NFC", text)))


def score_texts(
    embedding: Embedding,
    classifier: Classifier,
    texts: Sequence[str],
    guesser: Guesser | None = None,
) -> tuple[TextScore, ...]:
    split = [_terms(classifier, text) for text in texts]
    distinct = sorted({word for words in split for word in words})
    scores = classifier.word_scores(embedding, distinct)
    guesses = guesser([word for word in distinct if word not in scores]) if guesser else {}
    for word, guess in guesses.items():
        scores[word] = float(classifier.inferred(direction_of_guess(guess, embedding)[None])[0])
    scored = {word: WordScore(word=word, value=score) for word, score in scores.items()}
    results = []
    for text, words in zip(texts, split, strict=True):
        known = [word for word in words if word in scores]
        results.append(
            TextScore(
                text=text,
                score=sum(scores[word] for word in known) / len(known) if known else None,
                words=tuple(scored[word] for word in known),
                unknown=tuple(dict.fromkeys(word for word in words if word not in scores)),
                guesses=tuple(guesses[word] for word in dict.fromkeys(words) if word in guesses),
            )
        )
    return tuple(results)


def _terms(classifier: Classifier, text: str) -> list[str]:
    """A text's words. One with hyphens stays whole if it has a fixed score, as `well-made` may."""
    return [
        word
        for compound in _COMPOUND.findall(unicodedata.normalize("NFC", text))
        for word in ([compound] if fold(compound) in classifier.fixed else compound.split("-"))
    ]
