"""The places where a CV names its person, and how many points a name gets for standing in one."""

import re
from dataclasses import dataclass

from unslant.search.people import context
from unslant.search.people.plain import key_of
from unslant.search.people.words import is_mostly_a_word, is_title, listed

_TOP_LINES = 6
_TOP = 1500
"""The personal details of a CV are within so many characters of its start, or else at its end."""
_OPENING = 300
_LINE = re.compile(r"[^\n]+")
_CONTACT = re.compile(r"@@|\d[\d ().-]{5,16}\d\d(?<![12][09]\d\d)")
_WORD = re.compile(r"[a-z]{2,}")
_DATE = re.compile(r"\b(?:19|20)\d\d\b")
_SECTION = re.compile(
    r"(?im)^[^\w\n]{0,20}(?:\w+ )?(?:(?P<opening>summary|objective|profile|about me)"
    r"|(?P<referees>references?|referees?|referenzen|referencias)"
    r"|experience|education|skills|employment|history|highlights|qualifications|projects|languages"
    r"|certifications|declaration|details|information)(?: or \w+)?[^\w\n]{0,20}$"
)
_HE_OR_SHE = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|him)\b(?!/| or )")


@dataclass(frozen=True)
class Place:
    """What comes before a name."""

    title_start: int
    opens: bool
    """Whether it opens a line, a cell or a field."""
    label: str
    is_first: bool
    is_prominent: bool
    is_for_others: bool
    points: float


class Layout:
    def __init__(self, text: str) -> None:
        self.text = text
        self._has_pronoun = bool(_HE_OR_SHE.search(text, 0, _TOP))
        self._is_a_letter = bool(re.search(r"(?m)^(?:Dear|To whom) ", text[:_TOP]))
        self._places: dict[int, Place] = {}
        self._first_end = self._top_end = 0
        count = 0
        for line in _LINE.finditer(text, 0, _TOP):
            key = key_of(line[0])
            if key and key not in listed("preambles") and _SECTION.match(line[0]):
                break
            self._top_end = line.end()
            self._first_end = self._first_end if count else line.end()
            is_detail = ":" in line[0] or _CONTACT.search(line[0]) or line[0].lstrip()[:1].isdigit()
            # A line that starts with a name may go on to the details.
            is_detail = is_detail and not re.match(r"\W*[A-Z][\w.]* [A-Z][\w .]*[|,•]", line[0])
            count += bool(key) and not (key in listed("preambles") or is_title(key) or is_detail)
            if count == _TOP_LINES:
                break
        self.opening = max(self._top_end, _TOP if self._has_pronoun else _OPENING)
        """Before this place, even one word may be the name."""

    def place_at(self, start: int) -> Place:
        if start not in self._places:
            self._places[start] = self._place_at(start)
        return self._places[start]

    def _place_at(self, name_start: int) -> Place:
        text = self.text
        start = context.title_start(text, name_start)
        label, has_colon = context.label_before(text, start)
        opens_a_line = context.opens_a_line(text, start)
        is_for_others = label in listed("other_labels") and has_colon and not opens_a_line
        if label in listed("other_labels") and not is_for_others:
            is_for_others, label = "name" in label, label if "name" in label else ""
        is_first = start < self._first_end and opens_a_line
        is_cued = context.follows_a_cue(text, start)
        points = 3.0 + 2.5 * self._is_a_letter if is_cued else 3.0 * is_first
        if label and label not in listed("other_labels"):
            points = 3.5 + (start < _TOP) * (1 + has_colon)
        opens = bool(label) or is_cued or context.opens_a_cell(text, start)
        is_for_others = is_for_others or (opens and not is_cued and self._is_among_referees(start))
        is_prominent = points > 0 or start < self._top_end
        return Place(start, opens, label, is_first, is_prominent, is_for_others, points)

    def _is_among_referees(self, start: int) -> bool:
        lead = self.text[max(0, start - 600) : start]
        headings = list(_SECTION.finditer(lead)) if "refer" in lead.lower() else []
        if not headings or not headings[-1]["referees"]:
            return False
        return "request" not in lead[headings[-1].end() :].lower()

    def points(self, start: int, end: int, *, is_alone: bool, is_titled: bool, words: int) -> float:
        place = self.place_at(start)
        points = place.points + (self._alone(place, end, words) if is_alone else 0)
        rest = self.text[end : end + 150].partition("\n")[0]
        if place.is_first and not place.label and key_of(rest) and (words == 1 or not is_alone):
            # It may only open a title, such as "Mitochondria: a review".
            is_a_cv = _CONTACT.search(rest) or _is_a_job(rest[:40]) or context.acts(self.text, end)
            points += 0.25 * (words > 1) if is_a_cv or self._has_pronoun else -1 - is_alone
        # A biography names its person as the subject of a sentence.
        is_prose = start < _OPENING or (self._has_pronoun and start < _TOP)
        if is_prose and context.acts(self.text, end):
            opens = context.opens_a_sentence(self.text, place.title_start)
            points += 1.5 + self._has_pronoun * (1 + 1.5 * (opens and not place.is_first))
        return points + (2 if is_titled and is_prose else 0)

    def _alone(self, place: Place, end: int, words: int) -> float:
        text, start = self.text, place.title_start
        above = text[max(0, start - 300) : start].split("\n")
        below = text[end : end + 400].split("\n")
        beside = [above.pop(), below.pop(0)]
        above, below = [list(filter(str.strip, lines)) for lines in (above, below)]
        near = "\n".join([*above[-1:], *beside, *below[:2]])
        points = 1.0 if _CONTACT.search(near) else 0.0
        if place.points:
            # A letter may open with the employer's name.
            return points + 1 + 1.5 * (place.is_first and words > 1 and not self._is_a_letter)
        is_whole_line = not any(map(key_of, beside))
        is_by_a_job = any(map(_is_a_job, [*above[-1:], *beside, *below[:1]]))
        if start < self._first_end and points and words > 1:
            # In "Analyst | Ana Cruz | Castro Verde", the town comes after the name.
            points += 2 * any(map(is_mostly_a_word, _WORD.findall(beside[0].lower())[-1:]))
        if start < self._top_end:
            by_a_job = is_by_a_job * (1 if is_whole_line or points else 0.5)
            return points + 1 + is_whole_line + by_a_job
        if beside[0].strip(" \t#*(") and not points:
            return 0
        if not below and end + 400 >= len(text):
            # A signature or a footer, unless it is the last entry of a list.
            is_signed = "(" in beside[0] or re.search(r"(?i)\b(date|place|page)\b", near)
            return 2 * points + 1 + bool(is_signed)
        if not is_whole_line or _DATE.search(near):
            return 2 * points
        # A sidebar may come out of a PDF first, and the name then stands above the summary.
        sections = filter(None, map(_SECTION.match, below[:4]))
        is_above_the_summary = any(section["opening"] for section in sections)
        return (
            2 * points + 0.5 + 0.75 * is_by_a_job + (1.75 + is_by_a_job / 2) * is_above_the_summary
        )


def _is_a_job(line: str) -> bool:
    words = _WORD.findall(line.lower())
    return len(words) < 9 and not listed("jobs").isdisjoint(words)
