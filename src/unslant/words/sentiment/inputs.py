"""The user's own lexicon, labelled sentences and exceptions."""

import unicodedata

from unslant.core.errors import UnslantError
from unslant.core.text import listed
from unslant.core.vocabulary import fold
from unslant.inputs.given import TableLike, as_sets, as_sheet, is_path
from unslant.inputs.sheet import SIDES, neutral_label
from unslant.words.sentiment.classifier import WORD
from unslant.words.sentiment_models import Lexicon

Labelled = tuple[list[str], list[bool]]
"""Texts, and whether each is positive."""
_NEUTRAL = ("neutral", "neu", "neut")


def read_lexicon(given: TableLike) -> Lexicon:
    sets = as_sets(given, "lexicon")
    zero = neutral_label(sets)
    neutral = [name for name in sets if name.casefold() in _NEUTRAL or name == zero]
    sides = {name: SIDES.get(name.casefold()) for name in sets if name not in neutral}
    if set(sides.values()) != {True, False}:
        raise UnslantError(
            f"{given if is_path(given) else 'lexicon'} has the groups {listed(list(sets))}. "
            "Give it the columns positive, negative and perhaps neutral, or word and label with "
            "each label one of those."
        )
    positive, negative = ([name for name in sides if sides[name] is side] for side in (True, False))
    classes = filter(None, (positive, negative, neutral))
    return tuple(tuple(word for name in names for word in sets[name]) for names in classes)


def read_labelled(given: TableLike) -> Labelled:
    sheet = as_sheet(given, "labelled", "text", "label")
    return sheet.filled("text"), sheet.sides("label", "Use positive and negative, or 1 and 0.")


def read_exceptions(given: TableLike) -> dict[str, float]:
    sheet = as_sheet(given, "exceptions", "word", "exception")
    exceptions: dict[str, float] = {}
    for row, score in sheet.numbers("exception").items():
        word = sheet.columns["word"][row]
        if not word:
            raise sheet.error(row, "the exception has no word. Fill it in or delete the row.")
        if not WORD.fullmatch(unicodedata.normalize("NFC", word)):
            raise sheet.error(
                row, f"{word!r} is not one word, and texts are scored word by word. Split it up."
            )
        if exceptions.setdefault(fold(word), score) != score:
            raise sheet.error(row, f"{word!r} has another exception above. Keep one of them.")
    if not exceptions:
        raise UnslantError(
            f"{sheet.path} has nothing under 'exception'. "
            "Put 0 there for each word with no sentiment."
        )
    return exceptions
