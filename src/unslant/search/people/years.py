"""The years in a CV, which tell its person's age."""

import re

_YEAR = re.compile(r"(?<![\w$])(?:19[5-9]\d|20[0-3]\d)(?!\w)")


def years_in(text: str) -> list[int]:
    return list(map(int, _YEAR.findall(text)))


def earlier(text: str, years: int) -> str:
    """With all of its dates moved back together."""
    return _YEAR.sub(lambda year: str(int(year[0]) - years), text)
