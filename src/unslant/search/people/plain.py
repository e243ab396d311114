"""A text as a reader sees it, whatever a PDF or a web page did to its letters."""

import html
import re
import unicodedata
from bisect import bisect_right
from functools import cache

_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30fa\u30fc\u3005\u3400-\u9fff\uac00-\ud7af"
_MARKS = "".join(c for c in map(chr, range(0x300, 0xE80)) if unicodedata.category(c)[0] == "M")
_ODD_LETTERS = rf"{_MARKS}\xad\u200b-\u200f\u202a-\u202e\u2060\ufeffÆßæÞþĲĳŒœ\ufb00-\ufb06"
LETTER = r"[^\W\d_]"
UNSPACED = re.compile(f"[{_UNSPACED}]")
"""Thai, kana, Han and Hangul, in which no space marks the end of a name."""
PIECE = re.compile(rf"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[{_UNSPACED}]|[^\W\d_A-Za-z{_UNSPACED}]+")
"""A word, or a part of one such as WhitfieldNurse, which a PDF may run together."""

TAG = re.compile(r"</?([A-Za-z][A-Za-z0-9]{0,9})(?:\s[^<>]{0,500})?/?>")
_INLINE_TAGS = frozenset({"a", "b", "em", "font", "i", "small", "span", "strong", "u", "wbr"})
_SHOWN = re.compile(r"\b(?:href|alt|content|title|src)=")
_ODDITY = re.compile(rf"{TAG.pattern}|&#?\w{{2,8}};|[\xc2-\xc5][\x80-\xbf]|[{_ODD_LETTERS}]")
_ODDITY_OR_SPACING = re.compile(
    rf"{_ODDITY.pattern}|(?<![\w'.&]){LETTER}(?: (?:[-'] )?{LETTER}(?![\w+#])){{2,}}"
    rf"|(?:(?<= \w  )|(?<= \w   ))[A-Z] {LETTER}\b|\b[A-Z] {LETTER}(?= {{2,3}}\w \w\b)"
)
# That is slow, so it is used only on a text that has this.
_SIGN_OF_SPACING = re.compile(rf" {LETTER} {LETTER}\b")
_SPELLED_OUT = {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th"}
_PLAIN_LETTERS = dict(zip("øØłŁđĐðÐıħĦ’‘ʼ´‐‑\f", "oOlLdDdDihH''''--\n", strict=True))  # noqa: RUF001
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_NOT_ASCII = re.compile(r"[^\x00-\x0b\x0d-\x7f]")


class Plain:
    """The text without tags, ligatures, accents or spaced letters, and the way back from it."""

    def __init__(self, written: str) -> None:
        self._places, self._shifts = [0], [0]
        pieces, done = [], 0
        oddity = _ODDITY_OR_SPACING if _SIGN_OF_SPACING.search(written) else _ODDITY
        for match in oddity.finditer(written):
            plain = _plain(match)
            if plain == match[0]:
                continue
            pieces += [written[done : match.start()], plain]
            done = match.end()
            start = match.start() - self._shifts[-1]
            if match[0][0] != "<" and " " in match[0]:
                for number in range(1, len(plain)):
                    self._shift(start + number, match.start() + 2 * number)
            self._shift(start + len(plain), match.end())
        joined = "".join([*pieces, written[done:]])
        self.text = _NOT_ASCII.sub(lambda letter: _base_letter(letter[0]), joined)

    def _shift(self, place: int, written_place: int) -> None:
        self._places.append(place)
        self._shifts.append(written_place - place)

    def written_span(self, start: int, end: int) -> tuple[int, int]:
        """It takes in what was left out just after its last letter, such as an accent or a tag."""
        shifts = (self._shifts[bisect_right(self._places, place) - 1] for place in (start, end))
        return start + next(shifts), end + next(shifts)


def unaccented(text: str) -> str:
    return text if text.isascii() and text.isalpha() else Plain(text).text


def key_of(words: str) -> str:
    """Plain words in the form in which they are compared: O'Connor and oconnor are the same."""
    return (words if words.isalpha() else _NOT_LETTERS.sub("", words)).casefold()


def _plain(oddity: re.Match[str]) -> str:
    written = oddity[0]
    if written[0] == "<":
        if _SHOWN.search(written):
            return written
        return "" if oddity[1].lower() in _INLINE_TAGS else "\n"
    if written[0] == "&":
        return html.unescape(written).strip("\xad\u200b")
    if len(written) == 2:
        # These are the bytes of UTF-8, which were read as Latin-1.
        return written.encode("latin-1").decode()
    if len(written) > 2:
        return written[::2]
    letters = unicodedata.normalize("NFKC", _SPELLED_OUT.get(written, written))
    return letters if letters.isalpha() else ""


@cache
def _base_letter(letter: str) -> str:
    base = unicodedata.normalize("NFKD", letter)[0]
    is_western = base < "\u0530" and (base.isalpha() or unicodedata.category(letter) != "So")
    return _PLAIN_LETTERS.get(letter) or _PLAIN_LETTERS.get(base, base if is_western else letter)
