"""Word lists resolved against one vocabulary: rows, matched spellings and misses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from unslant.core.errors import TooFewWords, UnslantError
from unslant.core.linalg import Indices
from unslant.core.measurement import Coverage
from unslant.core.text import listed
from unslant.core.vocabulary import Match, Vocabulary
from unslant.lexicon.spec import Role, Spec, Use

_MISSES_RECORDED = 50


@dataclass(frozen=True)
class FoundWords:
    """The part of a list that a vocabulary holds. For tuples, `rows` has a column per group."""

    rows: Indices
    words: tuple[str, ...]
    """The file's spelling of each row in `rows`, flattened."""
    missing: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.rows)

    def at_least(self, needed: int, what: str) -> "FoundWords":
        if len(self) < needed:
            lacking = f"; it lacks {listed(self.missing)}" if self.missing else ""
            raise TooFewWords(
                f"the vocabulary has {len(self)} of the {len(self) + len(self.missing):,} {what} "
                f"and {needed} {'is' if needed == 1 else 'are'} needed{lacking}"
            )
        return self


def coverage(*parts: FoundWords) -> Coverage:
    count = sum(len(part) for part in parts)
    missing = [word for part in parts for word in part.missing]
    return Coverage(
        found=count, total=count + len(missing), missing=tuple(missing[:_MISSES_RECORDED])
    )


def find_word(vocabulary: Vocabulary, word: str, source: str) -> int:
    """The row of a word that the user named."""
    row = vocabulary.find(word)
    if row is None:
        raise UnslantError(
            f"{word!r} has no vector in {source}. Check the spelling, or try a commoner word."
        )
    return row


def find_words(
    vocabulary: Vocabulary, words: Iterable[str], match: Match = "lenient"
) -> FoundWords:
    """Look words up. Two spellings that reach one row count once."""
    return _look_up(vocabulary, [((word,), match) for word in words], width=None)


def find_tuples(
    vocabulary: Vocabulary, tuples: Sequence[Sequence[str]], match: Match = "lenient"
) -> FoundWords:
    """Look aligned tuples up. A tuple with a missing word drops whole."""
    return _look_up(vocabulary, [(words, match) for words in tuples], len(tuples[0]))


def _look_up(
    vocabulary: Vocabulary, entries: Iterable[tuple[Sequence[str], Match]], width: int | None
) -> FoundWords:
    distinct: dict[tuple[int, ...], None] = {}
    missing = []
    for words, match in entries:
        rows = tuple(row for word in words if (row := vocabulary.find(word, match)) is not None)
        if len(set(rows)) == len(words):
            distinct[rows] = None
        else:
            missing.append("/".join(words))
    flat = [row for rows in distinct for row in rows]
    shape = (len(distinct),) if width is None else (len(distinct), width)
    spellings = tuple(vocabulary.word(row) for row in flat)
    return FoundWords(np.array(flat, dtype=np.intp).reshape(shape), spellings, tuple(missing))


@dataclass(frozen=True)
class Binding:
    """Finds a spec's lists in one vocabulary. Lists of the same use and role are pooled."""

    spec: Spec
    vocabulary: Vocabulary

    def has(self, use: Use, role: Role) -> bool:
        return bool(self.spec.select(use, role))

    def words(self, use: Use, role: Role) -> FoundWords:
        lists = self.spec.select(use, role)
        entries = [((word,), each.match) for each in lists for word in each.all_words]
        return _look_up(self.vocabulary, entries, width=None)

    def tuples(self, use: Use, role: Role) -> FoundWords:
        lists = self.spec.select(use, role)
        entries = [(words, word_list.match) for word_list in lists for words in word_list.tuples]
        return _look_up(self.vocabulary, entries, len(self.spec.groups))

    def sets(self, use: Use, role: Role) -> dict[str, FoundWords]:
        entries: dict[str, list[tuple[Sequence[str], Match]]] = {}
        for word_list in self.spec.select(use, role):
            for group, words in word_list.sets.items():
                entries.setdefault(group, []).extend(((word,), word_list.match) for word in words)
        return {group: _look_up(self.vocabulary, entries[group], None) for group in entries}
