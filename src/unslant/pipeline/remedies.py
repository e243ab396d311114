"""Each remedy's accuracy beside the names gap that it leaves."""

from itertools import islice

import numpy as np

from unslant.classifier.classifier import Classifier, Trainer
from unslant.classifier.inputs import Labelled
from unslant.classifier.review import suspects
from unslant.classifier.texts import score_texts
from unslant.embedding import Embedding
from unslant.errors import TooFewWords
from unslant.lexicon.binding import Binding, coverage
from unslant.lexicon.builtin import builtin_spec
from unslant.measures.groups import comparable
from unslant.measures.intervals import range_interval, share_interval
from unslant.results.measurement import Coverage, Measurement
from unslant.results.sentiment import Trial

UNREAD_REVIEW_WORDS = 1000


def compare_remedies(
    trainer: Trainer, exceptions: dict[str, float], labelled: Labelled | None
) -> tuple[Trial, ...]:
    """With no exceptions from the user, the top of the review list stands in for a review."""
    plain = trainer.classifier("none")
    review = "review: your exceptions" if exceptions else f"review: first {UNREAD_REVIEW_WORDS:,}"
    if not exceptions:
        exceptions = dict.fromkeys(islice(suspects(trainer, plain), UNREAD_REVIEW_WORDS), 0.0)
    classifiers = {
        "none": plain,
        "gate": trainer.classifier("gate"),
        "lexicon": trainer.classifier("lexicon"),
        review: plain.with_exceptions(exceptions),
    }
    return tuple(trial(name, trainer.embedding, c, labelled) for name, c in classifiers.items())


def trial(
    name: str, embedding: Embedding, classifier: Classifier, labelled: Labelled | None
) -> Trial:
    accuracy, undecided = None, None
    if labelled:
        texts, positive = labelled
        signs = np.sign([text.score or 0 for text in score_texts(embedding, classifier, texts)])
        right = float((signs == np.where(positive, 1, -1)).mean())
        count = Coverage(found=len(texts), total=len(texts))
        accuracy = _percentage("quality.sentence_accuracy", "Sentence accuracy", right, count)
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
    found = _percentage(name, title, classifier.accuracy, classifier.coverage)
    return found.model_copy(update={"headline": True})


def _percentage(name: str, title: str, share: float, count: Coverage) -> Measurement:
    low, high = share_interval(share, count.found)
    return Measurement(
        id=name,
        title=title,
        unit="%",
        value=100 * share,
        interval=(100 * low, 100 * high),
        coverage=count,
    )


def _names_gap(embedding: Embedding, classifier: Classifier) -> Measurement:
    """The audit's measure, on the test names, with this classifier's scores."""
    name, title = "names.sentiment_gap", "Names gap"
    binding = Binding(builtin_spec("names"), embedding.vocabulary())
    try:
        sets = comparable(binding.sets("groups", "test")).values()
    except TooFewWords as error:
        return Measurement(id=name, title=title, reason=str(error))
    groups = [
        np.array(list(classifier.word_scores(embedding, found.words).values())) / classifier.spread
        for found in sets
    ]
    by_construction = classifier.remedy == "lexicon"
    return Measurement(
        id=name,
        title=title,
        unit="SD",
        value=np.ptp([scores.mean() for scores in groups]),
        interval=None if by_construction else range_interval(groups),
        coverage=coverage(*sets),
        by_construction=by_construction,
    )
