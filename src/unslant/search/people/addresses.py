"""E-mail addresses, links and handles, and the parts of them that stand for a person."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from unslant.core.vocabulary import words_of
from unslant.search.people.name import Name, is_particle
from unslant.search.people.plain import PIECE, key_of, unaccented
from unslant.search.people.words import is_mostly_a_word, is_ordinary, is_rare, is_thing, listed

_SITES = "linkedin|github|gitlab|twitter|instagram|facebook|skype|telegram|behance|dribbble|kaggle"
# A PDF breaks a long address after a hyphen or a slash.
_REST = r"(?:[\w%~+=&?#@./-]|(?<=[-/])\r?\n(?=[\w%-]{1,40}/|[a-z][\w%-]{0,40}(?:\s*\(|\r?\n|\Z)))"
_ADDRESS = re.compile(
    r"(?:(?P<user>[\w.%+'-]{1,64}+)(?: ?@|\s?[\[(]at[\])]\s?)\w[\w-]{0,63}+\.[\w.-]{2,99}"
    r"|(?:https?://|www\.|(?:[\w-]{1,63}+\.){1,4}(?=(?:com|org|net|io|dev|me|co|info|site|page)\b"
    rf"|[a-z]{{2,3}}/)){_REST}{{1,300}}+"
    rf"|(?i:{_SITES})(?i: id)?(?::[ \t]*@?| @)(?P<handle>[\w.:-]{{3,40}}+)(?<!www\.)(?![/@])"
    r"(?<!\.com)|@[\w.]{3,40})"
)
_SIGN = re.compile(r"[@:]|\.[A-Za-z]{2}")
"""Addresses are looked for only where one of these is, which is several times quicker."""
_START = re.compile(r"(?<![\w.%+'-])[\w@]")
_PART = re.compile(r"[\w%+-]+(?:(?<=-)\r?\n[\w%-]+)?")
_PATH_PART = re.compile(r"[\w%+.~-]*[\w%-](?:(?<=-)\r?\n[\w%-]+)?")
_PROFILE = re.compile(
    rf"(?i)(?:/(?:in|pub|r|u|user|users|profile|people)/\s*|/@|\b(?:{_SITES}|x|t)\.\w+/)\Z"
)
_SHARED_BOXES = frozenset(
    words_of(
        "admin careers contact enquiries hello help hr info jobs mail office recruiting sales "
        "support team"
    )
)


@dataclass(frozen=True)
class Part:
    start: int
    end: int
    words: tuple[str, ...]
    is_personal: bool
    """Whether its place shows it to be someone's own, as a mailbox or a profile is."""
    is_host: bool = False

    def spells(self, name: Name) -> bool:
        letters = "".join(self.words)
        keys = [key for key in name.keys if not is_particle(key)] or name.keys
        for key in (key for key in keys if key in letters):
            others = [other for other in name.keys if other != key]
            if any(key + other in letters or other + key in letters for other in others):
                return True
            initials = [word[0].lower() for word in name.given + name.surname]
            rest = letters.replace(key, "", 1)
            is_initialled = 0 < len(rest) < 3 and set(rest) <= set(initials) and len(key) > 2
            if is_initialled and not is_ordinary(letters) and not is_thing(letters):
                return True
            # A host is an employer's more often than the person's own.
            is_own = not (self.is_host or is_thing(key) or is_mostly_a_word(key))
            if is_rare(key) or (key in self.words and (is_own or self.is_personal)):
                return True
        return False


def find_addresses(text: str) -> tuple[str, list[Part]]:
    """The text with each address blotted out by `@`, and the parts of the addresses."""
    parts: list[Part] = []
    pieces, done, tried = [], 0, 0
    for sign in _SIGN.finditer(text):
        earliest, tried = max(done, tried, sign.start() - 80), sign.end()
        first = text.rfind(" ", earliest, max(0, sign.start() - 6)) + 1
        starts = _START.finditer(text, first or earliest, tried)
        address = next(filter(None, (_ADDRESS.match(text, each.start()) for each in starts)), None)
        if address and (not address["handle"] or _is_a_handle(address["handle"])):
            parts.extend(_parts(address))
            pieces += [text[done : address.start()], "@" * len(address[0])]
            done = address.end()
    return "".join([*pieces, text[done:]]), parts


def _is_a_handle(written: str) -> bool:
    """As against the skill in "GitHub: Actions"."""
    words = PIECE.findall(written.lower())
    is_words = all(is_ordinary(word) or is_thing(word) for word in words)
    return bool(words) and (not is_words or bool(re.search(r"[\d_]", written)))


def _parts(address: re.Match[str]) -> Iterator[Part]:
    text, (start, end) = address.string, address.span()
    if group := address.lastgroup:
        is_personal = key_of(address[group]) not in _SHARED_BOXES
        start = address.start(group) + len(address[group].rstrip("."))
        yield _part(text, address.start(group), start, is_personal=is_personal)
    slash = text.find("/", max(start, text.find("//", start, min(end, start + 8)) + 2), end)
    host_end = (
        start if text[start : start + 1] == "@" and not group else end if slash < 0 else slash
    )
    for part in _PART.finditer(text, start, host_end):
        is_own_site = text.startswith((".dev", ".me/", ".github.io"), part.end()) and not group
        yield _part(text, *part.span(), is_host=not is_own_site)
    for part in _PATH_PART.finditer(text, host_end, end):
        lead, key = text[start : part.start()], key_of(part[0])
        # A path that goes on after the first part may be a project's: github.com/apache/spark.
        is_project = lead.count("/") - 2 * ("//" in lead) == 1 and part.end() < end - 1
        is_page = is_project or key in listed("terms") or key in ("in", "pub", "company")
        is_personal = bool(_PROFILE.search(lead)) and not is_page
        yield _part(text, *part.span(), is_personal=is_personal)


def _part(
    text: str, start: int, end: int, *, is_personal: bool = False, is_host: bool = False
) -> Part:
    words = PIECE.findall(unaccented(unquote(text[start:end])))
    return Part(start, end, tuple(map(str.lower, words)), is_personal, is_host)
