"""How much a capitalised word, with no context, looks like a given name or a surname."""

import math
import re
from functools import cache
from statistics import fmean

import polars as pl

from unslant.core.vocabulary import words_of
from unslant.lexicon.builtin import common_words, data_lines
from unslant.lexicon.people import people_names
from unslant.search.people.name import PARTICLES, unaccented

NEVER = -math.inf

# WordNet has no grammar words, and lacks some of a CV's.
_OTHER_WORDS = frozenset(
    words_of(
        "the and for with from this that these those which who whom whose what when where while "
        "how why she her hers him his they them their you your our its was were been has had are "
        "not but nor than into onto upon among during since until unless although because whether "
        "would could should shall of to if we my me it is an curriculum vitae resume dear hi "
        "hello regards sincerely thanks monday tuesday wednesday thursday friday saturday sunday "
        "january february march july september october november december healthcare linkedin"
    )
)
_ENDINGS = re.compile(r"(?:s|es|ed|d|ing|ly|er|r)$")
_BRAND = re.compile(r"^.{2,}[a-z](?<!Mac)[A-Z]")
_USUAL = 1000
"""With this many bearers in the US a name is usual. Those listed for other countries all are."""
_VERY_USUAL = 40_000
_COMMONEST = 300_000


def name_score(word: str, part: str) -> float:
    """From 2, for a usual name that is no other word, down to `NEVER`."""
    pieces = [piece for piece in unaccented(word).split("-") if piece.lower() not in PARTICLES]
    return fmean(_score(piece, part) for piece in pieces) if pieces else 0


def is_ordinary(word: str) -> bool:
    """Whether it is also written in small letters."""
    word = word.lower()
    if word in _OTHER_WORDS or word in _wordnet():
        return True
    stem = _ENDINGS.sub("", word)
    return len(stem) > 3 and not _wordnet().isdisjoint((stem, f"{stem}e", f"{stem[:-1]}y"))


def is_english(text: str) -> bool:
    """Judged by the words in small letters, since names and products belong to no language."""
    words = re.findall(r"(?<!\S)[^\W\d_]{3,}(?![\w@/]|\.\w)", text[:3000])
    words = [word for word in words if not word[0].isupper()]
    foreign = sum(len(word) for word in words if not is_ordinary(word))
    return foreign < 15 or foreign < 0.55 * sum(map(len, words))


def is_place(words: str) -> bool:
    """Or a people, or a body such as a church."""
    return words.title() in _wordnet()


def _score(written: str, part: str) -> float:
    word = written.lower()
    bearers = _bearers(part).get(word, 0)
    as_either = max(_bearers(either).get(word, 0) for either in ("given", "surname"))
    if word in _OTHER_WORDS:
        return -1 if bearers >= _USUAL else NEVER
    if is_ordinary(word) or is_place(word):
        is_frequent = word in _frequent_words()
        if bearers >= _VERY_USUAL:
            return 2 if bearers >= _COMMONEST else 1.5
        if bearers >= _USUAL:
            return -0.5 if is_frequent else 1
        if is_frequent:
            return -1 if bearers else NEVER
        return 0.5 if bearers else -1
    if bearers:
        return 2 if bearers >= _USUAL else 1.5
    if as_either:
        return 1.5
    # What a language model knows, and no list of names does, is a brand or a place.
    if word in _common_words() or _BRAND.search(written):
        return -1
    # No list has most of the world's names, so a word that is nothing else counts as one.
    return 0.75 if written.isupper() else 1.5


@cache
def _bearers(part: str) -> dict[str, int]:
    names = people_names().filter(pl.col("part") == part)
    rows = names.select("name", pl.col("count").fill_null(_USUAL)).sort("count").iter_rows()
    return {unaccented(name).lower(): count for name, count in rows}


@cache
def _wordnet() -> frozenset[str]:
    return frozenset(data_lines("general/wordnet-words.txt.gz"))


@cache
def _common_words() -> frozenset[str]:
    return frozenset(common_words())


@cache
def _frequent_words() -> frozenset[str]:
    return frozenset(common_words()[:10_000])
