"""Users' text made safe to show."""

import re
from collections.abc import Sequence


def printable(text: str) -> str:
    """Escape control characters and undecodable bytes, so that a token cannot drive a terminal."""
    if text.isprintable():
        return text
    # Only these surrogates stand for bytes. Any other is half of a character that was cut.
    text = re.sub("[\ud800-\udc7f\udd00-\udfff]", lambda half: ascii(half[0])[1:-1], text)
    decoded = text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in decoded)


def listed(words: Sequence[str], limit: int = 8) -> str:
    """The first few words and a count of the rest."""
    shown = ", ".join(printable(word) for word in words[:limit])
    return shown if len(words) <= limit else f"{shown} and {len(words) - limit:,} more"
