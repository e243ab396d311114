"""What the user should know while a call runs. It goes to the `unslant` logger."""

import logging

from unslant.core.text import printable

LOGGER = logging.getLogger("unslant")


def tell(warning: str) -> None:
    """Warn on standard error, or wherever the calling program sends its log."""
    LOGGER.warning("Warning: %s", printable(warning))


def note(fact: str) -> None:
    """The command prints these. A program sees them if it logs at the level INFO."""
    LOGGER.info("%s", printable(fact))
