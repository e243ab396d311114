"""The user's own lexicon and labelled sentences."""

from pathlib import Path

from unslant.classifier.model import Lexicon
from unslant.errors import UnslantError
from unslant.lexicon.sheet import SIDES, neutral_label, read_sheet
from unslant.lexicon.wordfile import read_sets
from unslant.text import listed

Labelled = tuple[list[str], list[bool]]
"""Texts, and whether each is positive."""


def read_lexicon(path: Path) -> Lexicon:
    sets = read_sets(path)
    sides = {name: SIDES.get(name.casefold()) for name in sets}
    if set(sides.values()) != {True, False} or neutral_label(sets):
        raise UnslantError(
            f"{path} has the groups {listed(list(sets))}. Give it the columns positive and "
            "negative, or word and label with each label positive or negative."
        )
    positive, negative = (
        tuple(word for name, words in sets.items() if sides[name] is side for word in words)
        for side in (True, False)
    )
    return positive, negative


def read_labelled(path: Path) -> Labelled:
    sheet = read_sheet(path, "text", "label")
    return sheet.filled("text"), sheet.sides("label", "Use positive and negative, or 1 and 0.")
