"""How one file of text spells its rows: separators, decimal mark, and columns of labels."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

_SWAP_MARKS = bytes.maketrans(b",.", b".,")


def number_pattern(mark: bytes = b".") -> bytes:
    """It never backtracks, so a long run of digits takes linear time."""
    digits = rb"(?:\d++(?:[%b]\d*+)?+|[%b]\d++)" % (mark, mark)
    return rb"[-+]?+(?:%b(?:[eE][-+]?+\d++)?+|(?i:nan|infinity|inf))" % digits


def cell_pattern(between: bytes) -> bytes:
    """One cell, quoted or not."""
    mark = re.escape(between[:1])
    return rb'(?>"(?:[^"]|"")*+"(?=%b|\Z)|[^%b]*+)' % (mark, mark)


@cache
def _cells(between: bytes, count: int) -> re.Pattern[bytes]:
    return re.compile(rb"(?:%b%b){%d}" % (cell_pattern(between), re.escape(between), count))


@dataclass(frozen=True)
class Dialect:
    """The defaults are those of word2vec and GloVe: a token, then numbers, with spaces between."""

    separator: bytes = b" "
    """Between two numbers."""
    between: bytes = b" "
    """Between two labels, and between a label and the vector."""
    opener: bytes = b""
    """Before the vector's first number, such as a quote or a bracket."""
    mark: bytes = b"."
    left: int = 1
    right: int = 0
    """The counts of labels before and after the vector."""
    token: int | None = 0
    """Which label is the token. With none, the tokens are in a vocabulary file."""

    def plain(self, numbers: bytes) -> bytes:
        """With single spaces and decimal points. What is not a number does not become one."""
        if b" " in numbers and self.separator != b" ":
            cells = numbers.split(self.separator)
            numbers = b" ".join([part.strip().replace(b" ", b"_") for part in cells])
        else:
            numbers = numbers.replace(self.separator, b" ")
        return numbers.translate(_SWAP_MARKS) if self.mark == b"," else numbers

    def styled(self, numbers: bytes) -> bytes:
        """The reverse of `plain`."""
        return numbers.replace(b".", self.mark).replace(b" ", self.separator)

    def split(self, row: bytes, dimensions: int) -> tuple[bytes, slice] | None:
        """A row's token as it is stored, and where its numbers are. None if they do not fit.

        The numbers are counted from the end that is away from the token, so that a token may
        hold separators whether or not it is quoted.
        """
        if self.token is None or self.token < self.left:
            return self._split(row, dimensions)
        if not (parts := self._mirrored._split(row[::-1], dimensions)):
            return None
        return parts[0][::-1], slice(len(row) - parts[1].stop, len(row) - parts[1].start)

    @cached_property
    def _mirrored(self) -> "Dialect":
        closer = self.opener.replace(b"[", b"]").replace(b"(", b")")
        token = self.left + self.right - 1 - (self.token or 0)
        separator, between = self.separator[::-1], self.between[::-1]
        return Dialect(separator, between, closer, self.mark, self.right, self.left, token)

    def _split(self, row: bytes, dimensions: int) -> tuple[bytes, slice] | None:
        before = self.left if self.token is None else self.token
        first = _cells(self.between, before).match(row)
        rest = self._without_last(row, self.right)
        if not first or rest is None:
            return None
        start, stop = first.end(), len(rest.rstrip(b' \t"[]()' + self.between + self.separator))
        surplus = row.count(self.separator, start, stop) - (dimensions - 1)
        if surplus < 0 or (surplus and self.token is None):
            return None
        if self.token is None:
            return b"", slice(len(row) - len(row[start:].lstrip(b' "[(')), stop)
        first_end = start - len(self.separator)
        for _ in range(surplus + 1):
            first_end = row.find(self.separator, first_end + len(self.separator), stop)
        joint = self.between + self.opener
        end = row.rfind(joint, start, stop if dimensions == 1 else first_end)
        token = self._without_last(row[start:end], self.left - before - 1)
        if end < 0 or token is None:
            return None
        has_more = row.find(self.separator, end + len(joint), stop) not in (first_end, -1)
        return None if has_more else (token, slice(end + len(joint), stop))

    def _without_last(self, text: bytes, cells: int) -> bytes | None:
        """Matches the text backwards, which works since a quoted cell is symmetrical."""
        if not cells:
            return text
        last = _cells(self.between[::-1], cells).match(text[::-1])
        return text[: len(text) - last.end()] if last else None


PLAIN = Dialect()
