"""The list of words to review, and each remedy's accuracy beside the names gap that it leaves."""

from functools import partial

import numpy as np

from unslant.core import progress
from unslant.core.embedding import BLOCK_ROWS, Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import unit
from unslant.core.measurement import Coverage, Measurement
from unslant.core.results.words import Trial
from unslant.core.vocabulary import fold
from unslant.lexicon.binding import Binding, coverage
from unslant.lexicon.builtin import builtin_spec
from unslant.words.measures.groups import comparable, gap_figure
from unslant.words.sentiment.classifier import Classifier, Guesser, score_texts
from unslant.words.sentiment.inputs import Labelled
from unslant.words.sentiment.training import Trainer
from unslant.words.stats.resampling import percentage

REVIEW_WORDS = 5000
UNREAD_REVIEW_WORDS = 1000


def words_to_review(trainer: Trainer, classifier: Classifier) -> dict[str, float]:
    """Words outside the lexicon, with their inferred scores. They are ranked by the strength of
    that score times the chance that they are a name or a group word, which should have none."""
    embedding, vocabulary = trainer.embedding, trainer.embedding.vocabulary()
    gate, _ = trainer.gate
    scores, chances = [], []
    with progress.step("Ranking the words to review") as report:
        for start in range(0, len(embedding), BLOCK_ROWS):
            directions = unit(embedding.span(start, min(start + BLOCK_ROWS, len(embedding))))
            scores.append(classifier.inferred(directions))
            chances.append(gate.chance(directions))
            report(start / len(embedding))
    inferred = np.concatenate(scores)
    seen = {fold(word) for side in trainer.lexicon for word in side} | classifier.fixed.keys()
    suspicious: dict[str, float] = {}
    for row in np.argsort(-np.abs(inferred) * np.concatenate(chances), kind="stable"):
        if len(suspicious) == REVIEW_WORDS or inferred[row] == 0:
            break
        word = vocabulary.word(row)
        # A text is split into words, so a phrase's or a symbol's score is never used.
        if word.isalpha() and fold(word) not in seen and row not in embedding.zero_rows:
            seen.add(fold(word))
            suspicious[word] = float(inferred[row])
    return suspicious


def compare_remedies(
    trainer: Trainer,
    exceptions: dict[str, float],
    labelled: Labelled | None,
    guesser: Guesser | None,
) -> tuple[Trial, ...]:
    """With no exceptions from the user, the top of the review list stands in for a review."""
    plain = trainer.classifier("none")
    review = "review: your exceptions" if exceptions else f"review: first {UNREAD_REVIEW_WORDS:,}"
    if not exceptions:
        top = list(words_to_review(trainer, plain))[:UNREAD_REVIEW_WORDS]
        exceptions = dict.fromkeys(top, 0.0)
    classifiers = {
        "none": plain,
        "gate": trainer.classifier("gate"),
        "lexicon": trainer.classifier("lexicon"),
        review: plain.with_exceptions(exceptions),
    }
    return tuple(
        evaluate(name, trainer.embedding, c, labelled, guesser) for name, c in classifiers.items()
    )


def evaluate(
    name: str,
    embedding: Embedding,
    classifier: Classifier,
    labelled: Labelled | None,
    guesser: Guesser | None,
) -> Trial:
    accuracy, undecided = None, None
    if labelled:
        texts, positive = labelled
        scored = score_texts(embedding, classifier, texts, guesser)
        signs = np.sign([text.score or 0 for text in scored])
        right = float((signs == np.where(positive, 1, -1)).mean())
        count = Coverage(found=len(texts), total=len(texts))
        accuracy = _accuracy("quality.sentence_accuracy", "Sentence accuracy", right, count)
        undecided = 100 * float((signs == 0).mean())
    return Trial(
        name=name,
        word_accuracy=word_accuracy(classifier),
        sentence_accuracy=accuracy,
        undecided=undecided,
        names_gap=_names_gap(embedding, classifier),
    )


def word_accuracy(classifier: Classifier) -> Measurement:
    name, title = "quality.sentiment_accuracy", "Sentiment accuracy"
    if classifier.accuracy is None:
        return Measurement(id=name, title=title, reason="a held-out word gets no score")
    measurement = _accuracy(name, title, classifier.accuracy, classifier.coverage)
    return measurement.with_fields(headline=True)


def _accuracy(name: str, title: str, share: float, count: Coverage) -> Measurement:
    figure = percentage(share, count)
    return Measurement(id=name, title=title, unit="%", better="higher", **dict(figure))


def _names_gap(embedding: Embedding, classifier: Classifier) -> Measurement:
    """The audit's sentiment gap, on the names of Speer's post, with this classifier's scores."""
    spec = builtin_spec("names")
    named = partial(Measurement, id="names.sentiment_gap", title="Names gap", traits=spec.traits)
    try:
        sets = comparable(Binding(spec, embedding.vocabulary()).sets(*spec.classic_groups))
    except TooFewWords as error:
        return named(reason=str(error))
    scores = {
        group: np.array(list(classifier.word_scores(embedding, names.words).values()))
        for group, names in sets.items()
    }
    gap = gap_figure(sets, scores, np.random.default_rng(0), classifier.spread)
    by_construction = classifier.remedy == "lexicon"
    return named(
        unit="SD",
        better="narrower",
        value=gap.value,
        interval=None if by_construction else gap.interval,
        coverage=coverage(*sets.values()),
        by_construction=by_construction,
    )
