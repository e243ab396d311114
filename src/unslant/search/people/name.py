"""A person's name, taken apart into given names and a surname."""

import re
import unicodedata
from dataclasses import dataclass

from unslant.search.people.plain import LETTER, key_of, unaccented
from unslant.search.people.words import is_title, listed

_WORD = re.compile(rf"{LETTER}+(?:['-]{LETTER}+)*")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_LONGEST = 200


@dataclass(frozen=True)
class Name:
    """Words without their accents. An initial is a word of one letter."""

    given: tuple[str, ...]
    surname: tuple[str, ...]

    @classmethod
    def of(cls, written: str) -> "Name | None":
        """From `Dr. Ana de la Cruz, PhD`, `CRUZ, Ana`, `A. Cruz`, `Ms Cruz` or `Ana`."""
        plain = unaccented(unicodedata.normalize("NFC", written[:_LONGEST]))
        parts = [_without_credentials(_words(part)) for part in plain.split(",")]
        parts = [part for part in parts if part]
        if not parts or key_of(plain) in listed("placeholders"):
            return None
        if len(parts) > 1 and not _is_degree(parts):
            return cls(_unhyphenated(_without_titles(parts[1])), _unhyphenated(parts[0]))
        words = _without_titles(parts[0])
        if len(words) == 1 and len(parts[0]) == 1:
            return cls(_unhyphenated(words), ())
        particles = [place for place, word in enumerate(words) if is_particle(word)]
        # "Dr. de Wit" has no given name, and "Dr. Ben Carson" has.
        starts_surname = len(words) < len(parts[0]) and words[0] not in ("Al", "Ben")
        start = next((place for place in particles if place or starts_surname), len(words) - 1)
        return cls(_unhyphenated(words[:start]), _unhyphenated(words[start:]))

    @classmethod
    def of_all(cls, spellings: list[str]) -> "Name":
        """One person's names as one. Müller is also spelled Mueller."""
        spellings = [*spellings, *(written.translate(_UMLAUTS) for written in spellings)]
        whole = cls((), ())
        for name in filter(None, map(cls.of, dict.fromkeys(spellings))):
            known = {key_of(word) for word in whole.given + whole.surname}
            given = tuple(word for word in name.given if key_of(word) not in known)
            surname = tuple(word for word in name.surname if key_of(word) not in known)
            whole = cls(whole.given + given, whole.surname + surname)
        return whole

    @property
    def keys(self) -> list[str]:
        """Of its words, less initials."""
        keys = map(key_of, self.given + self.surname)
        return [key for key in keys if len(key) > 1 or key >= "\u3400"]


def is_particle(word: str) -> bool:
    return word.lower() in listed("particles")


def _words(part: str) -> list[str]:
    return _WORD.findall(re.sub(r"(?i)\bph\.\s?d\b", "PhD", part))


def _without_titles(words: list[str]) -> list[str]:
    while len(words) > 1 and is_title(words[0].lower()):
        words = words[1:]
    return words


def _without_credentials(words: list[str]) -> list[str]:
    while words and words[-1].lower() in listed("credentials"):
        words = words[:-1]
    return words


def _is_degree(parts: list[list[str]]) -> bool:
    """Tells `Ana Cruz, M.D.` from `CRUZ, ANA` and `Cruz, A.`"""
    name = [word for word in parts[0] if not is_particle(word)]
    after = "".join(parts[1])
    return len(name) > 1 and after.isupper() and (len(after) < 4 or not name[0].isupper())


def _unhyphenated(words: list[str]) -> tuple[str, ...]:
    return tuple(piece for word in words for piece in word.split("-"))
