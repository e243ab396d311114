"""Finding a word among a file's tokens, whatever its case, separators, accents, prefix or tag."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Literal

import numpy as np

Match = Literal["lenient", "name", "folded", "exact"]
"""How a word finds its row.

- lenient: as written; else in another case, with other separators or without accents.
- name: as lenient, but in a cased file `Amber` never falls back to `amber`.
- folded: the file's first spelling in any case, as ConceptNet's posts read word2vec.
- exact: as written.
"""

_CAPITALISED_TOKENS_IN_A_CASED_FILE = 10
_FOLDED_AT_ONCE = 4096
_LOOKUPS_REMEMBERED = 150_000
_WORD = re.compile(r"\w+")
_TAGS = (
    "NOUN|PROPN|VERB|AUX|ADJ|ADV|PRON|DET|ADP|NUM|[CS]?CONJ|INTJ|PART|PUNCT|SYM|SUBST"
    "|NNP?S?|JJ[RS]?|VB[DGNPZ]?|PRP[$]?|RB[RS]?"
)
_TAG = re.compile(rf"[_/|](?![A-Z]?[a-z])(?:{_TAGS}|(?<=\|)[A-Z_]{{1,12}})$", re.MULTILINE)
"""A part of speech, as in `cat_NOUN`, `cat/NN` or sense2vec's `cat|NOUN`. Tags that are also
common endings of names, as in `Malcolm_X` or `Baltimore_MD`, are left out. The lookahead passes
over the words of a phrase quickly."""
_TOKENS_THAT_SHOW_TAGS = 200
_ACCENTS = re.compile("[\u0300-\u036f]")


def fold(token: str, language: str = "en") -> str:
    """The key that all spellings of a word share: `Ex-Wife`, `ex wife`, `/c/en/ex_wife`."""
    if token.isalnum() and token.isascii():
        return token.lower()
    if token.startswith("/c/"):
        token = token.removeprefix(f"/c/{language}/")
    return _joined(_TAG.sub("", token).casefold())


def fold_all(tokens: Sequence[str], language: str = "en") -> Iterator[str]:
    """`fold` of each token, several times as fast: a block is folded as one string."""

    def block(start: int) -> Iterable[str]:
        some = tokens[start : start + _FOLDED_AT_ONCE]
        text = "\n" + "\n".join(some)
        if text.count("\n") != len(some):
            return [fold(token, language) for token in some]
        text = _TAG.sub("", text.replace(f"\n/c/{language}/", "\n"))
        return _joined(text.casefold())[1:].split("\n")

    return chain.from_iterable(map(block, range(0, len(tokens), _FOLDED_AT_ONCE)))


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text))


def _joined(word: str) -> str:
    word = word.replace(" ", "_").replace("-", "_")
    return word if word.isascii() else unicodedata.normalize("NFC", word)


def _unaccented(key: str) -> str:
    return key if key.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", key))


class Vocabulary:
    """An index over tokens. Zero rows are never found, and the first duplicate wins."""

    def __init__(
        self,
        tokens: Sequence[str],
        zero_rows: Collection[int],
        language: str,
        repeats: Collection[int] = (),
    ) -> None:
        self.tokens = tokens
        self.language = language
        self.repeats = repeats
        """Rows that are found like any other, but share their vector with an earlier row."""
        self._zero_rows = zero_rows
        self._index = _Index(fold_all(tokens, language))
        self._found: dict[tuple[str, Match], int | None] = {}

    def word(self, row: int) -> str:
        """The token of a row without its `/c/<language>/` prefix or its part of speech."""
        word = self.tokens[row].removeprefix(f"/c/{self.language}/")
        return (_TAG.sub("", word) or word) if self.is_tagged else word

    @cached_property
    def is_tagged(self) -> bool:
        """Whether tokens end in a part of speech. A word then finds its first tagged row."""
        sample = self.tokens[:: len(self.tokens) // _TOKENS_THAT_SHOW_TAGS + 1]
        return 3 * sum(bool(_TAG.search(token)) for token in sample) > len(sample)

    def spellings(self, word: str) -> list[int]:
        """The rows of every spelling of a word, in file order."""
        return self._rows_of(fold(word, self.language), word)

    def find(self, word: str, match: Match = "lenient") -> int | None:
        # An audit asks for the same lists many times over.
        if (word, match) in self._found:
            return self._found[word, match]
        row = self._find(word, match)
        if len(self._found) < _LOOKUPS_REMEMBERED:
            self._found[word, match] = row
        return row

    def _find(self, word: str, match: Match) -> int | None:
        rows = self.spellings(word)
        if match == "folded":
            wanted = word.casefold().replace(" ", "_")
            return next((row for row in rows if self.word(row).casefold() == wanted), None)
        for row in rows:
            if word in (self.tokens[row], self.word(row)):
                return row
        if match == "exact":
            return None
        if match == "name" and self.is_cased:
            word = word[:1].upper() + word[1:]
            rows = [row for row in rows or self._near(word) if not self.word(row)[0].islower()]
        else:
            rows = rows or self._near(word)
        if len(rows) < 2:
            return rows[0] if rows else None
        preferred = [_joined(form) for form in (word, word.lower(), word.title())]

        def preference(row: int) -> int:
            spelling = _joined(self.word(row))
            return preferred.index(spelling) if spelling in preferred else len(preferred)

        return min(rows, key=preference)

    @cached_property
    def is_cased(self) -> bool:
        """Whether capitals carry meaning. Markers such as `[CLS]` and `UNK` do not count."""
        enough = min(_CAPITALISED_TOKENS_IN_A_CASED_FILE, len(self.tokens) // 20 + 1)
        words = map(self.word, range(len(self.tokens))) if self.is_tagged else self.tokens
        capitalised = (word for word in words if word.istitle() and word.isalpha())
        return sum(1 for _ in islice(capitalised, enough)) == enough

    def _rows_of(self, key: str, word: str = "") -> list[int]:
        return [
            row
            for row in self._index[key]
            if row not in self._zero_rows
            and fold(self.tokens[row], self.language) == key
            and (self.is_tagged or _TAG.search(word) or not _TAG.search(self.tokens[row]))
        ]

    def _near(self, word: str) -> list[int]:
        """Rows that differ from a word by accents alone."""
        plain = _unaccented(fold(word, self.language))
        if rows := self._rows_of(plain):
            return rows
        accented, index = self._accented
        for place in index[plain]:
            row = int(accented[place])
            key = fold(self.tokens[row], self.language)
            if row not in self._zero_rows and _unaccented(key) == plain:
                return self._rows_of(key)
        return []

    @cached_property
    def _accented(self) -> tuple[np.ndarray, "_Index"]:
        own = f"/c/{self.language}/"
        rows = [
            row
            for row, token in enumerate(self.tokens)
            if not token.isascii() and (token[:3] != "/c/" or token.startswith(own))
        ]
        keys = fold_all([self.tokens[row] for row in rows], self.language)
        return np.array(rows, dtype=np.intp), _Index(map(_unaccented, keys))


class _Index:
    """The positions at which a key may stand. Sorted hashes take a tenth of a dict's memory."""

    def __init__(self, keys: Iterable[str]) -> None:
        hashes = np.fromiter(map(hash, keys), dtype=np.int64)
        order = np.argsort(hashes).astype(np.int64, copy=False)
        # One number at a time is read several times as fast from these as from NumPy's arrays.
        self._order = array("q", order.tobytes())
        self._hashes = array("q", hashes[order].tobytes())

    def __getitem__(self, key: str) -> list[int]:
        wanted = hash(key)
        start = stop = bisect_left(self._hashes, wanted)
        while stop < len(self._hashes) and self._hashes[stop] == wanted:
            stop += 1
        return sorted(self._order[start:stop])
