"""Training the classifier with each remedy, and comparing their accuracy and names gaps."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from unslant.core import progress
from unslant.core.embedding import BLOCK_ROWS, Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import Indices, unit
from unslant.core.measurement import Coverage, Measurement
from unslant.core.results.words import Remedy, Trial
from unslant.core.vocabulary import fold
from unslant.lexicon.binding import Binding, FoundWords, coverage
from unslant.lexicon.builtin import builtin_spec
from unslant.lexicon.selection import specs_in
from unslant.words.measures.groups import comparable
from unslant.words.sentiment.classifier import (
    CLASSIFIER_FORMAT,
    Classifier,
    Guesser,
    NameGate,
    NeutralClass,
    score_texts,
)
from unslant.words.sentiment_models import (
    INVERSE_PENALTY,
    SPLITS,
    Lexicon,
    SentimentModel,
    find_lexicon,
    fit_sentiment,
    spread_of,
)
from unslant.words.stats.pairwise import pairwise
from unslant.words.stats.resampling import percentage

REVIEW_WORDS = 5000
UNREAD_REVIEW_WORDS = 1000
_ANCHORS = 20
_MIN_NAMES = 20
# Chosen on the dev names: a lower cutoff closes no more of their gap, and costs accuracy.
_GATE_INVERSE_PENALTY = 10.0
_GATE_CUTOFF = 0.7
_GATE_SPLITS = 5

Labelled = tuple[list[str], list[bool]]
"""Texts, and whether each is positive."""


@dataclass(frozen=True)
class Trainer:
    """Builds classifiers on one embedding, and trains each part that they share only once."""

    embedding: Embedding
    lexicon: Lexicon
    seed: int

    def classifier(self, remedy: Remedy) -> Classifier:
        model, neutral = self._sentiment
        rows = self._opinion_rows
        anchors = rows[:: len(rows) // _ANCHORS]
        scores = model.log_odds(self.embedding.directions(anchors)).tolist()
        plain = Classifier(
            format=CLASSIFIER_FORMAT if neutral else 1,
            trained_on=self.embedding.name,
            remedy=remedy,
            weights=model.weights.tolist(),
            bias=model.bias,
            neutral=neutral,
            accuracy=model.accuracy,
            spread=model.spread,
            coverage=model.coverage,
            anchors=dict(zip(map(self.embedding.vocabulary().word, anchors), scores, strict=True)),
        )
        if remedy == "gate":
            gate, passed = self.gate
            correct = model.correct.copy()
            correct[: len(passed)] &= passed
            return plain.model_copy(update={"gate": gate, "accuracy": float(correct.mean())})
        if remedy == "lexicon":
            positive, negative = (set(map(fold, side)) for side in self.lexicon[:2])
            words = sorted(positive | negative)
            fixed = {word: float((word in positive) - (word in negative)) for word in words}
            return plain.model_copy(update={"fixed": fixed, "accuracy": None, "spread": 1.0})
        return plain

    @cached_property
    def gate(self) -> tuple[NameGate, NDArray[np.bool_]]:
        """The gate, and for each opinion word whether it passed while it was held out."""
        opinions = self._opinion_rows
        names = np.setdiff1d(_names_and_group_words(self.embedding), opinions)
        if len(names) < _MIN_NAMES:
            raise TooFewWords(
                f"the vocabulary has {len(names)} of the names and group words that the gate "
                f"learns from, and {_MIN_NAMES} are needed"
            )
        rows = self.embedding.directions(np.concatenate([opinions, names]))
        is_name = np.arange(len(rows)) >= len(opinions)
        model = LogisticRegression(C=_GATE_INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
        splits = StratifiedKFold(_GATE_SPLITS, shuffle=True, random_state=self.seed)
        with progress.step("Training the gate"):
            held_out = cross_val_predict(model, rows, is_name, cv=splits, method="predict_proba")
            model.fit(rows, is_name)
        weights, bias = model.coef_[0].tolist(), model.intercept_[0]
        gate = NameGate(weights=weights, bias=bias, cutoff=_GATE_CUTOFF)
        return gate, held_out[~is_name, 1] < gate.cutoff

    @cached_property
    def _found(self) -> list[FoundWords]:
        return find_lexicon(self.embedding, self.lexicon)

    @property
    def _opinion_rows(self) -> Indices:
        return np.concatenate([side.rows for side in self._found[:2]])

    @cached_property
    def _sentiment(self) -> tuple[SentimentModel, NeutralClass | None]:
        if len(self._found) == 2:
            return fit_sentiment(self.embedding, self._found, self.seed), None
        rows = self.embedding.directions(np.concatenate([words.rows for words in self._found]))
        labels = np.repeat(np.arange(3), [len(words) for words in self._found])
        # The three classes weigh the same, since the neutral words are usually the fewest.
        model = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
        splits = StratifiedKFold(SPLITS, shuffle=True, random_state=self.seed)
        with progress.step("Training the sentiment classifier"):
            correct = cross_val_predict(model, rows, labels, cv=splits) == labels
            model.fit(rows, labels)
        positive, negative, neutral = np.column_stack([model.coef_, model.intercept_])
        odds, lead = positive - negative, neutral - (positive + negative) / 2
        spread = spread_of(rows[labels < 2] @ odds[:-1])
        sentiment = SentimentModel(odds[:-1], odds[-1], spread, coverage(*self._found), correct)
        return sentiment, NeutralClass(weights=lead[:-1].tolist(), bias=lead[-1])


def _names_and_group_words(embedding: Embedding) -> Indices:
    bindings = [Binding(spec, embedding.vocabulary()) for spec in specs_in("en")]
    groups = [words for binding in bindings for words in binding.sets("groups", "fit").values()]
    terms = [binding.words("terms", "fit") for binding in bindings]
    return np.concatenate([words.rows for words in groups + terms])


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
        evaluate(name, trainer.embedding, classifier, labelled, guesser)
        for name, classifier in classifiers.items()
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
    scores = (classifier.word_scores(embedding, names.words) for names in sets.values())
    scaled = [np.array(list(group.values())) / classifier.spread for group in scores]
    test = pairwise(scaled, np.random.default_rng(0))
    by_construction = classifier.remedy == "lexicon"
    return named(
        unit="SD",
        better="narrower",
        value=np.abs(test.differences).max(),
        interval=None if by_construction else test.widest_interval,
        coverage=coverage(*sets.values()),
        by_construction=by_construction,
    )
