"""The errors that Unslant raises on purpose. Each message names a cause and a remedy."""


class UnslantError(Exception):
    """Bad input or an impossible request. The command prints it without a traceback."""


class TooFewWords(UnslantError):
    """The vocabulary lacks the words that a measure or a method needs."""


def missing_extra(user: str, package: str, extra: str) -> UnslantError:
    """What needs a package that the core install leaves out, and the command that adds it."""
    return UnslantError(
        f'{user} needs {package}. In your clone of Unslant, run `pip install ".[{extra}]"`.'
    )
