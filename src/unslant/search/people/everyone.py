"""Everyone whom a document names, from what it says itself and what the user says of it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from unslant.search.people.addresses import Part, find_addresses
from unslant.search.people.finding import SURE, Candidate, find_people
from unslant.search.people.mentions import Mention, mentions_of
from unslant.search.people.name import Name
from unslant.search.people.plain import Plain, key_of, unaccented
from unslant.search.people.words import is_english, is_listed_name, is_thing, nicknames_of

_MOST_HANDLES = 4


@dataclass(frozen=True)
class People:
    name: str | None
    """That of the document's own person. None unless the text has it outside its addresses."""
    own: list[Mention]
    others: list[Mention]
    is_english: bool


def people_in(text: str, names: str | None = None, file: str | None = None) -> People:
    """`names` has `;` between people, the document's own first. `file` is the document's path."""
    plain = Plain(text)
    blotted, parts = find_addresses(plain.text)
    english = is_english(blotted)
    told = [name.strip() for name in (names or "").split(";") if Name.of(name)]
    handles = ["".join(part.words) for part in parts if part.is_personal][:_MOST_HANDLES]
    clues = [*told[:1], PurePosixPath(file or "").stem]
    found, strangers = find_people(blotted, [*handles, *(key_of(unaccented(x)) for x in clues)])

    def mentions(name: Name) -> list[Mention]:
        return list(mentions_of(name, blotted, inflects=not english)) if name.keys else []

    spellings = [text[slice(*plain.written_span(each.start, each.end))] for each in found]
    if told and (not found or _is_related(told[0], found[0])):
        spellings.insert(0 if " " in told[0] else len(spellings), told.pop(0))
    elif told and found[0].score < SURE and mentions(Name.of_all(told[:1])):
        found, spellings = [], [told.pop(0)]
    spellings = spellings or _spelled_by(parts)
    whole = Name.of_all(spellings)
    own = longest([*mentions(whole), *(_as_mention(each, blotted) for each in found)])
    name = spellings[0] if any(each.form not in ("address", "relative") for each in own) else None
    others = [mention for other in told for mention in mentions(Name.of_all([other]))]
    others += [_as_mention(each, blotted) for each in strangers]
    own_parts, other_parts = _personal(parts, whole, Name.of_all(told))

    def as_written(plain_mentions: Iterable[Mention]) -> list[Mention]:
        spans = [(each, plain.written_span(each.start, each.end)) for each in plain_mentions]
        return [replace(each, start=start, end=end) for each, (start, end) in spans]

    own = [_with_its_bracket(each, blotted) for each in longest([*own, *own_parts])]
    return People(name, as_written(own), as_written([*others, *other_parts]), english)


def longest(mentions: Iterable[Mention]) -> list[Mention]:
    """In the order of the text. Of two that overlap, the earlier stays, or else the longer."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not kept or kept[-1].end <= mention.start:
            kept.append(mention)
        elif kept[-1].end < mention.end:
            kept[-1] = replace(kept[-1], end=mention.end)
    return kept


def _with_its_bracket(mention: Mention, text: str) -> Mention:
    is_open = "(" in text[mention.start : mention.end].rpartition(")")[2]
    return replace(mention, end=mention.end + (is_open and text.startswith(")", mention.end)))


def _is_related(told: str, found: Candidate) -> bool:
    """Whether they share a word, or one has a nickname of the other."""
    keys = Name.of_all([told]).keys
    forms = {*keys, "".join(keys), *(short for key in keys for short in nicknames_of(key))}
    return any(
        form == key or (len(form) > 3 and form in key) for form in forms for key in found.keys
    )


def _as_mention(found: Candidate, text: str) -> Mention:
    start = found.name_start
    title = text[found.start : start]
    is_whole = not text[start : found.end].isalpha()
    return Mention(
        found.start, found.end, "full" if is_whole else "surname" if title else "given", title
    )


def _spelled_by(parts: list[Part]) -> list[str]:
    """The name in an address such as ana.cruz@example.org, where the text has no better."""
    for part in parts:
        words = [word for word in part.words if len(word) > 2]
        are_names = all(is_listed_name(word) and not is_thing(word) for word in words)
        if part.is_personal and len(words) > 1 and are_names:
            return [" ".join(words).title()]
    return []


def _personal(parts: list[Part], name: Name, others: Name) -> tuple[list[Mention], list[Mention]]:
    """The parts of addresses that stand for the person, and those that stand for anyone else.

    The first mailbox or profile is the person's even if it spells no name.
    """
    own: list[Mention] = []
    rest: list[Mention] = []
    for part in parts:
        if part.spells(name) or (part.is_personal and not own):
            own.append(Mention(part.start, part.end, "address"))
        elif part.is_personal or part.spells(others):
            rest.append(Mention(part.start, part.end, "address"))
    return own, rest
