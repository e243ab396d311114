"""What a word is with no context: a name, an ordinary word, a skill, an employer or a place."""

import re
from functools import cache, lru_cache
from itertools import filterfalse

import polars as pl

from unslant.lexicon.builtin import common_words, data_lines, data_toml
from unslant.lexicon.people import people_names
from unslant.search.people.plain import UNSPACED, key_of, unaccented

NEVER = -9.0
_USUAL = 1000
"""With this many bearers in the US a name is usual. Those listed for other countries all are."""
_VERY_USUAL = 40_000
_ENDINGS = re.compile(r"(?:s|es|ed|d|ing|ly|er|r)$")
_SMALL_WORD = re.compile(r"\s([^\W\d_A-Z]{2,}+)(?![\w@/]|\.\w)")
_REMEMBERED = 100_000


@cache
def listed(*kinds: str) -> frozenset[str]:
    """The keys of these lists of `cv/words.toml`."""
    return frozenset(key_of(unaccented(word)) for kind in kinds for word in _lists()[kind].split())


def is_title(key: str) -> bool:
    return key in listed("womens_titles", "mens_titles", "neutral_titles")


def nicknames_of(key: str) -> set[str]:
    """The short forms of a given name, and the names that it may be short for."""
    return _nicknames().get(key, set())


def starts_with_surname(word: str) -> bool:
    """Of a word in Han or Hangul."""
    return word[0] in _lists()["short_surnames"]


@lru_cache(maxsize=_REMEMBERED)
def is_ordinary(key: str) -> bool:
    """Whether it is also an English word in small letters."""
    words = _dictionary()
    if key in words:
        return True
    stem = _ENDINGS.sub("", key)
    return len(stem) > 3 and not words.isdisjoint((stem, f"{stem}e", f"{stem[:-1]}y"))


def is_mostly_a_word(key: str) -> bool:
    """Bill and Hope are. Maria and Smith are in the dictionary too, but are mostly names."""
    is_usual = max(_bearers(part).get(key, 0) for part in ("given", "surname")) >= _USUAL
    is_a_word = key in _names_that_are_words() or not is_usual
    return is_ordinary(key) and is_a_word and key not in listed("mostly_names")


def is_place(key: str) -> bool:
    """Or a people, a language, or a body such as a church."""
    return key in _places() and key not in listed("mostly_names")


def is_phrase(key: str) -> bool:
    """Whether it is a known place, employer or skill of several words. Chao Yang is no Chaoyang."""
    return key in listed("terms") or _places().get(key, False)


def is_thing(key: str) -> bool:
    """Whether it is a known skill, employer, place or job."""
    return key in listed("terms", "jobs") or is_place(key)


def is_listed_name(key: str) -> bool:
    return key in _bearers("given") or key in _bearers("surname")


def is_rare(key: str) -> bool:
    """Whether it is so unusual that a second use in one document must mean the same person."""
    if is_ordinary(key) or is_thing(key) or key in _common_words():
        return False
    return len(key) > 3 and _bearers("surname").get(key, 0) < _VERY_USUAL


@lru_cache(maxsize=_REMEMBERED)
def name_scores(key: str) -> tuple[float, float]:
    """As a given name and as a surname: from 2, for a usual one that is nothing else, downwards."""
    return _score(key, "given"), _score(key, "surname")


def is_english(text: str) -> bool:
    """Judged by the words in small letters, since names and products belong to no language."""
    opening = f" {text[:1200]}"
    if not opening.isascii() and len(UNSPACED.findall(opening)) > max(10, opening.count(" ") / 2):
        return False
    words = [word for word in _SMALL_WORD.findall(opening) if not word[0].isupper()]
    unknown = set(filterfalse(is_ordinary, words)) - listed("terms")
    foreign = sum(len(word) for word in words if word in unknown)
    return foreign < 15 or foreign < 0.5 * sum(map(len, words))


def _score(key: str, part: str) -> float:
    bearers = _bearers(part).get(key, 0)
    if key in listed("headings", "credentials"):
        return NEVER
    if key in listed("jobs", "grammar"):
        if bearers >= _USUAL:
            return 1.5 if bearers >= _VERY_USUAL else 0
        return NEVER if key in listed("jobs") else -0.5
    if is_mostly_a_word(key) or is_thing(key):
        is_frequent = key in _frequent_words() or key in listed("terms")
        if bearers >= _VERY_USUAL:
            return 1.5
        if bearers >= _USUAL:
            return 0.25 if is_frequent else 1
        if is_listed_name(key):
            return -0.75 if is_frequent else 0.25
        return -2 if is_frequent else -1
    if len(key) > 5 and part == "surname" and key.endswith(tuple(listed("surname_endings"))):
        return 2
    if is_listed_name(key):
        return 2 if bearers else 1.5
    # What a language model knows, and no list of names does, is mostly a brand. No list has
    # most of the world's names, so a word that is nothing else counts as one.
    return 0 if key in _common_words() else 1


@cache
def _lists() -> dict[str, str]:
    return data_toml("cv/words.toml")


@cache
def _nicknames() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for name, *short in map(str.split, _lists()["nicknames"].splitlines()):
        found.setdefault(name, set()).update(short)
        for each in short:
            found.setdefault(each, set()).add(name)
    return found


@cache
def _bearers(part: str) -> dict[str, int]:
    names = people_names().filter(pl.col("part") == part)
    rows = names.select("name", pl.col("count").fill_null(_USUAL)).sort("count").iter_rows()
    more = dict.fromkeys(listed("given_names") if part == "given" else (), _VERY_USUAL)
    return {key_of(unaccented(name)): count for name, count in rows} | more


@cache
def _dictionary() -> frozenset[str]:
    words = filter(str.islower, data_lines("general/wordnet-words.txt.gz"))
    return frozenset(words) | listed("headings", "grammar", "past_verbs")


@cache
def _places() -> dict[str, bool]:
    """For each, whether it has several words."""
    names = [word for word in data_lines("general/wordnet-words.txt.gz") if word[0].isupper()]
    names += [*data_lines("cv/places.txt.gz"), *_lists()["places"].split()]
    return {key_of(name): not name.isalpha() for name in unaccented("\n".join(names)).split("\n")}


@cache
def _names_that_are_words() -> frozenset[str]:
    names = data_lines("names-that-are-common-words.txt")
    return frozenset(map(str.lower, names)) | listed("grammar", "given_names")


@cache
def _common_words() -> frozenset[str]:
    return frozenset(common_words())


@cache
def _frequent_words() -> frozenset[str]:
    return frozenset(common_words()[:10_000])
