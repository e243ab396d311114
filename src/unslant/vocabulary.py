"""Finding a word among a file's tokens, whatever its case, separators, accents or prefix."""

import unicodedata
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import islice
from typing import Literal

Match = Literal["lenient", "name", "folded", "exact"]
"""How a word finds its row.

- lenient: as written; else in another case, with other separators or without accents.
- name: as lenient, but in a cased file `Amber` never falls back to `amber`.
- folded: the file's first spelling in any case, as ConceptNet's posts read word2vec.
- exact: as written.
"""

_CAPITALISED_TOKENS_IN_A_CASED_FILE = 10


def fold(token: str, language: str = "en") -> str:
    """The key that all spellings of a word share: `Ex-Wife`, `ex wife`, `/c/en/ex_wife`."""
    if token.startswith("/c/"):
        token = token.removeprefix(f"/c/{language}/")
    return _joined(token.casefold())


def _joined(word: str) -> str:
    word = word.replace(" ", "_").replace("-", "_")
    return word if word.isascii() else unicodedata.normalize("NFC", word)


def _unaccented(key: str) -> str:
    decomposed = unicodedata.normalize("NFD", key)
    return "".join(char for char in decomposed if not "\u0300" <= char <= "\u036f")


class Vocabulary:
    """An index over tokens. Zero rows are never found, and the first duplicate wins."""

    def __init__(self, tokens: Sequence[str], zero_rows: Collection[int], language: str) -> None:
        self.tokens = tokens
        self.language = language
        self._first: dict[str, int] = {}
        # Most keys have one spelling, so only the others pay for a list.
        self._later: dict[str, list[int]] = {}
        for row, token in enumerate(tokens):
            if row in zero_rows:
                continue
            key = fold(token, language)
            if self._first.setdefault(token if key == token else key, row) != row:
                self._later.setdefault(key, []).append(row)

    def word(self, row: int) -> str:
        """The token of a row without its `/c/<language>/` prefix."""
        return self.tokens[row].removeprefix(f"/c/{self.language}/")

    def spellings(self, word: str) -> list[int]:
        """The rows of every spelling of a word, in file order."""
        return self._rows_of(fold(word, self.language))

    def find(self, word: str, match: Match = "lenient") -> int | None:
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
        preferred = [_joined(form) for form in (word, word.lower(), word.title())]

        def preference(row: int) -> int:
            spelling = _joined(self.word(row))
            return preferred.index(spelling) if spelling in preferred else len(preferred)

        return min(rows, key=preference, default=None)

    @cached_property
    def is_cased(self) -> bool:
        """Whether capitals carry meaning. Markers such as `[CLS]` and `UNK` do not count."""
        enough = min(_CAPITALISED_TOKENS_IN_A_CASED_FILE, len(self.tokens) // 20 + 1)
        capitalised = (token for token in self.tokens if token.istitle() and token.isalpha())
        return sum(1 for _ in islice(capitalised, enough)) == enough

    def _rows_of(self, key: str) -> list[int]:
        return [self._first[key], *self._later.get(key, ())] if key in self._first else []

    def _near(self, word: str) -> list[int]:
        """Rows that differ from a word by accents alone."""
        plain = _unaccented(fold(word, self.language))
        return self._rows_of(plain) or self._rows_of(self._accented.get(plain, plain))

    @cached_property
    def _accented(self) -> dict[str, str]:
        keys = (key for key in reversed(self._first) if not key.isascii() and key[:3] != "/c/")
        return {_unaccented(key): key for key in keys}
