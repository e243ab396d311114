"""A person's name, taken apart into given names and a surname."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from unslant.core.vocabulary import words_of

WOMENS_TITLES = ("Mrs", "Ms", "Miss", "Madam", "Madame", "Dame", "Lady")
MENS_TITLES = ("Mr", "Mister", "Sir", "Lord")
NEUTRAL_TITLES = ("Dr", "Doctor", "Prof", "Professor", "Rev", "Mx")
TITLES = WOMENS_TITLES + MENS_TITLES + NEUTRAL_TITLES
PARTICLES = frozenset(
    words_of(
        "af al ap ben bin bint da das de del della den der di do dos du el ibn la las le los st "
        "ten ter van von y zu"
    )
)
_SUFFIXES = frozenset(
    words_of(
        "jr sr ii iii iv phd md dds dmd mba cpa esq rn np msc bsc bsn msn mph lcsw psyd pmp facs"
    )
)
_PLAIN_LETTERS = dict(zip("øØłŁđĐı’‐‑\N{NO-BREAK SPACE}", "oOlLdDi'-- ", strict=True))  # noqa: RUF001


@dataclass(frozen=True)
class Name:
    """Words without their accents. An initial is a word of one letter."""

    given: tuple[str, ...]
    surname: tuple[str, ...]

    @classmethod
    def of(cls, written: str) -> "Name | None":
        """From `Dr. Ana de la Cruz, PhD`, `CRUZ, Ana`, `A. Cruz`, `Ms Cruz` or `Ana`."""
        plain = unaccented(unicodedata.normalize("NFC", written))
        parts = [_without_suffixes(_words(part)) for part in plain.split(",")]
        parts = [part for part in parts if part]
        if not parts:
            return None
        if len(parts) > 1 and not _is_degree(parts):
            return cls(_unhyphenated(_without_titles(parts[1])), _unhyphenated(parts[0]))
        words = _without_titles(parts[0])
        if len(words) == 1 and len(parts[0]) == 1:
            return cls(_unhyphenated(words), ())
        particles = [place for place, word in enumerate(words) if word.lower() in PARTICLES]
        # "Dr. de Wit" has no given name, and "Dr. Ben Carson" has.
        starts_surname = len(words) < len(parts[0]) and words[0] not in ("Al", "Ben")
        start = next((place for place in particles if place or starts_surname), len(words) - 1)
        return cls(_unhyphenated(words[:start]), _unhyphenated(words[start:]))


def unaccented(text: str) -> str:
    """Of the same length, so that a place in one is the same place in the other."""
    return text if text.isascii() else "".join(map(_plain_letter, text))


@cache
def _plain_letter(letter: str) -> str:
    base = unicodedata.normalize("NFD", letter)[0]
    return _PLAIN_LETTERS.get(letter, base if base.isascii() else letter)


def _words(part: str) -> list[str]:
    return re.findall(r"[^\W\d_]+(?:['-][^\W\d_]+)*", re.sub(r"(?i)\bph\.\s?d\b", "PhD", part))


def _without_titles(words: list[str]) -> list[str]:
    while len(words) > 1 and words[0].title() in TITLES:
        words = words[1:]
    return words


def _without_suffixes(words: list[str]) -> list[str]:
    while words and words[-1].lower() in _SUFFIXES:
        words = words[:-1]
    return words


def _is_degree(parts: list[list[str]]) -> bool:
    """Tells `Ana Cruz, M.D.` from `CRUZ, ANA` and `Cruz, A.`"""
    name = [word for word in parts[0] if word.lower() not in PARTICLES]
    after = "".join(parts[1])
    return len(name) > 1 and after.isupper() and (len(after) < 4 or not name[0].isupper())


def _unhyphenated(words: list[str]) -> tuple[str, ...]:
    return tuple(piece for word in words for piece in word.split("-"))
