"""Generate analogies for a seed pair, before and after debiasing."""

from collections.abc import Sequence
from typing import get_args

import numpy as np

from unslant.embedding import Embedding
from unslant.errors import UnslantError
from unslant.lexicon.binding import find_word
from unslant.lexicon.offensive import masked
from unslant.lexicon.selection import specs_in
from unslant.linalg import NEGLIGIBLE, Indices, unit
from unslant.measures.analogies import Partners, Score, best_partners, pair_scores
from unslant.measures.subject import Subject
from unslant.measures.take import quality_named
from unslant.pipeline.audit import load_copy
from unslant.pipeline.debias import debias
from unslant.pipeline.sources import SourceLike, load
from unslant.results.analogies import Analogies, Analogy, Completion, Partner
from unslant.results.measurement import WordScore
from unslant.vocabulary import fold


def analogies(
    source: SourceLike,
    *,
    pair: Sequence[str] = ("she", "he"),
    word: str | None = None,
    score: Score = "cosine",
    top: int | None = None,
    threshold: float = 1.0,
    after: SourceLike | None = None,
    language: str = "en",
    show_offensive: bool = False,
    seed: int = 0,
) -> Analogies:
    """The `top` pairs x, y for which "a is to x as b is to y", or the answers for one `word`.

    `threshold` is the greatest distance between the unit rows of x and y. "After" is the
    embedding given as `after`, or else the source with hard debiasing.
    """
    top = (5 if word else 20) if top is None else top
    if score not in get_args(Score) or top < 1 or not 0 < threshold <= 2 or len(pair) != 2:
        raise UnslantError(
            "Analogies take a pair of two words, the score cosine or dot, a top of 1 or more, "
            "and a threshold above 0 and at most 2."
        )
    if after is None:
        specs_in(language, "Debias with your own --spec, and give the result as --after.")
    before = Subject(load(source), seed, language)
    original = before.embedding
    a, b = (find_word(before.vocabulary, name, original.name) for name in pair)
    asked = [] if word is None else [find_word(before.vocabulary, word, original.name)]
    if np.linalg.norm(np.subtract(*original.directions([a, b]))) < NEGLIGIBLE:
        raise UnslantError(f"{pair[0]!r} and {pair[1]!r} have one vector. Give words that differ.")
    if after is None:
        debiased = debias(original, method="hard", language=language, seed=seed).embedding
    else:
        debiased = load_copy(after, original)

    # The pair would trivially answer itself, so its first word is left out, as in the replication.
    rows = np.union1d(np.setdiff1d(before.core, [a]), [b, *asked])
    was, now = (
        search(embedding, rows, (a, b), score, threshold) for embedding in (original, debiased)
    )
    ranked = np.flatnonzero(was.rank)
    chosen = np.searchsorted(rows, asked) if asked else ranked[np.argsort(was.rank[ranked])][:top]
    seed_after = np.subtract(*debiased.directions([a, b]))

    def partner(found: Partners, x: int) -> Partner | None:
        if not found.rank[x]:
            return None
        y = before.vocabulary.word(rows[found.partner[x]])
        return Partner(word=y, score=found.score[x], rank=found.rank[x])

    def rescored(x: int) -> float | None:
        if not was.rank[x]:
            return None
        first, second = debiased.directions(rows[[x, was.partner[x]]])
        return float(pair_scores(first, second, seed_after, score))

    def completed(embedding: Embedding) -> Completion:
        return _complete(embedding, np.union1d(rows, [a]), (a, b), asked[0], top, language)

    result = Analogies(
        pair=(before.vocabulary.word(a), before.vocabulary.word(b)),
        score=score,
        threshold=threshold,
        searched=len(rows),
        analogies=tuple(
            Analogy(
                word=before.vocabulary.word(rows[x]),
                before=partner(was, x),
                after=partner(now, x),
                pair_score_after=rescored(x),
            )
            for x in chosen
        ),
        completions=(completed(original), completed(debiased)) if asked else None,
        quality=(
            quality_named(before, "google_analogies"),
            quality_named(Subject(debiased, seed, language), "google_analogies"),
        ),
    )
    return result if show_offensive else masked(result)


def search(
    embedding: Embedding, rows: Indices, pair: tuple[int, int], score: Score, threshold: float = 1.0
) -> Partners:
    seed = np.subtract(*embedding.directions(pair))
    return best_partners(embedding.directions(rows), seed, score, threshold)


def _complete(
    embedding: Embedding, rows: Indices, pair: tuple[int, int], x: int, top: int, language: str
) -> Completion:
    """Forbidding x as the answer invents stereotypes (Nissim et al. 2020), so it may win."""
    first, second, asked = embedding.directions([*pair, x])
    cosines = embedding.directions(rows) @ unit(asked - first + second)
    best = np.argsort(-cosines, kind="stable")[:top]
    word = embedding.vocabulary(language).word
    return Completion(
        answers=tuple(WordScore(word=word(rows[i]), value=cosines[i]) for i in best),
        same_word_wins=fold(word(rows[best[0]])) == fold(word(x)),
    )
