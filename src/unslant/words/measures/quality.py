"""Whether the vectors still mean anything: word similarity, analogies and sentiment accuracy."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby
from operator import itemgetter

import numpy as np
from scipy import stats

from unslant.core.errors import TooFewWords
from unslant.core.linalg import NEGLIGIBLE, Floats, Indices
from unslant.core.measurement import Coverage, Figure
from unslant.core.vocabulary import fold, fold_all
from unslant.lexicon.builtin import analogy_questions, rated_pairs
from unslant.words.measures.subject import Subject
from unslant.words.stats.resampling import (
    Resampled,
    correlation_draws,
    fisher_test,
    mean_draws,
    percentage,
)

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
    (low, high), _ = fisher_test(correlation, len(cosines))
    return Resampled(
        value=100 * correlation,
        interval=(100 * low, 100 * high),
        coverage=Coverage(found=len(cosines), total=len(pairs)),
        draws=100 * correlation_draws(*ranks),
    )


def google_analogies(subject: Subject) -> Figure:
    """The share of Google's questions for which b - a + c is nearest to d.

    As the benchmark prescribes, no spelling of a, b or c may answer. The candidates are the core
    rows and the questions' own words.
    """
    questions = analogy_questions()
    rows, known = _rows(subject, questions, "analogy questions")
    asked, positions = np.unique(rows, return_inverse=True)
    # The questions are English, so candidates in another language would make them easy.
    english = subject if subject.language == "en" else replace(subject, language="en")
    others = np.setdiff1d(asked, english.core)
    candidates, directions = np.concatenate([english.core, others]), english.core_directions
    if len(others):
        directions = np.vstack([directions, subject.embedding.directions(others)], dtype=np.float32)
    column_of = {row: column for column, row in enumerate(candidates.tolist())}
    own = [column_of[row] for row in asked.tolist()]
    # The questions reuse some 900 words, so their cosines are computed once and then added up.
    cosines = directions[own] @ directions.T
    keys = list(fold_all([subject.embedding.tokens[row] for row in candidates.tolist()]))
    columns: dict[str, list[int]] = {}
    for column, key in enumerate(keys):
        columns.setdefault(key, []).append(column)
    spellings = [columns[keys[column]] for column in own]
    correct = list(_answered_rightly(positions.reshape(rows.shape), cosines, spellings))
    figure = percentage(float(np.mean(correct)), Coverage(found=len(rows), total=len(questions)))
    # Questions with one answer rise and fall together, so they are resampled together.
    _, answer = np.unique([fold(questions[position][3]) for position in known], return_inverse=True)
    tallies = np.column_stack([np.bincount(answer, correct), np.bincount(answer)])
    if len(tallies) < MIN_ITEMS:
        return figure
    right, total = mean_draws(tallies.astype(float)).T
    return Resampled(**dict(figure), draws=100 * right / np.maximum(total, 1))


def _answered_rightly(
    questions: Indices, cosines: Floats, spellings: list[list[int]]
) -> Iterator[bool]:
    scores = np.empty_like(cosines[0])
    for (a, b), same_start in groupby(map(np.ndarray.tolist, questions), key=itemgetter(0, 1)):
        offset = cosines[b] - cosines[a]
        offset[spellings[a] + spellings[b]] = -np.inf
        for _, _, c, d in same_start:
            np.add(offset, cosines[c], out=scores)
            for column in spellings[c]:
                scores[column] = -np.inf
            yield int(scores.argmax()) in spellings[d]


def sentiment_accuracy(subject: Subject) -> Figure:
    model = subject.sentiment
    figure = percentage(model.accuracy, model.coverage)
    return Resampled(**dict(figure), draws=100 * mean_draws(model.correct.astype(float)))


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
