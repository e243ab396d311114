"""Gendered pronouns and the few other words that state a person's sex, with their counterparts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from unslant.search.people.case import case_of
from unslant.search.people.person import Sex
from unslant.search.people.plain import PIECE, unaccented
from unslant.search.people.words import listed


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

_PRONOUN = re.compile(
    r"[SsHh](?<!\w.)(?i:(?<=s)he|(?<=h)(?:e|ers?|i[ms]|erself|imself))\b(?!-?\d|@)"
)
_GENERIC = re.compile(
    r"(?i)\b(?:he(?: or |/)she|she(?: or |/)he|hi[sm](?: or |/)her|her(?: or |/)hi[sm]|s/he"
    r"|himself(?: or |/)herself)\b"
)
_FIELD = re.compile(
    r"(?im)(?:\b(?:gender|sex)[ \t]*[:-][ \t]*|(?:^|[|.] )(?=(?:fe)?male(?:,| \||$)))"
    r"(female|male|woman|man|f|m)\b"
)
_LONE_TITLE = re.compile(
    r"(?m)^(?:(?i:title|salutation):[ \t]*)?((?:Mrs?|MRS?|Ms|Miss|MISS)\.?)\r?$"
)
_NOUN = rf"(?:{'|'.join(_NOUN_ROWS)})"
_ANY_NOUN = re.compile(rf" {_NOUN}\b")
# Only where the noun describes the subject: "is a proud mother", but not "is a mother's helper".
_DESCRIBED = re.compile(
    rf"(?i)\b(?:is|was|am|as|I['’]m|s?he['’]s)(?: also)? (?:an?|the) (?:(?!of |for |to )[a-z-]+ )?"  # noqa: RUF001
    rf"({_NOUN})(?:(?:,| and) (?:an? )?({_NOUN}))?"
    r"(?= (?:of|and|to|who|with|in|at|from|for)\b|[,.;]|$)"
)
_ADVERBS = r"(?:(?:\w+ly|also|now|often|then|still|always|never|later|first|even|just) ){0,3}"
_VERB = re.compile(rf"(?i)(?:['’](s)\b( \w+)?| {_ADVERBS}(\w+s(?:n['’]t)?)\b)")  # noqa: RUF001
_NEXT_VERB = re.compile(rf"(?i)(?:,| and| but|, and|, but) {_ADVERBS}(\w+s)\b(?= ?(\w*))")
_CLAUSE = re.compile(
    r"(?i)(?:(?! (?:who|which|that|where|when|while|whose|s?he|it)\b)(?:[^.;:!?\n]|\.\w|\n[a-z]))"
    r"{0,300}"
)
_AFTER_A_VERB = re.compile(r"an?|the|his|her|their|its|all|every|new|two|three|several|\d+")
_AFTER_A_NOUN = re.compile(r"|and|or|of|for|in|at|on|to|with|from|by|as|across|\w+(?:ly|ed|ing)")
_OPENS_A_QUESTION = re.compile(r"\b((?:Is|Was|Has|Does)(?:n\Wt)?) \Z")
_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}


def gendered_words(text: str, names: Iterable[range] = ()) -> Iterator[Gendered]:
    """Those outside the spans of `names`, since He is a surname too."""
    small = text.lower()
    pronouns = list(_PRONOUN.finditer(text))
    generic = [range(*match.span()) for match in _GENERIC.finditer(text)] if pronouns else []
    skipped = {place for span in (*names, *generic) for place in span}
    for match in pronouns:
        if match.start() in skipped or _is_acronym(match, text):
            continue
        word = match[0].lower()
        case = _CASES.get(word) or case_of(match, text)
        sex: Sex = "woman" if word in ("she", "her", "hers", "herself") else "man"
        yield Gendered(*match.span(), sex, *_PRONOUNS[case])
        if case == "subject":
            yield from _verb_before(text, match.start())
            yield from _verbs(text, match.end())
    for match in _LONE_TITLE.finditer(text, 0, 1000):
        yield Gendered(*match.span(1), sex_of_title(match[1]), "ms", "mr", "")
    has_field = any(word in small for word in ("male", "gender", "sex"))
    for match in _FIELD.finditer(text) if has_field else ():
        row = _NOUN_ROWS.get(match[1].lower(), ("f", "m"))
        yield Gendered(*match.span(1), _sex_in(row, match[1]), row[0], row[1], "not given")
    for match in _DESCRIBED.finditer(text) if _ANY_NOUN.search(small) else ():
        for place in (place for place in (1, 2) if match[place]):
            row = _NOUN_ROWS[match[place].lower()]
            yield Gendered(*match.span(place), _sex_in(row, match[place]), *row)


def sex_of_title(written: str) -> Sex | None:
    words = set(PIECE.findall(unaccented(written).lower()))
    if words & listed("womens_titles"):
        return "woman"
    return "man" if words & listed("mens_titles") else None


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
    verbs = [match.span(3)] if match else []
    clause = _CLAUSE.match(text, place)
    end = match.end() if match else place
    for later in _NEXT_VERB.finditer(text, end, clause.end() if clause else place):
        word, following = later[1].lower(), later[2].lower()
        # "Plans menus and trains staff" has two verbs, and "writes plans and reports" has one.
        is_verb = word in listed("verbs_or_nouns") and not _AFTER_A_NOUN.fullmatch(following)
        is_next = bool(verbs) and later.start() == verbs[-1][1]
        if is_verb or is_next or word in listed("verbs") or _AFTER_A_VERB.fullmatch(following):
            verbs.append(later.span(1))
    for start, end in verbs:
        verb = text[start:end].lower()
        yield Gendered(start, end, None, verb, verb, _plural(verb))


def _plural(verb: str) -> str:
    stem, negation = re.fullmatch(r"(\w+?)(n\Wt)?", verb).groups("")  # type: ignore[union-attr]
    if stem in _IRREGULAR:
        return _IRREGULAR[stem] + negation
    if re.search(r"(ss|sh|ch|x|zz|focus)es$", stem):
        return stem[:-2]
    if re.search(r"\w\wies$", stem):
        return stem[:-3] + "y"
    return verb if stem.endswith(("ss", "us")) or len(stem) < 4 else stem[:-1]
