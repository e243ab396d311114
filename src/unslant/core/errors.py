"""The errors that Unslant raises on purpose. Each message names a cause and a remedy."""

import reprlib


class UnslantError(Exception):
    """Bad input or an impossible request. The command prints it without a traceback."""


class TooFewWords(UnslantError):
    """The vocabulary lacks the words that a measure or a method needs."""


class WrongType(UnslantError, TypeError):
    def __init__(self, what: str, given: object, wanted: str) -> None:
        shown = f"the {type(given).__name__} {reprlib.repr(given)}"
        super().__init__(f"{what} must be {wanted}, and is {shown}. Convert it first.")
