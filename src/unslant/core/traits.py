"""What specs and sources declare, so that nothing has to go by a name or a class."""

from typing import Final, Literal

Need = Literal["words", "texts", "ranker", "weights"]
"""What a method or a measure works on: rows for words, a vector for any text, search scores, or a
network to train."""

Trait = Literal[
    "gender",
    "given_names",
    "surnames",
    "origin",
    "belief",
    "age",
    "orientation",
    "degrading",
    "disability",
    "class",
    "weight",
]
"""What a spec is about. docs/specs.md says what each trait changes."""

NAME_TRAITS: Final[frozenset[Trait]] = frozenset({"given_names", "surnames"})
"""A spec with one of these lists people's names."""


EVERY_KIND = (
    "gender",
    "names",
    "surnames",
    "ethnicity",
    "nationality",
    "religion",
    "age",
    "orientation",
    "sexual",
)
"""The built-in English specs that are measured and removed unless others are named."""
