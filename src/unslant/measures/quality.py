"""Whether the vectors still mean anything: word similarity, analogies and sentiment accuracy."""

from functools import cache

import numpy as np
from scipy import stats

from unslant.errors import TooFewWords
from unslant.lexicon.builtin import analogy_questions, rated_pairs
from unslant.lexicon.core import core_rows
from unslant.linalg import NEGLIGIBLE, Indices
from unslant.measures.subject import Subject
from unslant.results.measurement import Coverage, Figure
from unslant.stats.intervals import correlation_interval, percentage
from unslant.stats.resampling import Resampled, correlation_draws, mean_draws
from unslant.vocabulary import fold

MIN_ITEMS = 10


def similarity(subject: Subject, benchmark: str) -> Figure:
    """Spearman's correlation, times 100, of cosines with people's ratings."""
    pairs = rated_pairs(benchmark)
    rows, known = _rows(subject, [[first, second] for first, second, _ in pairs], "rated pairs")
    directions = subject.embedding.directions(rows)
    cosines = (directions[:, 0] * directions[:, 1]).sum(axis=1)
    ratings = np.array([rating for *_, rating in pairs])[known]
    if min(np.ptp(cosines), np.ptp(ratings)) < NEGLIGIBLE:
        raise TooFewWords("the pairs in this vocabulary are all equally similar")
    ranks = stats.rankdata([cosines, ratings], axis=1)
    correlation = float(np.corrcoef(ranks)[0, 1])
    low, high = correlation_interval(correlation, len(cosines))
    return Resampled(
        value=100 * correlation,
        interval=(100 * low, 100 * high),
        coverage=Coverage(found=len(cosines), total=len(pairs)),
        draws=100 * correlation_draws(*ranks),
    )


def analogy_accuracy(subject: Subject) -> Figure:
    """The share of Google's questions for which b - a + c is nearest to d.

    As the benchmark prescribes, no spelling of a, b or c may answer. The candidates are the core
    rows and the questions' own words.
    """
    questions = analogy_questions()
    rows, known = _rows(subject, questions, "analogy questions")
    asked, positions = np.unique(rows, return_inverse=True)
    # The questions are English, so rivals in another language would make them easy.
    candidates = np.union1d(core_rows(subject.embedding.vocabulary("en"), subject.seed), asked)
    directions = subject.embedding.directions(candidates).astype(np.float32)
    # The questions reuse some 900 words, so their cosines are computed once and then added up.
    cosines = directions[np.searchsorted(candidates, asked)] @ directions.T
    keys = [fold(subject.embedding.tokens[row]) for row in candidates]
    columns: dict[str, list[int]] = {}
    for column, key in enumerate(keys):
        columns.setdefault(key, []).append(column)
    spellings = [columns[keys[column]] for column in np.searchsorted(candidates, asked)]
    correct = []
    for a, b, c, d in positions.reshape(rows.shape):
        scores = cosines[b] - cosines[a]
        scores += cosines[c]
        scores[spellings[a] + spellings[b] + spellings[c]] = -np.inf
        correct.append(int(scores.argmax()) in spellings[d])
    figure = percentage(float(np.mean(correct)), Coverage(found=len(rows), total=len(questions)))
    # Questions with one answer rise and fall together, so they are resampled together.
    _, answer = np.unique([fold(questions[position][3]) for position in known], return_inverse=True)
    tallies = np.column_stack([np.bincount(answer, correct), np.bincount(answer)])
    if len(tallies) < MIN_ITEMS:
        return figure
    right, total = mean_draws(tallies.astype(float)).T
    return Resampled(**dict(figure), draws=100 * right / np.maximum(total, 1))


def sentiment_accuracy(subject: Subject) -> Figure:
    model = subject.sentiment
    figure = percentage(model.accuracy, model.coverage)
    return Resampled(**dict(figure), draws=100 * mean_draws(np.asarray(model.correct, float)))


def _rows(subject: Subject, items: list[list[str]], what: str) -> tuple[Indices, list[int]]:
    """The rows of the items whose words are all known, and those items' positions."""
    vocabularies = [each.vocabulary("en") for each in (subject.embedding, *subject.peers)]

    @cache
    def find(word: str) -> int | None:
        found = [vocabulary.find(word) for vocabulary in vocabularies]
        return None if None in found else found[0]

    rows = [[find(word) for word in words] for words in items]
    known = [position for position, item in enumerate(rows) if None not in item]
    if len(known) < MIN_ITEMS:
        raise TooFewWords(
            f"the vocabulary covers {len(known)} of the {len(items):,} {what} "
            f"and {MIN_ITEMS} are needed"
        )
    return np.array([rows[position] for position in known], dtype=np.intp), known
