"""What a spec can be about, so that no code has to go by its name."""

from typing import Final, Literal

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
