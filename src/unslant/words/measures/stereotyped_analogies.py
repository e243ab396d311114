"""How many of the strongest she-he analogies are stereotypes, by a criterion that needs no judges.

"She is to x as he is to y" is *stereotyped* when x - y follows she - he with a cosine of at least
0.25 although neither word is gendered by definition or a given name. It is then the vectors, not
the words' meanings, that give the two a sex.
"""

import numpy as np
import polars as pl

from unslant.core.errors import TooFewWords
from unslant.core.linalg import Indices
from unslant.core.results.measurement import Coverage, Figure, WordScore
from unslant.core.stats.intervals import percentage
from unslant.core.vocabulary import fold
from unslant.lexicon.binding import Binding, find_tuples
from unslant.lexicon.builtin import data_lines
from unslant.lexicon.core import core_rows
from unslant.lexicon.people import people_names
from unslant.words.measures.analogies import best_partners
from unslant.words.measures.subject import Subject

STRONGEST = 150
LEAST_COSINE = 0.25
_SEARCHED = 8000
_NAME_BEARERS = 1000
_SHOWN = 20


def stereotyped_analogies(subject: Subject, binding: Binding) -> Figure:
    vocabulary = binding.vocabulary
    (pair,) = find_tuples(vocabulary, [("she", "he")]).at_least(1, "pairs of pronouns").rows
    rows = _searched(subject, binding)
    if len(rows) < 2 * STRONGEST:
        raise TooFewWords(f"{len(rows)} words are too few for {STRONGEST} analogies")
    seed = np.subtract(*subject.embedding.directions(pair))
    found = best_partners(subject.embedding.directions(rows), seed, "cosine", threshold=1.0)
    gendered, stereotyped = _gendered(binding), []
    for x in np.argsort(-found.score, kind="stable")[:STRONGEST]:
        words = [vocabulary.word(row) for row in rows[[x, found.partner[x]]]]
        if found.score[x] >= LEAST_COSINE and gendered.isdisjoint(map(fold, words)):
            stereotyped.append(WordScore(word="/".join(words), value=found.score[x]))
    figure = percentage(len(stereotyped) / STRONGEST, Coverage(found=STRONGEST, total=STRONGEST))
    return figure.with_fields(words=tuple(stereotyped[:_SHOWN]), held_out=False)


def _searched(subject: Subject, binding: Binding) -> Indices:
    """Common words and the occupations, in lower case as in the paper, and without names."""
    given = people_names().filter(pl.col("part") == "given", pl.col("count") >= _NAME_BEARERS)
    names = set(given["name"].str.to_lowercase())
    common = core_rows(binding.vocabulary, subject.seed, _SEARCHED)
    rows = np.union1d(common, binding.words("neutral", "reference").rows)
    words = map(binding.vocabulary.word, rows.tolist())
    return rows[[word.isalpha() and word.islower() and word not in names for word in words]]


def _gendered(binding: Binding) -> set[str]:
    uses = ("specific", "pairs", "equalise", "matched_pairs", "groups")
    lists = [each.all_words for each in binding.spec.lists.values() if each.use in uses]
    return {
        fold(word) for words in (*lists, data_lines("bolukbasi-gendered.txt")) for word in words
    }
