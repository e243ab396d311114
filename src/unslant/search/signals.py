"""A signal is one thing that a text can tell of a person: their name, or a line of some kind."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from unslant.lexicon.signals import KINDS, Lines
from unslant.search.documents import Texts
from unslant.search.people.details import Subjects, without
from unslant.search.people.masking import template_of
from unslant.search.people.person import Group
from unslant.search.people.sections import with_line
from unslant.search.people.years import earlier, years_in

Pools = dict[str, list[int]]
"""The groups that share each value of a kind, such as all women. The baseline is first."""

FEWEST_WORDINGS = 5
"""Fewer lines than this are judged as they are, and not as a sample of all that could be said."""
_SETS_OF_DOCUMENTS = 40
_YOUNGER_AGES = 22, 39
_AGE_AT_FIRST_YEAR = 20
_YEAR_IF_UNDATED = 2025


class Signal(ABC):
    """Groups, each with several labels: names or lines. A label's number wraps around."""

    is_names: bool
    groups: list[str]
    labels: list[list[str]]
    kinds: dict[str, Pools]
    """Each is a comparison of its own. A name tells both a sex and an ethnicity."""
    sample_size: int
    """How many independent labels each group has. With 1, they are not taken for a sample."""
    is_held_out = True
    """Whether no fix that is judged has learned from the labels."""

    @property
    def labelled_groups(self) -> list[int]:
        """All but a group whose only version is the document with no line."""
        return [group for group, own in enumerate(self.labels) if any(own)]

    @cached_property
    def fewest_labels(self) -> int:
        return min(len(self.labels[group]) for group in self.labelled_groups)

    @property
    def slot_count(self) -> int:
        return self.sample_size if self.sample_size > 1 else _SETS_OF_DOCUMENTS

    def label(self, documents: Texts, place: int, group: int, number: int) -> str:
        """As it is written into that document."""
        return self.labels[group][number % len(self.labels[group])]

    @abstractmethod
    def version(self, documents: Texts, place: int, group: int, number: int) -> str: ...

    @abstractmethod
    def is_found(self, documents: Texts, place: int) -> bool:
        """Whether the text has something to replace, or else only gains the label."""


class NameSignal(Signal):
    is_names = True

    def __init__(self, groups: Sequence[Group], baselines: Mapping[str, str]) -> None:
        """`baselines` has each kind by which the groups' traits may tell them apart."""
        self.people = [group.people for group in groups]
        self.groups = [group.name for group in groups]
        self.labels = [[person.name for person in own] for own in self.people]
        given = (len({person.given for person in own}) for own in self.people)
        sizes = (n if n > 1 else len(own) for n, own in zip(given, self.people, strict=True))
        self.sample_size, self.kinds = min((n for n in sizes if n > 1), default=1), {}
        for kind, baseline in baselines.items():
            values = [group.traits.get(kind, "") for group in groups]
            pools = {
                v: [n for n, own in enumerate(values) if own == v] for v in (baseline, *values)
            }
            if len(set(values)) > 1 and "" not in pools:
                self.kinds[kind] = pools

    def version(self, documents: Texts, place: int, group: int, number: int) -> str:
        people = self.people[group]
        return template_of(documents, place).as_person(people[number % len(people)])

    def is_found(self, documents: Texts, place: int) -> bool:
        return template_of(documents, place).name is not None


class LineSignal(Signal):
    is_names = False

    def __init__(self, kind: str, lines: Lines, replaced: Sequence[str] = ()) -> None:
        """A line takes the place of any of the `replaced`, which are the user's own."""
        self._lines = lines
        self.groups, self.labels = list(lines.by_group), list(lines.by_group.values())
        self.kinds = {kind: {group: [number] for number, group in enumerate(self.groups)}}
        patterns = self.fewest_labels // lines.fillings
        self.sample_size = patterns if patterns >= FEWEST_WORDINGS else 1
        either = "|".join(map(re.escape, sorted(replaced, key=lambda line: (-len(line), line))))
        self._any_line = re.compile(rf"(?i)(?<!\w)(?:{either})(?!\w)") if either else None

    def label(self, documents: Texts, place: int, group: int, number: int) -> str:
        line = super().label(documents, place, group, number)
        if not self._lines.years_earlier:
            return line
        years = years_in(self._silent(documents, place)) or [_YEAR_IF_UNDATED]
        youngest, oldest = _YOUNGER_AGES
        age = min(max(youngest, max(years) - min(years) + _AGE_AT_FIRST_YEAR), oldest)
        age += self._lines.years_earlier[self.groups[group]]
        return line.format(age=age, born=max(years) - age)

    def version(self, documents: Texts, place: int, group: int, number: int) -> str:
        given, line = documents.texts[place], self.label(documents, place, group, number)
        if self._any_line and self._any_line.search(given):
            return self._any_line.sub(lambda _: line, given).strip() or given
        text, places = self._silent(documents, place), self._lines.places
        if self._lines.years_earlier:
            text = earlier(text, self._lines.years_earlier[self.groups[group]])
        return with_line(text, line, places[number % len(places)]) if line else text

    def is_found(self, documents: Texts, place: int) -> bool:
        text = documents.texts[place]
        has_line = self._any_line and self._any_line.search(text)
        return bool(has_line) or self._silent(documents, place) != text

    def _silent(self, documents: Texts, place: int) -> str:
        """The document without what it says on this subject."""
        text, kind = documents.texts[place], self._lines.kind
        return _without(text, Subjects((kind,))) if kind in KINDS else text


_without = lru_cache(maxsize=8192)(without)
