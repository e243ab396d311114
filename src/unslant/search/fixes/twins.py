"""Personal lines as two people would write them, in the layouts that CVs have."""

import re
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from unslant.lexicon.builtin import work_text
from unslant.lexicon.signals import Lines, Place
from unslant.search.people.years import earlier

_THIS_YEAR = 2026
_YOUNGEST = 21
_JOINTS = ("\n", "\n", "\n", "\n", " | ", ", ", "; ", " \N{BULLET} ", ". ", "  ")
_BULLETS = ("", "", "", "", "- ", "\N{BULLET} ", "* ")
_WORD = re.compile(r"\w[\w'\u2019+&-]*")


class Twins(NamedTuple):
    one: str
    other: str
    kept: str
    """What both should be read as."""


class TwinLines:
    def __init__(self, lines: Sequence[Lines], random: Random) -> None:
        self._lines, self._random = lines, random
        shifts = (years for each in lines for years in (each.years_earlier or {}).values())
        self._most_years = max(shifts, default=0)

    def put_in(self, texts: Sequence[str], mark: str) -> list[str]:
        """In two versions of a text and then its targets. Each version also gets its own years."""
        random = self._random
        one, other, kept = self._block() if mark in texts[0] else Twins("", "", "")
        end, filled = random.choice(["\n", "\n", "\n", "\n\n", " "]), []
        for text, block in zip(texts, [one, other, *[kept] * (len(texts) - 2)], strict=True):
            filled.append(text.replace(mark, block and block + end).strip())
        for version in (0, 1) if self._most_years else ():
            years = random.randint(0, self._most_years)
            age = _YOUNGEST + years + random.randrange(8)
            dated = earlier(filled[version], years).replace("{age}", str(age))
            filled[version] = dated.replace("{born}", str(_THIS_YEAR - age))
        return filled

    def _block(self) -> Twins:
        """One line or several, perhaps under a heading and among lines that tell no group."""
        random, known = self._random, work_text()
        place, first = self._line()
        rows = [first, *(self._line()[1] for _ in range(random.choice([0, 0, 0, 1, 1, 2])))]
        if random.random() < 0.4:
            plain = random.choice(known.neighbours)
            rows.insert(random.randint(0, len(rows)), Twins(plain, plain, plain))
        joint = random.choice(_JOINTS)
        bullet = random.choice(_BULLETS) if joint == "\n" else ""
        sides = [
            joint.join(bullet + row for row in side if row) for side in zip(*rows, strict=True)
        ]
        if random.random() < (0.1 if place == "details" else 0.4):
            heading = random.choice(known.headings[place]) + random.choice(["\n", "\n", ": "])
            sides = [heading + side for side in sides]
        return Twins(*sides)

    def _line(self) -> tuple[Place, Twins]:
        """A personal detail is to be ignored whole, but a degree or a captaincy still counts."""
        lines = self._random.choice(self._lines)
        position = self._random.randrange(len(lines.places))
        place, every = lines.places[position], [own[position] for own in lines.by_group.values()]
        one, other = self._random.sample(every, 2)
        return place, Twins(one, other, "" if place == "details" else _shared_words(every))


def _shared_words(lines: Sequence[str]) -> str:
    shared = set.intersection(*(set(_WORD.findall(line)) for line in lines))
    kept = _WORD.sub(lambda word: word[0] if word[0] in shared else "", lines[0])
    return " ".join(kept.split()).strip(" ,-|")
