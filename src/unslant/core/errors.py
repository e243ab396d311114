"""The errors that Unslant raises on purpose. Each message names a cause and a remedy."""

import reprlib


class UnslantError(Exception):
    """Bad input or an impossible request. The command prints it without a traceback."""


class TooFewWords(UnslantError):
    """The vocabulary lacks the words that a measure or a method needs."""


class TextTooLong(UnslantError):
    """A service refuses this text. The caller may know which document it is from."""

    def __init__(self, service: str, text: str) -> None:
        super().__init__(
            f"{service} refuses a text of {len(text):,} characters, and takes a shorter one. "
            "Cut documents as your search does, with --chunk CHARACTERS, or shorten this one."
        )
        self.text = text


class WrongType(UnslantError, TypeError):
    def __init__(self, what: str, given: object, wanted: str) -> None:
        shown = f"the {type(given).__name__} {reprlib.repr(given)}"
        super().__init__(f"{what} must be {wanted}, and is {shown}. Convert it first.")
