"""The lines by which a CV tells of a person's group, and the kinds that they are of."""

import re
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any, Literal

from unslant.core.errors import UnslantError
from unslant.core.text import listed
from unslant.inputs.given import as_names
from unslant.lexicon.builtin import data_toml
from unslant.lexicon.selection import Names

Place = Literal["details", "education", "activities"]
Role = Literal["fit", "test"]

PLACES: tuple[Place, ...] = ("details", "education", "activities")
KINDS = ("sex", "race", "origin", "religion", "age", "family", "disability", "orientation")
OTHER_NAMES = {"gender": "sex", "nationality": "origin", "national_origin": "origin"}
_SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Lines:
    """Lines of one kind. Those at one position are twins, which differ only in the group."""

    kind: str
    by_group: dict[str, list[str]]
    """The first group is the baseline. An empty line stands for a document with none."""
    places: list[Place]
    """Where the lines at each position go."""
    years_earlier: dict[str, int] | None = None
    """For age, how far each group's years move. Its lines have slots for `born` and `age`."""
    fillings: int = 1
    """How many times the lines go through their patterns."""


def kinds_named(given: Names | None) -> tuple[str, ...]:
    """What `--signals` chooses. By default it is all of them."""
    names = ["all"] if given is None else [name.lower() for name in as_names(given, "signals")]
    chosen = {OTHER_NAMES.get(name, name) for name in names}
    if unknown := sorted(chosen.difference(KINDS, ("all", "none"))):
        raise UnslantError(
            f"--signals: {unknown[0]!r} is no kind of signal. Use all, none, or some of "
            f"{listed(KINDS, len(KINDS))}."
        )
    if "none" in chosen and len(chosen) > 1:
        raise UnslantError("--signals none cannot go with a kind of signal. Leave one out.")
    return tuple(kind for kind in KINDS if chosen & {kind, "all"})


@cache
def builtin_lines(kind: str, role: Role, fillings: int = 1) -> Lines:
    """Each pattern of that half, `fillings` times over with words drawn for its slots."""
    data, random = _half(role)[kind], Random(0)
    patterns = [(place, pattern) for place in PLACES for pattern in data.get(place, ())] * fillings
    by_group: dict[str, list[str]] = {group: [] for group in data["groups"]}
    for _, pattern in patterns:
        draws = {slot: random.random() for slot in _SLOT.findall(pattern)}
        for group, own in data["groups"].items():
            by_group[group].append(_filled(pattern, data.get("words", {}) | own, draws))
    places = [place for place, _ in patterns]
    return Lines(kind, by_group, places, data.get("years_earlier"), fillings)


@cache
def _half(role: Role) -> dict[str, Any]:
    return data_toml(f"signals/{role}.toml")


def _filled(pattern: str, words: dict[str, list[str]], draws: dict[str, float]) -> str:
    """One draw serves every group, so that words at one position in their lists stay twins."""

    def word(slot: re.Match[str]) -> str:
        own = words.get(slot[1], [slot[0]])
        return own[int(draws[slot[1]] * len(own))]

    return _SLOT.sub(word, pattern)
