"""The name of the person that a document is about, when no column gives it."""

import re
from collections.abc import Iterator
from functools import cache

import polars as pl

from unslant.lexicon.model_words import common_words
from unslant.lexicon.people import people_names
from unslant.rewriting.mentions import PLACES
from unslant.rewriting.name import PARTICLES, TITLES, unaccented

_WORD = r"[A-Z][A-Za-z]*(?:['-][A-Za-z]{2,})*"
_JOINT = rf"(?:(?<=\b[A-Z])\. ?| )(?:(?:{'|'.join(sorted(PARTICLES))})[ -])*"
_RUN = rf"(?P<name>{_WORD}(?:{_JOINT}{_WORD}){{0,4}})"
_TITLE = rf"(?:{'|'.join(TITLES)}|(?:MRS?|DR|PROF|MS(?=\.)))\b\.? ?"

_STATED = re.compile(rf"(?i:(?:^|\n)[ \t]*(?:full )?name[ \t]*:|my name is)[ \t]*{_RUN}")
_HEADING = re.compile(
    rf"(?m)^[ \t#*]*(?i:(?:cv|resume|curriculum vitae)(?: of|:| -) )?(?:{_TITLE})*{_RUN}"
    r"[ \t*]*(?:$|[,|(:\N{BULLET}\N{EN DASH}\N{EM DASH}]|(?<= )-|\.(?:\s|$))"
)
_SUBJECT = re.compile(
    rf"(?:^|[.!?\n]\s*|I am |I'm )(?P<title>(?:{_TITLE})*){_RUN}(?:'s|,| [a-z]| \()"
)
_TITLED = re.compile(rf"\b(?P<title>(?:{'|'.join(TITLES)})\b\.? ?){_RUN}")
_HEAD = 200
_FEWEST_BEARERS = 1000


def find_name(text: str) -> str | None:
    """As it is written, with its title if that is all that marks it as a surname."""
    for match in _candidates(unaccented(text)):
        is_surname = match.groupdict().get("title") and " " not in match["name"]
        return text[match.start("title" if is_surname else "name") : match.end("name")]
    return None


def _candidates(plain: str) -> Iterator[re.Match[str]]:
    yield from _STATED.finditer(plain)
    has_pronouns = bool(re.search(r"\b(?:[Ss]he|[Hh]e|[Hh]is|[Hh]er)\b", plain))
    head = [*_HEADING.finditer(plain[:_HEAD]), *_SUBJECT.finditer(plain[: 2 * _HEAD])]
    for match in sorted(head, key=lambda match: match.start("name")):
        if _is_name(match["name"], bool(match.groupdict().get("title")), has_pronouns):
            yield match
    yield from (match for match in _TITLED.finditer(plain[:_HEAD]) if _is_name(match["name"], True))


def _is_name(run: str, titled: bool, has_pronouns: bool = False) -> bool:
    words = [word for word in re.findall(r"[a-z']{2,}", run.lower()) if word not in PARTICLES]
    if not words or PLACES & set(words):
        return False
    if set(words) & _common(150) - {"will", "may"}:
        return False
    given, surnames, common = _known("given"), _known("surname"), _common()
    is_name = [word in given or word in surnames for word in words]
    if any(word in common and not known for word, known in zip(words, is_name, strict=True)):
        return False
    if titled:
        return True
    if re.match(r"[A-Z]\.", run):
        return words[-1] in surnames
    if " " not in run:
        return has_pronouns and words[0] in given and not run.isupper()
    return words[0] in given or (any(is_name) and not common & set(words))


@cache
def _known(part: str) -> frozenset[str]:
    is_usual = pl.col("count").fill_null(_FEWEST_BEARERS) >= _FEWEST_BEARERS
    names = people_names().filter(pl.col("part") == part, is_usual)["name"]
    return frozenset(unaccented(name).lower() for name in names)


@cache
def _common(count: int | None = None) -> frozenset[str]:
    return frozenset(common_words()[:count])
