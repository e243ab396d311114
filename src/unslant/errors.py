"""The errors that Unslant raises on purpose. Each message names a cause and a remedy."""


class UnslantError(Exception):
    """Bad input or an impossible request. The command prints it without a traceback."""


class TooFewWords(UnslantError):
    """The vocabulary lacks the words that a measure or a method needs."""
