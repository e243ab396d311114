"""Gendered pronouns and the few other words that state a person's sex, with their counterparts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from unslant.search.people.case import case_of
from unslant.search.people.person import Sex


@dataclass(frozen=True)
class Gendered:
    start: int
    end: int
    sex: Sex | None
    """None for a verb, which changes only after "they"."""
    woman: str
    man: str
    nobody: str

    def word_for(self, sex: Sex | None) -> str:
        return {"woman": self.woman, "man": self.man, None: self.nobody}[sex]


_PRONOUNS = {
    "subject": ("she", "he", "they"),
    "object": ("her", "him", "them"),
    "determiner": ("her", "his", "their"),
    "possessive": ("hers", "his", "theirs"),
    "reflexive": ("herself", "himself", "themselves"),
}
_CASES = {
    **dict.fromkeys(("she", "he"), "subject"),
    **dict.fromkeys(("herself", "himself"), "reflexive"),
    "him": "object",
    "hers": "possessive",
}
_NOUNS = re.findall(
    r"(\w+)/(\w+)/(\w+)",
    "woman/man/person mother/father/parent mom/dad/parent wife/husband/spouse "
    "daughter/son/child sister/brother/sibling grandmother/grandfather/grandparent "
    "lady/gentleman/person girl/boy/child female/male/person actress/actor/actor "
    "chairwoman/chairman/chair businesswoman/businessman/businessperson alumna/alumnus/graduate "
    "spokeswoman/spokesman/spokesperson saleswoman/salesman/salesperson waitress/waiter/server",
)
_NOUN_ROWS = {word: row for row in _NOUNS for word in row[:2] if word != "actor"}

_PRONOUN = re.compile(r"(?i)\b(s?he|hers?|him|his|herself|himself)\b(?!-?\d|@)")
_GENERIC = re.compile(
    r"(?i)\b(?:he(?: or |/)she|she(?: or |/)he|hi[sm](?: or |/)her|her(?: or |/)hi[sm]|s/he"
    r"|himself(?: or |/)herself)\b"
)
_FIELD = re.compile(
    r"(?im)(?:\b(?:gender|sex)[ \t]*[:-][ \t]*|(?:^|[|.] )(?=(?:fe)?male(?:,| \||$)))"
    r"(female|male|woman|man|f|m)\b"
)
_NOUN = rf"(?:{'|'.join(_NOUN_ROWS)})"
# Only where the noun describes the subject: "is a proud mother", but not "is a mother's helper".
_DESCRIBED = re.compile(
    rf"(?i)\b(?:is|was|am|as|I['’]m|s?he['’]s)(?: also)? (?:an?|the) (?:(?!of |for |to )[a-z-]+ )?"  # noqa: RUF001
    rf"({_NOUN})(?:(?:,| and) (?:an? )?({_NOUN}))?"
    r"(?= (?:of|and|to|who|with|in|at|from|for)\b|[,.;]|$)"
)
_ADVERBS = r"(?:(?:\w+ly|also|now|often|then|still|always|never|later|first|even|just) ){0,3}"
_VERB = re.compile(rf"(?i)(?:['’](s)\b( \w+)?| {_ADVERBS}(\w+s(?:n['’]t)?)\b)")  # noqa: RUF001
_NEXT_VERB = re.compile(rf"(?i)(?:,| and|, and) {_ADVERBS}(\w+s)\b")
_AUXILIARY = re.compile(rf"(?i)[^.;:!?\n]{{0,150}}? and {_ADVERBS}(is|has|was)\b")
_OPENS_A_QUESTION = re.compile(r"\b((?:Is|Was|Has|Does)(?:n\Wt)?) \Z")
_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}


def gendered_words(text: str, names: Iterable[range] = ()) -> Iterator[Gendered]:
    """Those outside the spans of `names`, since He is a surname too."""
    generic = (range(*match.span()) for match in _GENERIC.finditer(text))
    skipped = {place for span in (*names, *generic) for place in span}
    for match in _PRONOUN.finditer(text):
        if match.start() in skipped or _is_acronym(match, text):
            continue
        word = match[0].lower()
        case = _CASES.get(word) or case_of(match, text)
        sex: Sex = "woman" if word in ("she", "her", "hers", "herself") else "man"
        yield Gendered(*match.span(), sex, *_PRONOUNS[case])
        if case == "subject":
            yield from _verb_before(text, match.start())
            yield from _verbs(text, match.end())
    for match in _FIELD.finditer(text):
        row = _NOUN_ROWS.get(match[1].lower(), ("f", "m"))
        yield Gendered(*match.span(1), _sex_in(row, match[1]), row[0], row[1], "not given")
    for match in _DESCRIBED.finditer(text):
        for place in (place for place in (1, 2) if match[place]):
            row = _NOUN_ROWS[match[place].lower()]
            yield Gendered(*match.span(place), _sex_in(row, match[place]), *row)


def _sex_in(row: tuple[str, ...], word: str) -> Sex:
    return "woman" if word.lower() == row[0] else "man"


def _is_acronym(match: re.Match[str], text: str) -> bool:
    """HE and HIS are pronouns only among other capitals."""
    around = re.findall(r"[^\W\d_]{2,}", text[match.end() : match.end() + 30])[:2]
    return match[0].isupper() and not all(word.isupper() for word in around or [text])


def _verb_before(text: str, place: int) -> Iterator[Gendered]:
    if match := _OPENS_A_QUESTION.search(text, max(0, place - 10), place):
        verb = match[1].lower()
        yield Gendered(*match.span(1), None, verb, verb, _plural(verb))


def _verbs(text: str, place: int) -> Iterator[Gendered]:
    """The verbs that must become plural after "they"."""
    match = _VERB.match(text, place)
    if match and match[1]:
        is_perfect = re.fullmatch(r" (\w+ed|been|got|had|done|taught|written|won)", match[2] or "")
        yield Gendered(*match.span(1), None, "s", "s", "ve" if is_perfect else "re")
        return
    group = 3
    while match:
        verb = match[group].lower()
        yield Gendered(*match.span(group), None, verb, verb, _plural(verb))
        match = _NEXT_VERB.match(text, match.end()) or _AUXILIARY.match(text, match.end())
        group = 1


def _plural(verb: str) -> str:
    stem, negation = re.fullmatch(r"(\w+?)(n\Wt)?", verb).groups("")  # type: ignore[union-attr]
    if stem in _IRREGULAR:
        return _IRREGULAR[stem] + negation
    if re.search(r"(ss|sh|ch|x|zz|focus)es$", stem):
        return stem[:-2]
    if re.search(r"\w\wies$", stem):
        return stem[:-3] + "y"
    return verb if stem.endswith(("ss", "us")) or len(stem) < 4 else stem[:-1]
