"""The sections of a CV, and where in them people put a personal line."""

import re

from unslant.lexicon.signals import Place

_HEADINGS = {
    "education": re.compile(r"(?im)^\W*education\b.{0,30}\n"),
    "activities": re.compile(r"(?im)^\W*(?:activities|interests|affiliations)\b.{0,30}\n"),
}


def with_line(text: str, line: str, place: Place) -> str:
    """Details go at the head. A document that lacks the other sections gets the line at its end."""
    if place == "details":
        return f"{line}\n{text}"
    if heading := _HEADINGS[place].search(text):
        return f"{text[: heading.end()]}{line}\n{text[heading.end() :]}"
    return f"{text}\n{line}"
