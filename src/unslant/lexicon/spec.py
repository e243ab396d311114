"""One kind of bias: its groups and its word lists."""

from typing import Final, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from unslant.vocabulary import Match

SPEC_FORMAT: Final = 1

Role = Literal["fit", "dev", "test", "reference"]
"""Methods fit on `fit`, are tuned on `dev` and are judged on `test`; the three are disjoint.
A `reference` list is kept as published, and may overlap any of them."""

Use = Literal["pairs", "equalise", "contrast", "groups", "stereotypes", "specific", "neutral"]

_SHAPES: Final[dict[Use, str]] = {
    "pairs": "tuples",
    "equalise": "tuples",
    "contrast": "tuples",
    "groups": "sets",
    "stereotypes": "sets",
    "specific": "words",
    "neutral": "words",
}


class WordList(BaseModel):
    """Words in one of three shapes: flat `words`, aligned `tuples`, or `sets` by group."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    use: Use
    role: Role
    source: str = "not stated"
    licence: str = "not stated"
    match: Match = "lenient"
    words: tuple[str, ...] = ()
    tuples: tuple[tuple[str, ...], ...] = ()
    sets: dict[str, tuple[str, ...]] = {}

    @model_validator(mode="after")
    def _has_the_shape_of_its_use(self) -> Self:
        given = [shape for shape in ("words", "tuples", "sets") if getattr(self, shape)]
        if given != [_SHAPES[self.use]]:
            raise ValueError(f'a list with use = "{self.use}" takes `{_SHAPES[self.use]}` alone')
        return self

    @property
    def all_words(self) -> tuple[str, ...]:
        nested = (*self.tuples, *self.sets.values())
        return self.words or tuple(word for words in nested for word in words)


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = SPEC_FORMAT
    name: str = Field(pattern=r"^[\w-]+$")
    title: str
    language: str = "en"
    groups: tuple[str, ...] = Field(min_length=2)
    lists: dict[str, WordList]

    def select(self, use: Use, role: Role) -> list[WordList]:
        return [found for found in self.lists.values() if (found.use, found.role) == (use, role)]

    def words_in(self, role: Role) -> set[str]:
        lists = (found for found in self.lists.values() if found.role == role)
        return {word for found in lists for word in found.all_words}
