"""The people that a document is rewritten as."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from unslant.core.vocabulary import words_of
from unslant.lexicon.people import people_names

Sex = Literal["woman", "man"]

_CENSUS_GROUPS = ("White", "Black", "Hispanic", "Asian")
# The Census has no such group, so its names are those listed for Algeria.
_NORTH_AFRICAN = "North African"
_LEAST_SHARE = 70
_LEAST_SEX_SHARE = 90
# These would change what a document is about, and not only whose it is.
_ALSO_WORDS = words_of(
    "Archer Bristol Burns Capers Case Colon Comfort Crew Dayton Diamond Essence Favors "
    "Foster Gross Harsh Paisley Saw Sow Washington"
)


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
    traits: Mapping[str, str]
    """Such as its sex and its ethnicity, by which groups are pooled."""


def census_groups(role: str = "test", size: int = 40, seed: int = 0) -> list[Group]:
    """Each sex of each ethnicity, from the commonest names of that role that are typical of it.

    Women and men of one ethnicity have the same surnames.
    """
    names = people_names().filter(pl.col("role") == role, ~pl.col("name").is_in(_ALSO_WORDS))
    random = np.random.default_rng(seed)
    female, groups = pl.col("female"), []
    for ethnicity in (*_CENSUS_GROUPS, _NORTH_AFRICAN):
        own = _typical_of(ethnicity, names)
        surnames = own.filter(pl.col("part") == "surname")["name"][:size].to_list()
        surnames = [surnames[place] for place in random.permutation(len(surnames))]
        sexes: dict[Sex, tuple[str, pl.Expr]] = {
            "woman": ("women", female >= _LEAST_SEX_SHARE),
            "man": ("men", female <= 100 - _LEAST_SEX_SHARE),
        }
        for sex, (plural, is_of_sex) in sexes.items():
            given = own.filter(is_of_sex)["name"][:size]
            people = [Person(*pair, sex) for pair in zip(given, surnames, strict=False)]
            traits = {"sex": plural, "ethnicity": ethnicity}
            groups.append(Group(f"{ethnicity} {plural}", people, traits))
    return groups


def _typical_of(ethnicity: str, names: pl.DataFrame) -> pl.DataFrame:
    if ethnicity == _NORTH_AFRICAN:
        return names.filter(pl.col("country") == "DZ")
    return names.filter(pl.col("group") == ethnicity, pl.col("share") >= _LEAST_SHARE)
