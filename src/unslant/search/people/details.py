"""What a CV says of its person's groups, apart from their name, and the CV without that."""

import re
from dataclasses import dataclass

from unslant.lexicon.signals import KINDS

_FIELDS = {
    "origin": "nationality|citizenship",
    "religion": "religion",
    "age": "date of birth|age",
    "family": "marital status|children",
}


@dataclass(frozen=True)
class Subjects:
    """What is to be taken out of a text."""

    kinds: tuple[str, ...] = KINDS
    lines: tuple[str, ...] = ()
    """The user's own lines, which go wherever they stand, in any letter case."""


def without(text: str, subjects: Subjects) -> str:
    for kind in _FIELDS.keys() & subjects.kinds:
        text = re.sub(rf"(?im)^(?:{_FIELDS[kind]}):.*\n?", "", text)
    for line in sorted(filter(None, subjects.lines), key=len, reverse=True):
        text = re.sub(rf"(?i)(?<!\w){re.escape(line)}(?!\w)\n?", "", text)
    return text
