"""The sections of a CV, and where in them people put a personal line."""

from functools import lru_cache
from itertools import pairwise, takewhile

from unslant.lexicon.signals import Place
from unslant.search.people.patterns import compiled
from unslant.search.people.plain import key_of
from unslant.search.people.template import Template

_LONGEST_HEADING = 80
_MOST_CONTACT_LINES = 12


def section_of(line: str) -> str | None:
    """The kind of section that a line is the heading of, such as "education" or "work"."""
    return _section_of(line) if len(line := line.strip()) <= _LONGEST_HEADING else None


@lru_cache(maxsize=4096)
def _section_of(line: str) -> str | None:
    words = compiled("{numbering}").sub("", line).strip()
    heading = compiled("{heading}").fullmatch(key_of(words))
    return heading.lastgroup if heading and not compiled("{no_heading}").search(words) else None


def with_line(text: str, line: str, place: Place) -> str:
    """The text with a line where a person would put it, which does not depend on the line."""
    if not line or not text.strip():
        return line or text
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = text.split(newline)
    filled = [number for number, each in enumerate(lines) if each.strip()]
    headings = {number: kind for number in filled if (kind := section_of(lines[number]))}
    # The first entry of the first section of each kind.
    firsts = {
        headings.get(n): first for n, first in [*pairwise(filled)][::-1] if first not in headings
    }
    if place == "details":
        start = firsts.get(place, 0)
        at, new = _after_contacts(lines, [n for n in filled if n >= start], headings), [line]
        at = at or int(_loses_its_person(lines[0][:500]))
    elif at := firsts.get(place, firsts.get("awards", 0) if place == "activities" else 0):
        new = [compiled("{bullet}").findall(lines[at])[0] + line]
    else:
        closing = next((n for n in headings if headings[n] == "closing"), len(lines))
        at = max((number + 1 for number in filled if number < closing), default=0)
        new = [*_new_heading(lines, max(headings), place), line] if headings else ["", line]
    return newline.join([*lines[:at], *new, *lines[at:]])


def _after_contacts(lines: list[str], numbers: list[int], headings: dict[int, str]) -> int:
    """The end of the name and contact lines with which those lines start."""
    numbers = numbers[:_MOST_CONTACT_LINES]
    contacts = [
        n for n in numbers if len(lines[n]) < 200 and compiled("{contact}").search(lines[n])
    ]
    ends = {n for n in numbers if n not in contacts and compiled("{history}").match(lines[n])}
    block = list(takewhile(lambda number: number not in ends and number not in headings, numbers))
    if not headings.keys() & numbers[len(block) : len(block) + 1]:
        # No heading closes the block, so its last lines may be the first job's.
        block = [number for number in block if number in block[:2] + contacts]
    return block[-1] + 1 if block else numbers[0]


@lru_cache(maxsize=1024)
def _loses_its_person(opening: str) -> bool:
    """A name that opens a biography, as in "Maria is a nurse", may be found only as first word."""
    return Template.of(opening).name != Template.of(f"Keen on chess\n{opening}").name


def _new_heading(lines: list[str], last: int, place: Place) -> list[str]:
    """Written like the document's last heading, with a blank line above it if that has one."""
    model = lines[last].strip()
    title = place.upper() if model.isupper() else place.title()
    marks = model[: len(model) - len(model.lstrip("# "))]
    gap = [""] if last and not lines[last - 1].strip() else []
    return [*gap, f"{marks}{title}{':' * model.endswith(':')}"]
