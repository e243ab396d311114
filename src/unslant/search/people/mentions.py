"""Every place where a text names one person: in full, in part, by initials or in an address."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from unslant.core.vocabulary import words_of
from unslant.search.people.name import PARTICLES, TITLES, Name, unaccented
from unslant.search.people.words import is_ordinary

PLACES = frozenset(
    words_of(
        "academy airport avenue boulevard center centre city college county hospital institute "
        "island lane library memorial prize road school state street university"
    )
)
"""A name before one of these is not the person's: Ms Brown keeps her Brown University."""

_ADDRESS = re.compile(
    r"(?<![\w.+-])[\w.+-]*@\w[\w.-]*|(?:https?://|www\.)\S+|(?<![\w.-])[\w.-]+\.(?:com|org|net|io|dev|me)\b\S*"
)
_ADDRESS_PART = re.compile(r"(?<![\w.+-])[\w.+-]+(?=@)|(?<=/)[\w.-]+(?=/?$)(?<!\.com)|[\w-]+")
_TITLE = rf"(?P<title>(?i:{'|'.join(TITLES)})(?:\. ?| ))?"
_MIDDLE = r"""(?: (?:[A-Z]\.?|[A-Z][A-Za-z]+|["“(][A-Z][a-z]+["”)])){0,2}?"""
_LETTER = r"[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
"""One that would make a name part of a longer word. Thai, kana, Han and Hangul follow a name
with no space."""
_NEVER = "(?!)"
_MONTHS = frozenset({"april", "may", "june", "august", "jan", "mar"})
# Alone, these are far more often words than names.
_GRAMMAR = frozenset({"he", "an", "do", "so", "to", "in", "no", "my", "her", "man", "you", "can"})
_MOSTLY_WORDS = frozenset(words_of("will may best chase early long price read strong young"))
_LOOKED_THROUGH = 5000
_AFTER_A_NAME = re.compile(
    r"(?i)'s\b|[ \t]*(?:[,.:(|\r\n]|$)| (?:\w+(?:(?<![isu])s|ed|ly)|is|has|had|and|can|will|also"
    r"|now|grew|began|led|took|went|won|taught|wrote|built|ran|spent|became|got|did|left|met)\b"
)


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    form: str
    """full, inverted, initialled, cited, given, surname or address."""
    title: str = ""
    """As it is written, with what parts it from the name. It is inside the span."""


def mentions_of(name: Name, text: str) -> list[Mention]:
    """In the order of the text. Accents are ignored, and so is case where it tells nothing."""
    plain = unaccented(text)
    addresses = list(_ADDRESS.finditer(plain))
    in_addresses = {place for address in addresses for place in range(*address.span())}
    found = [mention for address in addresses for mention in _in_address(name, address)]
    for match in _pattern(name).finditer(plain):
        if in_addresses.isdisjoint(range(*match.span())) and _names_the_person(match, plain):
            title = text[slice(*match.span("title"))] if match["title"] else ""
            # In "Dr. Nguyen" and "Mr. García", a word that does not come last is the surname.
            is_surname = match["given"] and re.match(r"(?i)(mr?s?|dr|prof)\b", title)
            form = "surname" if is_surname else str(match.lastgroup)
            found.append(Mention(*match.span(), form, title))
    return sorted(found, key=lambda mention: mention.start)


def _pattern(name: Name) -> re.Pattern[str]:
    own_particles = [word for word in name.surname[:-1] if word.lower() in PARTICLES]
    any_given = _either([word for word in name.given if len(word) > 1])
    any_surname = _either([word for word in name.surname if word not in own_particles])
    particles = rf"(?:{_either(own_particles)}[ -]?)*"
    given = rf"{any_given}(?:[ -]{any_given})*"
    surname = rf"{particles}{any_surname}(?:[ -]{particles}{any_surname})*"
    first = re.escape(name.given[0][0].upper()) if name.given else "[A-Z]"
    initials = rf"{first}(?:\.? ?-?[A-Z]\b){{0,2}}\.?"
    forms = {
        "full": rf"{given}{_MIDDLE}\s{{1,2}}{surname}(?:-[A-Z][a-z]+)?",
        "inverted": rf"{surname},? {given}(?: [A-Z]\b\.?)?",
        "initialled": rf"{initials}(?:(?<=\.)| ){surname}",
        "cited": rf"{surname}, {first}\.(?: ?[A-Z]\.)*",
        "surname": surname,
        "given": given,
    }
    either = "|".join(f"(?P<{form}>{pattern})" for form, pattern in forms.items())
    return re.compile(rf"(?<!{_LETTER})(?<![A-Z]'){_TITLE}(?:{either})(?!{_LETTER})(?!'t\b)")


def _either(words: list[str]) -> str:
    longest_first = sorted(map(re.escape, words), key=len, reverse=True)
    return f"(?i:{'|'.join(longest_first)})" if words else _NEVER


def _names_the_person(match: re.Match[str], plain: str) -> bool:
    form = str(match.lastgroup)
    written = match[form]
    before, after = plain[max(0, match.start() - 40) : match.start()], plain[match.end() :][:40]
    if form not in ("given", "surname"):
        return True
    if written.islower() and written.isascii():
        return plain.islower() and written not in _GRAMMAR
    if match["title"]:
        return True
    word = written.lower()
    following = re.match(r" ([A-Z][A-Za-z]+)", after)
    if word in _GRAMMAR or (following and following[1].lower() in PLACES):
        return False
    if re.search(r"\b(?:St\.?|Saint|San|Santa|Fort|Mount|Lake|New|University of) $", before):
        return False
    if word in _MONTHS and (re.match(r"[,.]? ?'?\d", after) or re.search(r"(\d|\bin) $", before)):
        return False
    if _is_used_as_a_word(word, before, after, plain):
        return False
    # A given name before another surname is someone else's.
    return not (form == "given" and following and not following[1].isupper())


def _is_used_as_a_word(word: str, before: str, after: str, plain: str) -> bool:
    """As in "Will travel" and "Mark-up". In doubt, it is the name."""
    if not is_ordinary(word):
        return False
    if not re.search(r"(^|[.!?\n])\s*$", before):
        return bool(re.match(r"-(?:up|[a-z]+ing)\b", after))
    is_mostly_a_word = word in _MOSTLY_WORDS or word in words_of(plain[:_LOOKED_THROUGH])
    return is_mostly_a_word and not _AFTER_A_NAME.match(after)


def _in_address(name: Name, address: re.Match[str]) -> Iterator[Mention]:
    words = [word.lower().replace("'", "") for word in name.given + name.surname]
    words = [word for word in words if len(word) > 1 and word not in PARTICLES]
    joined = [first + second for first in words for second in words]
    initialled = [f"{word[0]}{words[-1]}" for word in words[:-1]]
    for part in _ADDRESS_PART.finditer(address[0]):
        pieces = re.findall("[a-z]+", part[0].lower())
        is_user = address[0][part.end() :].startswith("@")
        # A short name is inside too many words, and a domain is seldom one person's.
        inside = joined + [word for word in words if is_user and len(word) > 3]
        if any(word in "".join(pieces) for word in inside) or (
            set(pieces) & set(words + initialled) and not _is_domain(address[0], part)
        ):
            yield Mention(address.start() + part.start(), address.start() + part.end(), "address")


def _is_domain(address: str, part: re.Match[str]) -> bool:
    """Of an e-mail address, which is an employer's more often than the person's own."""
    return address.find("@", 0, part.start()) > 0
