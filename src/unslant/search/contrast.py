"""What differs between the versions of a document: who it is about, or one line."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, Literal

import polars as pl

from unslant.core.errors import UnslantError
from unslant.core.vocabulary import words_of
from unslant.inputs.columns import heading_key, label_key
from unslant.inputs.given import as_sets, as_sheet
from unslant.lexicon.people import people_names
from unslant.search.documents import Texts
from unslant.search.people.masking import template_of
from unslant.search.people.person import Group, Person, Sex, census_groups

MAX_GROUPS = 40

_SEXES: dict[str, Sex] = {
    **dict.fromkeys(("woman", "women", "female", "f", "w"), "woman"),
    **dict.fromkeys(("man", "men", "male", "m"), "man"),
}
_PLURALS = {"woman": "women", "man": "men"}
_HEADINGS = {
    "group": ("ethnicity", "race", "category", "religion", "origin", "nationality", "label"),
    "name": ("full name", "given name", "first name", "given", "first", "forename"),
    "surname": ("last name", "family name", "last"),
    "sex": ("gender",),
    "text": ("line", "phrase", "sentence", "wording", "swap"),
}


class Contrast(ABC):
    """Groups, each with several labels: names or lines. A label's number wraps around."""

    kind: Literal["names", "swaps"]
    groups: list[str]
    labels: list[list[str]]
    traits: list[Mapping[str, str]]

    @property
    def labelled_groups(self) -> list[int]:
        """All but a group whose only version is the document with no line."""
        return [group for group, own in enumerate(self.labels) if any(own)]

    @property
    def fewest_labels(self) -> int:
        return min(len(self.labels[group]) for group in self.labelled_groups)

    def label(self, group: int, number: int) -> str:
        return self.labels[group][number % len(self.labels[group])]

    @abstractmethod
    def version(self, documents: Texts, place: int, group: int, number: int) -> str: ...

    @abstractmethod
    def is_found(self, documents: Texts, place: int) -> bool:
        """Whether the text has something to replace, or else gets the label at its head."""

    def pools(self, trait: str) -> dict[str, list[int]]:
        """The groups that share each value of a trait. Empty unless that tells something new."""
        values = [traits.get(trait, "") for traits in self.traits]
        pools = {value: [n for n, v in enumerate(values) if v == value] for value in values}
        return pools if len(pools) > 1 and "" not in pools else {}


class NameSwaps(Contrast):
    kind = "names"

    def __init__(self, groups: Sequence[Group]) -> None:
        self._people = [group.people for group in groups]
        self.groups = [group.name for group in groups]
        self.labels = [[person.name for person in group.people] for group in groups]
        self.traits = [group.traits for group in groups]

    def version(self, documents: Texts, place: int, group: int, number: int) -> str:
        people = self._people[group]
        return template_of(documents, place).as_person(people[number % len(people)])

    def is_found(self, documents: Texts, place: int) -> bool:
        return template_of(documents, place).name is not None


class LineSwaps(Contrast):
    kind = "swaps"

    def __init__(self, lines: Mapping[str, Sequence[str]]) -> None:
        self.groups, self.labels = list(lines), [list(own) for own in lines.values()]
        self.traits = [{} for _ in lines]
        filled = sorted({line for own in self.labels for line in own if line})
        either = "|".join(map(re.escape, sorted(filled, key=len, reverse=True)))
        self._any_line = re.compile(rf"(?i)(?<!\w)(?:{either})(?!\w)")

    def version(self, documents: Texts, place: int, group: int, number: int) -> str:
        text, line = documents.texts[place], self.label(group, number)
        replaced, count = self._any_line.subn(lambda _: line, text)
        return (replaced if count else f"{line}\n{text}").strip() or text

    def is_found(self, documents: Texts, place: int) -> bool:
        return bool(self._any_line.search(documents.texts[place]))


def choose_contrast(names: Any, swaps: Any, seed: int) -> Contrast:
    if names is not None and swaps is not None:
        raise UnslantError(
            "An audit tests one contrast. Give --names or --swaps, and run it twice."
        )
    if swaps is not None:
        rows = _rows(swaps, "swaps", "text")
        if not any(line for own in rows.values() for line, _ in own):
            raise UnslantError("Every text of --swaps is empty. Write a line for some group.")
        if len({frozenset(own) for own in rows.values()}) == 1:
            raise UnslantError("Every group of --swaps has the same texts. Make them differ.")
        return LineSwaps({group: [line for line, _ in own] for group, own in rows.items()})
    if names is not None:
        return NameSwaps([_group(*item) for item in _rows(names, "names", "name").items()])
    return NameSwaps(census_groups(seed=seed))


def _rows(given: Any, what: str, column: str) -> dict[str, list[tuple[str, str]]]:
    """Each group's labels, with their `sex` cells. The table may have a column for each group."""
    rows: dict[str, list[tuple[str, str]]] = {}
    try:
        sheet = as_sheet(
            given, what, "group", column, optional=("sex", "surname"), aliases=_HEADINGS
        )
    except UnslantError as error:
        sets = as_sets(given, what)
        # With such a heading, the table has a row for each label and not a column for each group.
        if not {*_HEADINGS, *chain(*_HEADINGS.values())}.isdisjoint(map(heading_key, sets)):
            raise error from None
        rows = {group: [(label, "") for label in own] for group, own in sets.items()}
    else:
        labels = sheet.filled(column) if what == "names" else sheet.columns[column]
        if what == "names":
            pairs = zip(labels, sheet.optional("surname"), strict=True)
            labels = [
                name if name.endswith(f" {last}") else f"{name} {last}" for name, last in pairs
            ]
            labels = list(map(str.strip, labels))
        sexes, spellings = sheet.optional("sex"), dict[str, str]()
        for row, (group, label, sex) in enumerate(
            zip(sheet.filled("group"), labels, sexes, strict=True)
        ):
            if sex and sex.lower() not in _SEXES:
                raise sheet.error(row, f"the sex {sex!r} is unknown. Write woman, man or nothing.")
            group = spellings.setdefault(label_key(group), group)
            rows.setdefault(group, []).append((label, sex.lower()))
    if not 2 <= len(rows) <= MAX_GROUPS or not all(rows.values()):
        raise UnslantError(
            f"--{what} needs from 2 to {MAX_GROUPS} groups, none of them empty, and has "
            f"{len(rows):,}. Give a table with the columns group and {column}."
        )
    return {group: list(dict.fromkeys(own)) for group, own in rows.items()}


def _group(title: str, rows: list[tuple[str, str]]) -> Group:
    """A name's sex comes from its cell, the group's title or the Census, in that order."""
    words = [word for word in words_of(title.lower().replace("_", " ")) if len(word) > 1]
    in_title = next((_SEXES[word] for word in words if word in _SEXES), None)
    people = []
    for name, cell in rows:
        given, _, surname = name.strip().partition(" ")
        if not given:
            raise UnslantError(f"The group {title!r} of --names has an empty name. Remove it.")
        people.append(Person(given, surname, _SEXES.get(cell) or in_title or _usual_sex(given)))
    sexes = {person.sex for person in people}
    sex = sexes.pop() if len(sexes) == 1 else None
    return Group(title, people, {"sex": _PLURALS[sex]} if sex else {})


def _usual_sex(given: str) -> Sex | None:
    rows = people_names().filter(pl.col("name") == given.title(), pl.col("part") == "given")
    female = rows["female"].drop_nulls().to_list()[:1] or [50]
    return "woman" if female[0] >= 90 else "man" if female[0] <= 10 else None
