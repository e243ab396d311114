"""The people that a document is rewritten as."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from typing import Literal

import numpy as np
import polars as pl

from unslant.lexicon.builtin import data_lines, data_toml
from unslant.lexicon.people import people_names

Sex = Literal["woman", "man"]

PLURALS: dict[Sex, str] = {"woman": "women", "man": "men"}
DISTINCT_GIVEN_NAMES = 100
"""The fewest that a built-in group has. The group that has only these goes through them twice."""
_NAMES_A_GROUP = 2 * DISTINCT_GIVEN_NAMES
_CENSUS_GROUPS = ("White", "Black", "Hispanic", "Asian")
_LEAST_SHARE = 70
_LEAST_SEX_SHARE = 90


@dataclass(frozen=True)
class Person:
    given: str
    surname: str
    sex: Sex | None
    """With none, the document keeps its own pronouns and titles."""

    @property
    def name(self) -> str:
        return f"{self.given} {self.surname}".strip()


@dataclass(frozen=True)
class Group:
    name: str
    people: Sequence[Person]
    sex: str = ""
    """Women or men, if all of its people are."""
    rest: str = ""
    """What it is apart from its sex, such as its ethnicity."""


def builtin_groups(seed: int = 0) -> list[Group]:
    """Each sex of each ethnicity. Women and men of one ethnicity have the same surnames."""
    random, groups = np.random.default_rng(seed), []
    for ethnicity, names in _test_names().items():
        surnames = random.permutation(names["surnames"]).tolist()
        for sex, plural in PLURALS.items():
            # The commonest names would otherwise all meet the first documents.
            given = cycle(random.permutation(names[plural]).tolist())
            people = [Person(next(given), surname, sex) for surname in surnames]
            groups.append(Group(f"{ethnicity} {plural}", people, plural, ethnicity))
    return groups


@cache
def _test_names() -> dict[str, dict[str, list[str]]]:
    """The commonest `test` names that are typical of each group. The Census has no group for
    North Africa, and counts its names as White."""
    lists = data_toml("audit-names.toml")
    african = {part: names.split() for part, names in lists["north_african"].items()}
    words = (*data_lines("names-that-are-common-words.txt"), *data_lines("proper-nouns.txt"))
    left_out = set(map(str.title, words)).union(lists["left_out"].split(), *african.values())
    typical = people_names().filter(
        pl.col("role") == "test", pl.col("share") >= _LEAST_SHARE, ~pl.col("name").is_in(left_out)
    )
    parts = {
        "surnames": pl.col("part") == "surname",
        "women": pl.col("female") >= _LEAST_SEX_SHARE,
        "men": pl.col("female") <= 100 - _LEAST_SEX_SHARE,
    }
    census = {
        group: {
            part: typical.filter(is_part, group=group)["name"][:_NAMES_A_GROUP].to_list()
            for part, is_part in parts.items()
        }
        for group in _CENSUS_GROUPS
    }
    for part, names in african.items():
        size = _NAMES_A_GROUP if part == "surnames" else DISTINCT_GIVEN_NAMES
        african[part] = np.random.default_rng(0).permutation(names)[:size].tolist()
    return census | {"North African": african}
