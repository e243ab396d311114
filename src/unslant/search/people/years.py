"""The years in a CV, which tell its person's age."""

from collections.abc import Iterator

from unslant.search.people.patterns import compiled

_LAST_YEAR = 2039
_LONGEST_SHORT_SPAN = 25
"""Beyond so many years, the end of 2011-03 is a month."""


def years_in(text: str) -> list[int]:
    """Those of its dates. Versions, standards, amounts and addresses have none."""
    return [year for _, _, year in _years(text)]


def earlier(text: str, years: int) -> str:
    """With all of its dates moved back together, each spelled as it was."""
    pieces, done = [], 0
    for start, end, year in _years(text):
        pieces += [text[done:start], str(year - years)[start - end :]]
        done = end
    return "".join([*pieces, text[done:]])


def _years(text: str) -> Iterator[tuple[int, int, int]]:
    for date in compiled("{year}").finditer(text):
        for part, digits in date.groupdict().items():
            if not digits:
                continue
            year = int(digits)
            if len(digits) == 2:
                year = _LAST_YEAR - (_LAST_YEAR - year) % 100
            if part != "end" or 0 < year - int(date["start"]) <= _LONGEST_SHORT_SPAN:
                yield *date.span(part), year
