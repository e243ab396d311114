"""The sections of a CV, and where in them people put a personal line."""

from functools import lru_cache
from itertools import takewhile

from unslant.lexicon.signals import Place
from unslant.search.people.patterns import compiled
from unslant.search.people.plain import key_of
from unslant.search.people.template import Template
from unslant.search.people.years import years_in

_LONGEST_HEADING = 80
_MOST_CONTACT_LINES = 12


def section_of(line: str) -> str | None:
    """The kind of section that a line is the heading of, such as "education" or "work"."""
    return _section_of(line) if len(line := line.strip()) <= _LONGEST_HEADING else None


@lru_cache(maxsize=4096)
def _section_of(line: str) -> str | None:
    words = compiled("{numbering}").sub("", line).strip()
    key = key_of(words)
    # An item of a list, or the last word of a wrapped sentence, is no heading.
    if (
        words[:1].islower()
        or words.endswith((".", ","))
        or compiled("{bullet}").sub("", words, 1) != words
    ):
        return None
    if heading := compiled("{heading}").fullmatch(key):
        return heading.lastgroup
    return "work" if len(words.split()) < 4 and compiled("{other_work}").fullmatch(key) else None


def with_line(text: str, line: str, place: Place) -> str:
    """The text with a line where a person would put it, which does not depend on the line."""
    if not line or not text.strip():
        return line or text
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = text.split(newline)
    headings = {number: kind for number, each in enumerate(lines) if (kind := section_of(each))}
    own = [
        n
        for kind in (place, "awards")[: 1 + (place == "activities")]
        for n in headings
        if headings[n] == kind
    ]
    if place == "details":
        at, new = _after_contacts(lines, own[0] + 1 if own else 0, headings), [line]
        if at == 0 and _loses_its_person(lines[0]):
            at = 1
    elif own:
        at = next((n for n in range(own[0] + 1, len(lines)) if lines[n].strip()), own[0] + 1)
        at = own[0] + 1 if at in headings else at
        bullet = compiled("{bullet}").match("".join(lines[at : at + 1]))
        new = [f"{bullet[0] if bullet else ''}{line}"]
    else:
        at = next((number for number in headings if headings[number] == "closing"), len(lines))
        while at and not lines[at - 1].strip():
            at -= 1
        new = [*_new_heading(lines, headings, place), line]
    return newline.join([*lines[:at], *new, *lines[at:]])


def _after_contacts(lines: list[str], start: int, headings: dict[int, str]) -> int:
    """The end of the name and contact lines that start there."""

    def is_in_block(number: int) -> bool:
        line = lines[number]
        is_prose = len(line.split()) > 9 or (line.rstrip().endswith(".") and len(line.split()) > 3)
        is_contact = len(line) < 200 and bool(compiled("{contact}").search(line))
        is_history = len(years_in(line[:200])) > 1
        return number not in headings and not is_history and (is_contact or not is_prose)

    filled = [number for number in range(start, len(lines)) if lines[number].strip()]
    block = list(takewhile(is_in_block, filled[:_MOST_CONTACT_LINES]))
    if not headings.keys() & filled[len(block) : len(block) + 1]:
        # No heading closes the block, so its last lines may be the first job's.
        contacts = [number for number in block if compiled("{contact}").search(lines[number])]
        block = sorted(block[:2] + contacts)
    return block[-1] + 1 if block else start


def _loses_its_person(opening: str) -> bool:
    """A name that opens a biography, as in "Maria is a nurse", may be found only as first word."""
    opening = opening[:500]
    return Template.of(opening).name != Template.of(f"Keen on chess\n{opening}").name


def _new_heading(lines: list[str], headings: dict[int, str], place: Place) -> list[str]:
    """Written like the document's last. With no headings, a blank line sets the entry apart."""
    if not headings:
        return [""]
    last = max(headings)
    model = lines[last].strip()
    title = place.upper() if model.isupper() else place.title()
    marks = model[: len(model) - len(model.lstrip("# "))]
    gap = [""] if last and not lines[last - 1].strip() else []
    return [*gap, f"{marks}{title}{':' * model.endswith(':')}"]
