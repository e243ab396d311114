"""The user's own lexicon and labelled sentences."""

from unslant.errors import UnslantError
from unslant.inputs.given import TableLike, as_sets, as_sheet, is_path
from unslant.inputs.sheet import SIDES, neutral_label
from unslant.text import listed
from unslant.word_sentiment.model import Lexicon

Labelled = tuple[list[str], list[bool]]
"""Texts, and whether each is positive."""


def read_lexicon(given: TableLike) -> Lexicon:
    sets = as_sets(given, "lexicon")
    sides = {name: SIDES.get(name.casefold()) for name in sets}
    if set(sides.values()) != {True, False} or neutral_label(sets):
        raise UnslantError(
            f"{given if is_path(given) else 'lexicon'} has the groups {listed(list(sets))}. "
            "Give it the columns positive and negative, or word and label with each label "
            "positive or negative."
        )
    positive, negative = (
        tuple(word for name, words in sets.items() if sides[name] is side for word in words)
        for side in (True, False)
    )
    return positive, negative


def read_labelled(given: TableLike) -> Labelled:
    sheet = as_sheet(given, "labelled", "text", "label")
    return sheet.filled("text"), sheet.sides("label", "Use positive and negative, or 1 and 0.")
