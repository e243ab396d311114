"""The words that a method leaves gendered, and why."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from unslant.core.embedding import Embedding
from unslant.core.errors import TooFewWords
from unslant.core.linalg import Floats
from unslant.core.results.words import GenderedWord, SpecificWords, Why
from unslant.lexicon.binding import Binding
from unslant.vectors.transform.selectors import TokenBlock
from unslant.words.methods.balanced import learn
from unslant.words.methods.settings import Settings
from unslant.words.methods.specific import neutral_gate


@dataclass(frozen=True)
class Spared:
    record: SpecificWords
    judge: Callable[[TokenBlock, Floats], tuple[np.ndarray, Floats]]
    """For a block of rows: which are spared, and the classifier's score of each."""
    reasons: dict[str, Why]
    """By folded key, for the words that a classifier did not have to find."""

    def words(self, embedding: Embedding, settings: Settings) -> Iterator[GenderedWord]:
        protected = settings.keys(settings.protect)
        for tokens, rows in embedding.blocks():
            words = TokenBlock(tokens, settings.language)
            spared, scores = self.judge(words, rows)
            for row in np.flatnonzero(
                (spared | words.among(protected)) & rows.any(axis=1)
            ).tolist():
                key = words.keys[row]
                why = "protected" if key in protected else self.reasons.get(key, "svm")
                yield GenderedWord(word=tokens[row], score=scores[row], why=why)


def by_svm(embedding: Embedding, binding: Binding, settings: Settings) -> Spared:
    gate, record = neutral_gate(embedding, binding, settings)
    return Spared(
        record,
        lambda words, rows: (gate.shares(words, rows) == 0, -gate.scores(rows)),
        dict.fromkeys(gate.never, "seed"),
    )


def by_balanced(embedding: Embedding, binding: Binding, settings: Settings) -> Spared:
    """A word counts as spared if it keeps over half of its lean."""
    learned = learn(embedding, [binding], settings)
    if (axis := learned.gender) is None:
        raise TooFewWords("; ".join(learned.skipped.values()))
    choice, word = axis.choice, binding.vocabulary.word
    reasons: dict[str, Why] = dict.fromkeys(settings.keys(choice.listed), "spelling")
    if learned.people:
        reasons |= dict.fromkeys(settings.keys(map(word, learned.people.rows.tolist())), "name")
    reasons |= dict.fromkeys(settings.keys(map(word, axis.trait_words.listed.tolist())), "seed")

    def judge(words: TokenBlock, rows: Floats) -> tuple[np.ndarray, Floats]:
        return choice.shares(words, rows) < 0.5, choice.scores(rows) - 0.5

    return Spared(axis.trait_words.record, judge, reasons)
