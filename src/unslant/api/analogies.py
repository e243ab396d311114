"""Generate analogies for a seed pair, before and after debiasing."""

from collections.abc import Iterable
from typing import get_args

import numpy as np

from unslant.api.copies import debiased_or
from unslant.core.arguments import checked
from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError
from unslant.core.linalg import NEGLIGIBLE, Indices, unit
from unslant.core.measurement import WordScore
from unslant.core.results.words import Analogies, Completion
from unslant.core.vocabulary import fold
from unslant.inputs.given import as_words
from unslant.lexicon.binding import find_word
from unslant.lexicon.offensive import censored
from unslant.lexicon.selection import specs_in
from unslant.models.sources.opening import SourceLike, open_words
from unslant.words.measures.analogies import AnalogySearch, Score
from unslant.words.measures.compute import quality_named
from unslant.words.measures.subject import Subject


@checked
def analogies(
    source: SourceLike,
    *,
    pair: Iterable[str] = ("she", "he"),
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
    pair = as_words(pair, "pair")
    top = (5 if word else 20) if top is None else top
    if score not in get_args(Score) or top < 1 or not 0 < threshold <= 2 or len(pair) != 2:
        raise UnslantError(
            "Analogies take a pair of two words, the score cosine or dot, a top of 1 or more, "
            "and a threshold above 0 and at most 2."
        )
    if after is None:
        specs_in(language, "Debias with your own --spec, and give the result as --after.")
    opened, named = open_words(source), [*pair, *filter(None, [word])]
    before = Subject(opened.words(named), seed, language)
    original = before.embedding
    a, b = (find_word(before.vocabulary, name, original.name) for name in pair)
    asked = [] if word is None else [find_word(before.vocabulary, word, original.name)]
    if np.linalg.norm(np.subtract(*original.directions([a, b]))) < NEGLIGIBLE:
        raise UnslantError(f"{pair[0]!r} and {pair[1]!r} have one vector. Give words that differ.")
    method = "hard" if opened.has_rows else None
    copy = debiased_or(after, opened, {"method": method, "language": language, "seed": seed})
    debiased = copy.words(named)

    # The pair would trivially answer itself, so its first word is left out, as in the replication.
    rows = np.union1d(np.setdiff1d(before.core, [a]), [b, *asked])
    search = AnalogySearch(original, debiased, rows, (a, b), score, threshold, language)
    chosen = np.searchsorted(rows, asked).tolist() if asked else search.ranked[:top]

    def completed(embedding: Embedding) -> Completion:
        return _complete(embedding, np.union1d(rows, [a]), (a, b), asked[0], top, language)

    result = Analogies(
        pair=(before.vocabulary.word(a), before.vocabulary.word(b)),
        score=score,
        threshold=threshold,
        searched=len(rows),
        analogies=tuple(map(search.analogy, chosen)),
        completions=(completed(original), completed(debiased)) if asked else None,
        quality=(
            quality_named(before, "google_analogies"),
            quality_named(Subject(debiased, seed, language), "google_analogies"),
        ),
    )
    return result if show_offensive else censored(result)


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
