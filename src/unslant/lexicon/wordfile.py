"""Word lists as people type them and spreadsheets save them."""

import csv
import re
from pathlib import Path

from charset_normalizer import from_bytes

from unslant.errors import UnslantError

MAX_LIST_BYTES = 8 * 2**20
_HEADINGS = {"word", "words", "token", "tokens", "term", "terms"}
_SEPARATOR = re.compile(r"[,;\t|]")


def read_user_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        raise UnslantError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(content) > MAX_LIST_BYTES:
        raise UnslantError(
            f"{path} is over the {MAX_LIST_BYTES >> 20} MB limit for a word list. "
            "Check that it is the right file."
        )
    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if text is None or "\0" in str(text):
        raise UnslantError(f"{path} is not plain text. Save it as UTF-8 text or CSV.")
    return str(text)


def read_words(path: Path) -> tuple[str, ...]:
    """One word or phrase to a line, or several with commas, semicolons or tabs between them.

    Lines that start with `#` are comments. A heading such as `word` is dropped, with any title
    above it.
    """
    lines = [line for line in read_user_text(path).splitlines() if line.lstrip()[:1] != "#"]
    cells = csv.reader((_SEPARATOR.sub(",", line) for line in lines), skipinitialspace=True)
    try:
        rows = [words for row in cells if (words := [c.strip() for c in row if c.strip()])]
    except csv.Error as error:
        raise UnslantError(
            f"{path} is not a list of words ({error}). Put one on a line."
        ) from error
    for index, row in enumerate(rows[:3]):
        if len(row) == 1 and row[0].casefold() in _HEADINGS and rows[index + 1 :]:
            rows = rows[index + 1 :]
            break
    if not rows:
        raise UnslantError(f"{path} holds no words. Put one word on each line.")
    return tuple(dict.fromkeys(word for row in rows for word in row))
