"""The names test exactly as the post ran it: one split, one seed, rows as stored."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import train_test_split

from unslant.core.embedding import Embedding
from unslant.core.results.words import Quantity, Section
from unslant.lexicon.binding import FoundWords, find_words
from unslant.lexicon.builtin import builtin_spec, opinion_words
from unslant.words.measures.gaps import f_test
from unslant.words.measures.groups import comparable
from unslant.words.sentiment_models import MIN_WORDS_A_SIDE

TITLE = "Speer 2017: the names test"
_WORD2VEC_ROWS_READ = 2_000_000


def rerun(embedding: Embedding, identity: str | None, published: dict[str, Any]) -> list[Section]:
    vocabulary = embedding.vocabulary()
    limit = _WORD2VEC_ROWS_READ if identity == "google-news" else len(embedding)

    def look_up(words: Iterable[str]) -> FoundWords:
        found = find_words(vocabulary, words, "folded")
        late = tuple(
            word for word, row in zip(found.words, found.rows, strict=True) if row >= limit
        )
        early = tuple(word for word in found.words if word not in late)
        return FoundWords(found.rows[found.rows < limit], early, found.missing + late)

    names = builtin_spec("names").lists["classic_names"].sets
    groups = comparable({group: look_up(words) for group, words in names.items()})
    positive, negative = (
        look_up(words).at_least(MIN_WORDS_A_SIDE, "opinion words") for words in opinion_words()
    )
    rows = embedding.rows(np.concatenate([positive.rows, negative.rows])).astype(np.float64)
    labels = np.where(np.arange(len(rows)) < len(positive), 1, -1)
    train, test, train_labels, test_labels = train_test_split(
        rows, labels, test_size=0.1, random_state=0
    )
    model = SGDClassifier(loss="log_loss", max_iter=100, tol=None, random_state=0)
    accuracy = 100 * model.fit(train, train_labels).score(test, test_labels)
    f, p = f_test([model.decision_function(embedding.rows(g.rows)) for g in groups.values()])

    def theirs(figure: str, form: str) -> str:
        if identity:
            return form.format(published[identity][figure])
        return "; ".join(form.format(found[figure]) for found in published.values())

    figures = (
        ("Held-out accuracy", "accuracy", "{:.2f}%", accuracy),
        ("F", "f", "{:.2f}", f),
        ("p", "p", "{:.3g}", p),
    )
    used = [published[identity]] if identity else published.values()
    notes = (
        f"Published figures are for {'; '.join(found['title'] for found in used)}. "
        f"This vocabulary has {sum(map(len, groups.values()))} of the 160 names.",
        "Expect F to differ by about 1: it rests on one run of stochastic gradient descent, "
        "whose random numbers have changed since 2017.",
    )
    comparisons = tuple(
        Quantity(quantity=name, published=theirs(key, form), measured=form.format(got), value=got)
        for name, key, form, got in figures
    )
    return [Section(title=TITLE, rows=comparisons, notes=notes)]
