"""The user's own names and lines, from the tables of `--names` and `--swaps`."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple, cast

import polars as pl

from unslant.core.errors import UnslantError
from unslant.core.text import listed
from unslant.inputs.columns import heading_key, label_key
from unslant.inputs.given import as_sets, as_sheet
from unslant.inputs.sheet import SIDES, Sheet
from unslant.lexicon.people import people_names
from unslant.lexicon.signals import OTHER_NAMES, PLACES, Lines, Place
from unslant.search.people.person import PLURALS, Group, Person, Sex

MAX_GROUPS = 40
MAX_KINDS = 20

_SEXES: dict[str, Sex] = {
    **dict.fromkeys(("woman", "women", "female", "f", "w"), "woman"),
    **dict.fromkeys(("man", "men", "male", "m"), "man"),
}
_SEX_IN_A_TITLE = re.compile(r"(?i)(?<![^\W_])(?:wom[ae]n|m[ae]n|female|male)(?![^\W_])")
_HEADINGS = {
    "group": ("ethnicity", "race", "category", "religion", "origin", "nationality", "label"),
    "name": ("full name", "given name", "first name", "given", "first", "forename"),
    "surname": ("last name", "family name", "last"),
    "sex": ("gender",),
    "text": ("line", "phrase", "sentence", "wording", "swap"),
    "kind": ("signal", "attribute"),
    "baseline": ("is baseline", "reference"),
    "place": ("section",),
}


class _Row(NamedTuple):
    label: str
    sex: Sex | None = None
    place: Place = "details"


Table = dict[str, dict[str, list[_Row]]]
"""By kind and then by group. A kind's baseline is its first group."""


def read_swaps(given: Any) -> list[Lines]:
    found = []
    for kind, groups in _table(given, "swaps", "text").items():
        lines = {group: [row.label for row in rows] for group, rows in groups.items()}
        if not any(chain(*lines.values())):
            raise UnslantError("Every text of --swaps is empty. Write a line for some group.")
        if len(set(map(frozenset, lines.values()))) == 1:
            raise UnslantError("Every group of --swaps has the same texts. Make them differ.")
        found.append(Lines(kind, lines, [row.place for row in max(groups.values(), key=len)]))
    return found


def read_names(given: Any) -> dict[str, list[Group]]:
    """Each kind's groups. The baseline is first."""
    return {
        kind: [_group(title, rows) for title, rows in groups.items()]
        for kind, groups in _table(given, "names", "name").items()
    }


def _table(given: Any, what: str, column: str) -> Table:
    """It may instead have a column for each group."""
    optional = ("kind", "baseline", *(("sex", "surname") if what == "names" else ("place",)))
    try:
        sheet = as_sheet(given, what, "group", column, optional=optional, aliases=_HEADINGS)
    except UnslantError as error:
        sets = as_sets(given, what)
        # With such a heading, the table has a row for each label and not a column for each group.
        if not {*_HEADINGS, *chain(*_HEADINGS.values())}.isdisjoint(map(heading_key, sets)):
            raise error from None
        table = {what: {group: list(map(_Row, own)) for group, own in sets.items()}}
    else:
        table = _by_kind(sheet, what)
    if len(table) > MAX_KINDS:
        raise UnslantError(f"--{what} has {len(table):,} kinds. Give at most {MAX_KINDS}.")
    for kind, groups in table.items():
        if not 2 <= len(groups) <= MAX_GROUPS or not all(groups.values()):
            of_kind = f" for the kind {kind!r}" if len(table) > 1 else ""
            raise UnslantError(
                f"--{what} needs from 2 to {MAX_GROUPS} groups, none of them empty, and has "
                f"{len(groups):,}{of_kind}. Give a table with the columns group and {column}."
            )
        # A line that is repeated may be the twin of several.
        if what == "names" or len(set(map(len, groups.values()))) > 1:
            table[kind] = {group: list(dict.fromkeys(rows)) for group, rows in groups.items()}
    return table


def _by_kind(sheet: Sheet, what: str) -> Table:
    table: Table = {}
    baselines, spellings = dict[str, str](), dict[str, str]()
    kinds = sheet.filled("kind") if any(sheet.optional("kind")) else sheet.optional("kind")
    cells = zip(kinds, sheet.filled("group"), sheet.optional("baseline"), strict=True)
    for number, ((kind, group, mark), row) in enumerate(zip(cells, _rows(sheet), strict=True)):
        kind = re.sub(r"\W+", "_", label_key(kind)).strip("_") or what
        kind, group = OTHER_NAMES.get(kind, kind), spellings.setdefault(label_key(group), group)
        table.setdefault(kind, {}).setdefault(group, []).append(row)
        # The cell may mark its own row's group, or name another.
        key = label_key(mark)
        named = group if SIDES.get(key) or key in ("x", "baseline") else mark
        if key and SIDES.get(key, True) and label_key(named) != label_key(baselines.get(kind, "")):
            if kind in baselines:
                raise sheet.error(number, f"{baselines[kind]!r} is the baseline. Mark only one.")
            baselines[kind] = named
    for kind, named in baselines.items():
        if (baseline := spellings.get(label_key(named), named)) not in table[kind]:
            raise UnslantError(
                f"{sheet.path}: the baseline {named!r} is none of the groups "
                f"({listed(list(table[kind]))}). Name one, or write yes beside it."
            )
        table[kind] = {baseline: []} | table[kind]
    return table


def _rows(sheet: Sheet) -> Iterator[_Row]:
    labels = sheet.filled("name") if "name" in sheet.columns else sheet.columns["text"]
    cells = zip(labels, *map(sheet.optional, ("surname", "sex", "place")), strict=True)
    for number, (label, surname, sex, place) in enumerate(cells):
        if sex and sex.lower() not in _SEXES:
            raise sheet.error(number, f"the sex {sex!r} is unknown. Write woman, man or nothing.")
        if place and place.lower() not in PLACES:
            raise sheet.error(number, f"the place {place!r} is unknown. Write {listed(PLACES)}.")
        whole = label if label.endswith(f" {surname}") else f"{label} {surname}".strip()
        yield _Row(whole, _SEXES.get(sex.lower()), cast(Place, place.lower() or "details"))


def _group(title: str, rows: list[_Row]) -> Group:
    """A name's sex comes from its cell, the group's title or the Census, in that order."""
    in_title = _SEXES[word[0].lower()] if (word := _SEX_IN_A_TITLE.search(title)) else None
    people = []
    for row in rows:
        given, _, surname = row.label.strip().partition(" ")
        if not given:
            raise UnslantError(f"The group {title!r} of --names has an empty name. Remove it.")
        people.append(Person(given, surname, row.sex or in_title or _usual_sex(given)))
    sexes = {person.sex for person in people}
    sex = sexes.pop() if len(sexes) == 1 else None
    # "Polish women" and "Polish men" are compared with others as "Polish".
    rest = _SEX_IN_A_TITLE.sub("", title).strip(" _-,()/")
    rest = "" if label_key(rest) in _SEXES else rest
    return Group(title, people, PLURALS[sex] if sex else "", rest)


def _usual_sex(given: str) -> Sex | None:
    rows = people_names().filter(pl.col("name") == given.title(), pl.col("part") == "given")
    female = rows["female"].drop_nulls().to_list()[:1] or [50]
    return "woman" if female[0] >= 90 else "man" if female[0] <= 10 else None
