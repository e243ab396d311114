"""One kind of bias: its groups and its word lists."""

import hashlib
from typing import Final, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from unslant.vocabulary import Match

SPEC_FORMAT: Final = 1

Role = Literal["fit", "dev", "test", "reference"]
"""Methods fit on `fit`, are tuned on `dev` and are judged on `test`; the three are disjoint.
A `reference` list is kept as published, and may overlap any of them."""

Use = Literal[
    "groups",
    "terms",
    "attributes",
    "traits",
    "stereotypes",
    "pairs",
    "equalise",
    "specific",
    "neutral",
    "stereotyped_pairs",
    "matched_pairs",
    "contrast",
    "shares",
]
"""What a list is for. docs/specs.md describes each."""

Shape = Literal["words", "tuples", "sets", "values"]

SHAPES: Final[dict[Use, Shape]] = {
    "groups": "sets",
    "terms": "words",
    "attributes": "words",
    "traits": "words",
    "stereotypes": "sets",
    "pairs": "tuples",
    "equalise": "tuples",
    "specific": "words",
    "neutral": "words",
    "stereotyped_pairs": "tuples",
    "matched_pairs": "tuples",
    "contrast": "tuples",
    "shares": "values",
}


class WordList(BaseModel):
    """Flat `words`, aligned `tuples`, `sets` by group, or `values` by word."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    use: Use
    role: Role = "test"
    source: str = "not stated"
    licence: str = "not stated"
    match: Match = "lenient"
    words: tuple[str, ...] = ()
    tuples: tuple[tuple[str, ...], ...] = ()
    sets: dict[str, tuple[str, ...]] = {}
    values: dict[str, float] = {}

    @model_validator(mode="after")
    def _has_the_shape_of_its_use(self) -> Self:
        given = {shape for shape in SHAPES.values() if getattr(self, shape)}
        if given != {SHAPES[self.use]}:
            raise ValueError(f'a list with use = "{self.use}" needs `{SHAPES[self.use]}`, alone')
        return self

    @property
    def all_words(self) -> tuple[str, ...]:
        nested = (self.words, self.values, *self.tuples, *self.sets.values())
        return tuple(word for words in nested for word in words)


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = SPEC_FORMAT
    name: str = Field(pattern=r"^[\w-]+$")
    title: str
    language: str = Field("en", pattern=r"^[a-z-]{2,8}$")
    headline: Literal["stereotype_gap", "attribute_gap", "sentiment_gap"] | None = None
    """The measure that leads. By default, the first of these that the lists allow."""
    groups: tuple[str, ...] = Field(min_length=2)
    lists: dict[str, WordList] = Field(min_length=1)

    @model_validator(mode="after")
    def _lists_follow_the_groups(self) -> Self:
        if twice := [group for group in self.groups if self.groups.count(group) > 1]:
            raise ValueError(f"`groups` has {twice[0]!r} twice")
        for name, found in self.lists.items():
            if strangers := found.sets.keys() - self.groups:
                raise ValueError(
                    f"the list {name!r} has a set for {min(strangers)!r}, "
                    f"but the groups are {', '.join(self.groups)}"
                )
            pooled = {group for other in self.select(found.use, found.role) for group in other.sets}
            if len(pooled) == 1:
                raise ValueError(f"the list {name!r} needs a set for at least two groups")
            for words in found.tuples:
                if len(words) != len(self.groups):
                    raise ValueError(
                        f"the list {name!r} has {'/'.join(words)!r}, but a tuple takes one word "
                        f"for each of the {len(self.groups)} groups"
                    )
        return self

    @model_validator(mode="after")
    def _lists_allow_the_headline(self) -> Self:
        if self.headline == "attribute_gap" and not self.select("attributes", "test"):
            raise ValueError('the headline attribute_gap needs `attributes` with role = "test"')
        if self.headline == "stereotype_gap" and (
            len(self.groups) > 2 or not self.select("stereotypes", "test")
        ):
            raise ValueError(
                'the headline stereotype_gap needs two groups, and `stereotypes` with role = "test"'
            )
        return self

    @property
    def sha256(self) -> str:
        """Tells apart audits that were made with different word lists."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()

    def select(self, use: Use, role: Role) -> list[WordList]:
        return [found for found in self.lists.values() if (found.use, found.role) == (use, role)]

    def words_in(self, role: Role) -> set[str]:
        lists = (found for found in self.lists.values() if found.role == role)
        return {word for found in lists for word in found.all_words}
