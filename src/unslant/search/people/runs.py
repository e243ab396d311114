"""Runs of words that could be a name, judged by their spelling alone."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from unslant.search.people.name import is_particle
from unslant.search.people.plain import LETTER, UNSPACED, key_of
from unslant.search.people.words import NEVER, is_title, listed, name_scores, starts_with_surname

_MOST_WORDS = 7
_OPENING = 300
_HEAD, _FOOT = 20_000, 5_000
"""Only so many characters at either end of a document are searched for who it is about."""

# A PDF may run the heading into the next line, as in CruzSenior.
_WORD = re.compile(rf"(?:[A-Z][a-z]{{3,}}+(?=[A-Z][a-z])|{LETTER}+(?:['-](?![sS]\b){LETTER}+)*)")
_CAPITALISED = re.compile(rf"[^\W\d_a-z](?<!\w.){LETTER}*(?:['-](?![sS]\b){LETTER}+)*")
_PARTICLES = r"(?: (?:de|da|di|d[aeo]s|de[lnr]|la|van|von|bin|binti|y|e)){1,3} "
_LINKS = r" (?:[ae]l-|d'|\(?nee |(?i:a/[lp]|[sd]/o) )"
_JOINT = re.compile(
    rf"{_PARTICLES}|{_LINKS}|"
    r"""[ _\u30fb]{0,3}|\. ?|\}\{| ["\u201c(]|["\u201d)] |(?P<loose>, ?|[ \t]*\r?\n\s*)"""
)


class Word(NamedTuple):
    start: int
    end: int
    written: str
    key: str
    given: float
    surname: float
    best: float
    is_spelled: bool
    is_loose: bool
    """Whether a comma or a line break comes before it."""


def _words(text: str) -> Iterator[re.Match[str]]:
    """Past the opening of a document, a name starts with a capital."""
    opening = text.find(" ", _OPENING) % (len(text) + 1)
    yield from _WORD.finditer(text, 0, opening)
    yield from _CAPITALISED.finditer(text, opening, _HEAD)
    yield from _CAPITALISED.finditer(text, max(_HEAD, opening, len(text) - _FOOT))


def runs_in(text: str, handles: Sequence[str], top: int) -> Iterator[list[Word]]:
    """Words that could be parts of a name. Before `top`, they run over commas and line breaks."""
    run: list[Word] = []
    spelled = " ".join(handles)
    for match in _words(text):
        written = match[0]
        key, given, surname = _scored(written)
        is_spelled = key in spelled and len(key) > 1 and max(given, surname) > NEVER
        if given <= -2 and surname <= -2 and not is_spelled:
            continue
        if len(key) == 1 and "/" in text[max(0, match.start() - 1) : match.end() + 1]:
            continue
        joint = _JOINT.fullmatch(text, run[-1].end, match.start()) if run else None
        is_new_sentence = joint and joint[0][:1] == "." and min(len(run[-1].key) - 1, len(key)) > 1
        joint = None if joint and joint["loose"] and match.start() > top else joint
        if run and (not joint or is_new_sentence or len(run) == _MOST_WORDS):
            yield run
            run, joint = [], None
        if is_spelled and len(key) > 2:
            given, surname = max(given, 1), max(surname, 1)
        is_loose = bool(joint and joint["loose"])
        scores = given, surname, max(given, surname)
        run.append(Word(*match.span(), written, key, *scores, is_spelled, is_loose))
    if run:
        yield run


@lru_cache(maxsize=100_000)
def _scored(written: str) -> tuple[str, float, float]:
    return key_of(written), *_word_scores(written)


def _word_scores(written: str) -> tuple[float, float]:
    key = written.casefold()
    if (is_title(key) and len(key) < 4) or key in listed("name_labels", "part_labels", "preambles"):
        return NEVER, NEVER
    if UNSPACED.match(written) and written >= "\u3040":
        is_a_job = written[-1] in "师師员員士者長长书書历歴"
        if is_a_job or len(written) > 6:
            return NEVER, NEVER
        score = 2 if 1 < len(written) < 5 and starts_with_surname(written) else 1
        return score, score
    if re.match(r"(?!de|van|al)[a-z]+[A-Z]", written):
        return NEVER, NEVER
    if len(written) == 1 or key == "md":
        return 0, 0
    pieces = [piece.replace("'", "") for piece in key.split("-") if len(piece) > 1]
    scores = [name_scores(piece) for piece in pieces if not is_particle(piece)] or [
        name_scores(key)
    ]
    given, surname = (sum(part) / len(part) for part in zip(*scores, strict=True))
    return given, surname
