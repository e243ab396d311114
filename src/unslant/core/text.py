"""Text for people to read: lists, counts, and users' text made safe to show."""

import re
from collections.abc import Iterable, Sequence
from textwrap import shorten

_MOST_NAMED = 8
_CONTACTS = re.compile(r"\S*(?:@|://|www\.)\S*|[+(]*\d(?:[\s().\u2010-\u2015/-]{0,3}\d){6,}")


def printable(text: str) -> str:
    """Escape control characters and undecodable bytes, so that a token cannot drive a terminal."""
    if text.isprintable():
        return text
    # Only these surrogates stand for bytes. Any other is half of a character that was cut.
    text = re.sub("[\ud800-\udc7f\udd00-\udfff]", lambda half: ascii(half[0])[1:-1], text)
    decoded = text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in decoded)


def listed(words: Sequence[str], limit: int = _MOST_NAMED) -> str:
    """The first few words and a count of the rest."""
    shown = ", ".join(printable(word) for word in words[:limit])
    return shown if len(words) <= limit else f"{shown} and {len(words) - limit:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(names: Iterable[str]) -> str:
    parts = list(names)
    if len(parts) > _MOST_NAMED:
        parts[_MOST_NAMED - 1 :] = [f"{len(parts) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def query_title(text: str) -> str:
    """A query's title or first words, with no phone number, e-mail address or link."""
    # A result holds its line breaks and odd spaces escaped.
    plain = re.sub(r"\\(?:t|xa0|u20[0-2]\w)", " ", re.sub(r"\\[rn]", "\n", text[:1000]))
    lines = _CONTACTS.sub("…", plain).splitlines()
    first = next((line for line in lines if re.search(r"\w", line)), "…")
    short = shorten(first, 60, placeholder="…")
    return printable(short if short != "…" else first[:59].rstrip("…") + "…")


def prose(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
