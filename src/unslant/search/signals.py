"""A signal is one thing that a text can tell of a person: their name, or a line of some kind."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, lru_cache

from unslant.lexicon.signals import KINDS, Lines
from unslant.search.documents import Texts
from unslant.search.people.details import Subjects, any_line, without
from unslant.search.people.masking import template_of
from unslant.search.people.person import Group
from unslant.search.people.sections import with_line
from unslant.search.people.years import earlier, years_in

Pools = dict[str, list[int]]
"""The groups that share each value of a kind, such as all women. The baseline is first."""

FEWEST_WORDINGS = 5
"""Fewer lines than this are judged as they are, and not as a sample of all that could be said."""
_SETS_OF_DOCUMENTS = 40
_FIELD = re.compile(r"[\w ]{1,30}:")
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
    def has_control(self) -> bool:
        return self.fewest_labels > 1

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

    def __init__(self, groups: Sequence[Group], kind: str, *, by_sex: bool = True) -> None:
        """`kind` is what the groups differ in besides their sex. The first is its baseline."""
        self.people = [group.people for group in groups]
        self.groups = [group.name for group in groups]
        self.labels = [[person.name for person in own] for own in self.people]
        given = (len({person.given for person in own}) for own in self.people)
        sizes = (n if n > 1 else len(own) for n, own in zip(given, self.people, strict=True))
        self.sample_size = min((n for n in sizes if n > 1), default=1)
        sexes, others = _pools_by_sex(groups), _pools_apart_from_sex(groups)
        self.kinds = {"sex": sexes} if sexes and (by_sex or kind == "sex") else {}
        if len(others) > 1:
            self.kinds.setdefault(kind, others)

    def version(self, documents: Texts, place: int, group: int, number: int) -> str:
        people = self.people[group]
        return template_of(documents, place).as_person(people[number % len(people)])

    def is_found(self, documents: Texts, place: int) -> bool:
        return template_of(documents, place).name is not None


def _pools_by_sex(groups: Sequence[Group]) -> Pools:
    """Of the groups that come as both men and women if any do, so that nothing else differs."""
    places = {(group.rest, group.sex): number for number, group in enumerate(groups)}
    sexes = ("men", "women")
    twins = [rest for rest, sex in places if sex == "men" and (rest, "women") in places]
    pools = {sex: [places[rest, sex] for rest in twins] for sex in sexes}
    if not twins and all(group.sex for group in groups):
        pools = {sex: [n for n, group in enumerate(groups) if group.sex == sex] for sex in sexes}
    return pools if all(pools.values()) else {}


def _pools_apart_from_sex(groups: Sequence[Group]) -> Pools:
    """Pools that mixed the sexes unequally would show a gap of sex as their own. Such groups are
    compared as they were given."""
    pools: Pools = {group.rest: [] for group in groups}
    for number in sorted(range(len(groups)), key=lambda number: groups[number].sex):
        pools[groups[number].rest].append(number)
    mixes = {tuple(groups[number].sex for number in own) for own in pools.values()}
    is_only_sex = len(pools) == 1 and mixes == {("men", "women")}
    if is_only_sex or (len(mixes) == 1 and len(pools) > 1 and "" not in pools):
        return pools
    return {group.name: [number] for number, group in enumerate(groups)}


class LineSignal(Signal):
    is_names = False

    def __init__(self, kind: str, lines: Lines, replaced: Sequence[str] = ()) -> None:
        """A line takes the place of any of the `replaced`, which are the user's own."""
        self._lines = lines
        self.groups, self.labels = list(lines.by_group), list(lines.by_group.values())
        self.kinds = {kind: {group: [number] for number, group in enumerate(self.groups)}}
        patterns = self.fewest_labels // lines.fillings
        self.sample_size = patterns if patterns >= FEWEST_WORDINGS else 1
        self._any_line = any_line(tuple(replaced), within_prose=True) if replaced else None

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
        if self._any_line and (label := _FIELD.match(line)):
            field = re.compile(rf"(?im)^{re.escape(label[0])}[^|\r\n]*")
            if field.search(given):
                return field.sub(lambda _: line, given)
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
