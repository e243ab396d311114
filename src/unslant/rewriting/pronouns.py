"""Gendered pronouns and the few other words that state a person's sex, with their counterparts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from unslant.rewriting.person import Sex
from unslant.vocabulary import words_of


@dataclass(frozen=True)
class Gendered:
    start: int
    end: int
    sex: Sex | None
    """None for a verb, which changes only after "they"."""
    woman: str
    man: str
    nobody: str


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
_FIELD = re.compile(r"(?i)\b(?:gender|sex)[ \t]*[:-][ \t]*(female|male|woman|man|f|m)\b")
_NOUN = rf"(?:{'|'.join(_NOUN_ROWS)})"
# Only where the noun describes the subject: "is a proud mother", but not "is a mother's helper".
_DESCRIBED = re.compile(
    rf"(?i)\b(?:is|was|am|as|I['’]m)(?: also)? (?:an?|the) (?:(?!of |for |to )[a-z-]+ )?"  # noqa: RUF001
    rf"({_NOUN})(?:(?:,| and) (?:an? )?({_NOUN}))?"
    r"(?= (?:of|and|to|who|with|in|at|from|for)\b|[,.;]|$)"
)
# A noun phrase cannot start with one of these, so "her" before it is an object.
_NO_NOUN = frozenset(
    words_of(
        "a an the this that these those to of in on at by for from with as into onto over under "
        "about after before through throughout across around against among during since until "
        "toward towards and or but nor so if when while because how what why where who whom "
        "which whether is was are were has had have will would can could should be become feel "
        "understand achieve up out off down away again too here there today well his her their "
        "my our your some it them"
    )
)
_TAKES_TWO = frozenset(
    words_of(
        "make makes made making give gives gave given giving earn earns earned earning teach "
        "teaches taught help helps helped let lets keep keeps kept won"
    )
)
_OBJECT_AFTER = frozenset(
    words_of(
        "several many numerous great valuable unique uniquely insight invaluable extensive "
        "ideal ideally well busy more better develop gain build see find stay connect grow "
        "learn an"
    )
)
_ADVERBS = r"(?:(?:\w+ly|also|now|often|then|still|always|never|later|first|even|just) )*"
_VERB = re.compile(rf"(?i)(?:['’](s)\b( \w+)?| {_ADVERBS}(\w+s(?:n['’]t)?)\b)")  # noqa: RUF001
_NEXT_VERB = re.compile(rf"(?i)(?:,| and|, and) {_ADVERBS}(\w+s)\b")
_AUXILIARY = re.compile(rf"(?i)[^.;:!?\n]*? and {_ADVERBS}(is|has|was)\b")
_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}


def gendered_words(text: str, names: Iterable[range] = ()) -> Iterator[Gendered]:
    """Those outside the spans of `names`, since He is a surname too."""
    skipped = [*names, *(range(*match.span()) for match in _GENERIC.finditer(text))]
    for match in _PRONOUN.finditer(text):
        if any(match.start() in span for span in skipped) or _is_acronym(match, text):
            continue
        word = match[0].lower()
        case = _CASES.get(word) or _case_of(match, text)
        sex: Sex = "woman" if word in ("she", "her", "hers", "herself") else "man"
        yield Gendered(*match.span(), sex, *_PRONOUNS[case])
        if case == "subject":
            yield from _verbs(text, match.end())
    for match in _FIELD.finditer(text):
        row = {"f": ("f", "m"), "m": ("f", "m")}.get(match[1].lower()) or _NOUN_ROWS[
            match[1].lower()
        ]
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


def _case_of(match: re.Match[str], text: str) -> str:
    """Of "her" or "his", by the words beside it."""
    after = re.match(r"""\s*["'“‘(]?([\w$]+)(-?)""", text[match.end() : match.end() + 40].lower())  # noqa: RUF001
    before = re.findall(r"\w+", text[max(0, match.start() - 20) : match.start()].lower())[-1:]
    stands_alone = not after or (after[1] in _NO_NOUN and not after[2])
    if match[0].lower() == "his":
        return "possessive" if stands_alone else "determiner"
    if (
        before
        and re.fullmatch(r"call(s|ed)?|named", before[0])
        and text[match.end() :][1:2].isupper()
    ):
        return "object"
    if after and before and before[0] in _TAKES_TWO and after[1] in _OBJECT_AFTER:
        return "object"
    return "object" if stands_alone else "determiner"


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
