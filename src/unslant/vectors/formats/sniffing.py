"""Finding a file's dialect and heading from a sample of its lines."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import median

from unslant.core.errors import UnslantError
from unslant.inputs.delimited import guess_separator
from unslant.vectors.formats.columns import (
    left_out_warning,
    names_tokens,
    numbered_alike,
    token_column,
)
from unslant.vectors.formats.dialect import PLAIN, Dialect, cell_pattern, number_pattern
from unslant.vectors.formats.origin import MAX_DIMENSIONS, MAX_TOKEN_BYTES, Origin

FIRST_LINES = 50
"""A sample starts with this many of the file's first lines. The rest come from further on."""
_SEPARATORS = (b" ", b"\t", b";", b",", b", ", b"; ", b"|", b'","', b'";"', b'"\t"', b'" "')
_JOINT = re.compile(rb'((?:[,;|]|:(?=\s))? *|[,;:]?\t)("?[\[(]?)\Z')
_INTEGER = re.compile(rb'"?\d{1,18}"?')
_NUMBER = re.compile(rb'"?(?:%b)?"?' % number_pattern(b".,"))
_NUMBER_LIKE = re.compile(rb"[-+.\deE ]*+")
_LONG_DECIMALS = re.compile(rb"[.,]\d{3}")
_USUAL_SHARE = 0.8
_MOST_LABELS = 64
# Ways of writing numbers that are refused, by a pattern that the ends of most lines match.
_OTHER_ROWS = {
    rb"[ \t,]\d+:%b\s*$" % number_pattern(): (
        "holds sparse vectors, as index:value pairs. Write every number of each row, zeros too."
    ),
    rb"\xe2\x88\x92\d+[.,]\d|[\t,;]\(\d+[.,]\d+\)|\d[.,]\d+-(?:[\t,;]|$)": (
        "writes negative numbers with brackets or a typeset or trailing minus. "
        "Format the cells as plain numbers, and save it again."
    ),
    rb"\d[,;]-\d.*\d[,;] \d|\d[,;] \d.*\d[,;]-\d": (
        "pads its numbers with spaces, as R's format() does. Save them as numbers, or with "
        "trim = TRUE."
    ),
    rb"\d[,;\t]?  +[-+]?\d|\d  +\]": (
        "has double spaces between its numbers, as a printed array has. Save it with one space, "
        "tab or comma between them, and each row on one line. In pandas, turn a column of arrays "
        "into lists first, or use Parquet."
    ),
}


@dataclass(frozen=True)
class _Row:
    """A line, cut around its longest run of numbers."""

    head: bytes
    numbers: list[bytes]
    tail: bytes

    @property
    def has_head(self) -> bool:
        return bool(self.head.strip(b' "[('))


@dataclass(frozen=True)
class Sniffed:
    dialect: Dialect
    dimensions: int
    has_heading: bool = False
    warnings: tuple[str, ...] = ()


def sniff(origin: Origin, lines: list[bytes], promised: int | None) -> Sniffed:
    """`promised` is the count of dimensions that a header gives."""
    for pattern, fault in _OTHER_ROWS.items():
        if 2 * sum(bool(re.search(pattern, line[-80:])) for line in lines) > len(lines):
            raise UnslantError(f"{origin} {fault}")
    if promised and all(line.count(b" ") == promised for line in lines) and _are_plain(lines):
        return Sniffed(PLAIN, promised)
    separator, mark = _separator_and_mark(origin, lines[1:] or lines)
    rows = [_cut(line, separator, mark) for line in lines]
    is_row = len(rows) == 1 or (_has_numbers(rows[0], rows[1]) and not _counts_up(rows[0]))
    rows = _usual_rows(rows, skip_first=not (is_row or promised))
    if not rows[0].numbers:
        raise not_an_embedding(origin)
    dialect = _with_punctuation(rows, Dialect(separator, mark=mark))
    table = _Table(rows, dialect)
    names = None if promised or is_row else table.heading(lines[0])
    table.keep_vector_columns(origin, names, promised)
    token = table.token_column(origin, names, promised)
    if token is None and names and sum(map(str.isalpha, names)) > max(4, len(names) / 2):
        raise UnslantError(
            f"{origin} has a word above each column. Transpose it, so that each word has a row."
        )
    dialect = replace(dialect, left=len(table.left), right=len(table.right), token=token)
    if dialect.between == b" " and not names and token == 0:
        dialect = replace(dialect, left=1)
    return Sniffed(dialect, promised or len(table.vector), names is not None, tuple(table.warnings))


def _are_plain(lines: list[bytes]) -> bool:
    """Whether each line is a token and numbers, and the tokens do not all end in a separator."""
    parts = [line.partition(b" ") for line in lines]
    is_marked = len(lines) > 1 and all(token.endswith((b",", b";", b":")) for token, _, _ in parts)
    return not is_marked and all(_NUMBER_LIKE.fullmatch(numbers) for _, _, numbers in parts)


@cache
def _run(separator: bytes, mark: bytes) -> re.Pattern[bytes]:
    one = number_pattern(mark) + rb'(?![^\s,;|"\])])'
    return re.compile(rb'(?<![^\s,;|"\[(])%b(?:%b%b)*+' % (one, re.escape(separator), one))


def _cut(line: bytes, separator: bytes, mark: bytes) -> _Row:
    spans = (run.span() for run in _run(separator, mark).finditer(line))
    start, stop = max(spans, key=lambda s: (line.count(separator, *s), s[0]), default=(0, 0))
    return _Row(line[:start], line[start:stop].split(separator) if stop else [], line[stop:])


def _separator_and_mark(origin: Origin, lines: list[bytes]) -> tuple[bytes, bytes]:
    """The separator and decimal mark under which the numbers cover most of each line."""
    few = lines[:: len(lines) // 8 + 1]

    def covered(mark: bytes, separator: bytes) -> float:
        if mark == b"," and (separator == mark or not any(mark in line for line in few)):
            return 0
        return median(len(separator.join(_cut(line, separator, mark).numbers)) for line in few)

    best = {
        mark: guess_separator(few, _SEPARATORS, partial(covered, mark)) for mark in (b".", b",")
    }
    if not (choices := [(mark, separator) for mark, separator in best.items() if separator]):
        raise not_an_embedding(origin)
    mark, separator = max(choices, key=lambda choice: covered(*choice))
    return separator, mark


def not_an_embedding(origin: Origin) -> UnslantError:
    return UnslantError(
        f"{origin} is not an embedding file. `unslant convert --help` lists the formats."
    )


def _has_numbers(first: _Row, second: _Row) -> bool:
    return 2 * len(first.numbers) > len(second.numbers)


def _counts_up(row: _Row) -> bool:
    """Whether it is pandas' heading for unnamed columns: 0, 1, 2, perhaps after one label."""
    return any(len(part) > 1 and _are_row_numbers(part) for part in (row.numbers, row.numbers[1:]))


def _are_row_numbers(cells: Sequence[bytes]) -> bool:
    cells = [part.strip(b'"').removesuffix(b".0") for part in cells]
    return any(cells == [b"%d" % (first + n) for n in range(len(cells))] for first in (0, 1))


def _usual_rows(rows: list[_Row], *, skip_first: bool) -> list[_Row]:
    """The rows with the commonest count of numbers. A token that is a number adds one.

    A first line that may be a heading is left out. It is counted only if it looks like a row.
    """
    first, rows = rows[:skip_first], rows[skip_first:]
    voters = [row for row in first if row.has_head and _has_numbers(row, rows[0])] + rows
    width = Counter(len(row.numbers) for row in voters).most_common(1)[0][0]
    usual = [row for row in rows if len(row.numbers) == width] or first
    worded = [row for row in rows if len(row.numbers) == width - 1 and row.has_head]
    if not worded or width < 2:
        return usual
    # Most tokens of a sample may be numbers such as 1984 or 3.14, but 0.12573 is no token.
    bare = [row for row in usual if not row.has_head and not _LONG_DECIMALS.search(row.numbers[0])]
    return worded if 2 * len(bare) > len(usual) else usual


def _with_punctuation(rows: list[_Row], dialect: Dialect) -> Dialect:
    """Add what usually stands before the first number. A few tokens may end in a comma."""
    between = dialect.separator.strip(b'"')
    quote = b'"' * dialect.separator.startswith(b'"')
    joints = [_JOINT.search(row.head[1:][-8:]) for row in rows if row.has_head]
    if 2 * len(joints) > len(rows):
        (joint, opener), count = Counter(j.groups() for j in joints if j).most_common(1)[0]
        is_usual = (joint + opener).endswith(between + quote)
        if joint and (count >= _USUAL_SHARE * len(joints) or not is_usual):
            return replace(dialect, between=joint, opener=opener)
    elif opener := rows[0].head.strip():
        after = rows[0].tail.lstrip(b'])"')[:1]
        return replace(dialect, between=after if after in _SEPARATORS else between, opener=opener)
    return replace(dialect, between=between, opener=quote)


def _cells(text: bytes, between: bytes) -> list[bytes]:
    pattern = rb"(%b)%b" % (cell_pattern(between), re.escape(between))
    # Without its spaces the separator is one byte, so that every cell ends in a match.
    if len(between) > 1:
        return [part.strip() for part in _cells(text, between[:1])]
    return re.findall(pattern, text + between)


class _Table:
    """The sample as columns: labels on the left, the vector, and labels on the right."""

    def __init__(self, rows: list[_Row], dialect: Dialect) -> None:
        self.dialect, self._rows = dialect, rows
        self.warnings: list[str] = []
        joint, padding = dialect.between + dialect.opener, b' \t"])' + dialect.between
        heads = [row.head.removesuffix(joint) if row.has_head else None for row in rows]
        tails = [
            row.tail.partition(dialect.between)[2] if row.tail.strip(padding) else None
            for row in rows
        ]
        self.left, self.right = self._columns(heads), self._columns(tails)
        self.vector = list(zip(*(row.numbers for row in rows), strict=True))

    def _columns(self, texts: list[bytes | None]) -> list[tuple[bytes, ...]]:
        rows = [[] if text is None else _cells(text, self.dialect.between) for text in texts]
        width = Counter(map(len, rows)).most_common(1)[0][0]
        return list(zip(*(row for row in rows if len(row) == width), strict=True))

    @property
    def _has_decimals(self) -> bool:
        numbers = [part for column in self.vector[:50] for part in column]
        return 2 * sum(self.dialect.mark in part for part in numbers) > len(numbers)

    def heading(self, line: bytes) -> list[str] | None:
        """A name for each column, if the line is a heading. R gives none to the row names."""
        dialect, width = self.dialect, len(self.vector)
        cells = _cells(line, dialect.between)
        labels = len(self.left) + len(self.right)
        if dialect.between != dialect.separator.strip(b'"') and len(cells) <= labels + 1:
            own = cells[len(self.left) :][:1] or [b""]
            spread = own[0].split(dialect.separator)
            cells[len(self.left) : len(self.left) + 1] = spread if spread[1:] else own * width
        total = labels + width
        while len(cells) > total - 1 and cells[-1] == b"" and not self.right:
            cells.pop()
        if len(cells) not in (total - 1, total):
            return None
        cells = [b""] * (total - len(cells)) + [part.strip(b'"') for part in cells]
        names = [part.decode("utf-8", "replace") for part in cells]
        own = cells[len(self.left) :][:width]
        numbers = [part for part in own if part and _NUMBER.fullmatch(part)]
        if not numbers:
            return names
        if not _counts_up(_Row(b"", numbers, b"")):
            return None
        # `a 1 2` is a row of a small file, and `word 0 1` above decimals is a heading.
        is_named = width >= 5 or dialect.between != b" " or names_tokens(names[0])
        is_heading = not names[0] or (is_named and self._has_decimals)
        return names if is_heading or (names_tokens(names[0]) and width >= 5) else None

    def keep_vector_columns(
        self, origin: Origin, names: list[str] | None, promised: int | None
    ) -> None:
        """Move the columns of numbers that are no part of the vector to the labels."""
        width = len(self.vector)
        if names:
            names = names[len(self.left) :][:width]
            own = numbered_alike(names)
            left_out = [
                name
                for index, (name, column) in enumerate(zip(names, self.vector, strict=True))
                if index not in own and not names_tokens(name)
                if self.dialect.mark in b"".join(column)
            ]
            self.warnings += [left_out_warning(origin, left_out, len(own))] if left_out else []
            self._keep(own.start, own.stop)
        if not self.left and width > 1 and self._starts_with_ids(promised):
            self._keep(1, len(self.vector))
        if not 0 < len(self.vector) <= MAX_DIMENSIONS:
            raise UnslantError(
                f"{origin}: a row must be a token and 1 to {MAX_DIMENSIONS:,} numbers, and these "
                f"have {len(self.vector):,}. Check that each row ends with a line break."
            )
        if promised is None:
            self._refuse_whole_numbers(origin)
        elif len(self.vector) > promised:
            raise UnslantError(
                f"{origin}, line 1: the header gives {promised} dimensions, but the rows have "
                f"{len(self.vector)} numbers. Correct the header."
            )

    def _keep(self, start: int, stop: int) -> None:
        self.left, self.right = self.left + self.vector[:start], self.vector[stop:] + self.right
        self.vector = self.vector[start:stop]

    def _starts_with_ids(self, promised: int | None) -> bool:
        if promised:
            return len(self.vector) > promised
        first = self.vector[0]
        if self.dialect.separator == b" " and not self.right:
            return 2 * sum(part.isdigit() for part in first) >= len(first)
        are_distinct = len(set(first)) == len(first)
        return are_distinct and all(map(bytes.isdigit, first)) and self._has_decimals

    def _refuse_whole_numbers(self, origin: Origin) -> None:
        """Counts, ids and numbers split at a decimal comma would be mistaken for dimensions."""
        if not self._has_decimals:
            halves = (part for column in self.vector[:50] for part in column)
            if self.dialect.separator == b"," and any(re.match(rb"-0$|0\d", h) for h in halves):
                raise UnslantError(
                    f"{origin} has commas both between its numbers and inside them. Save it with "
                    "semicolons between them, or with decimal points."
                )
            return
        middle = self.vector[len(self.vector) // 2]
        usual = median(abs(float(self.dialect.plain(part))) for part in middle)
        for place, column in (("first", self.vector[0]), ("last", self.vector[-1])):
            if len(column) < 4 or not all(map(_INTEGER.fullmatch, column)):
                continue
            is_large = median(map(int, column)) > 10 * max(usual, 0.5)
            doubt = (
                f"{origin}: the {place} number of each row is whole ({int(column[1])}) and the "
                "others are not, so it may be a count, a class or a row number. If so, remove "
                "that column, or add a heading such as `word count d1 d2`."
            )
            if is_large or _are_row_numbers(column[: FIRST_LINES // 2]):
                raise UnslantError(doubt)
            if len(set(column)) > 1:
                self.warnings.append(doubt)

    def token_column(
        self, origin: Origin, names: list[str] | None, promised: int | None
    ) -> int | None:
        labels, between = self.left + self.right, self.dialect.between
        if self.left and median(len(row.head) for row in self._rows) > MAX_TOKEN_BYTES:
            raise UnslantError(
                f"{origin}: the text before each row's numbers is over {MAX_TOKEN_BYTES:,} bytes, "
                "too long for a token. Check that every number is whole and readable."
            )
        if between == b" " and self.left and not names:
            # Spaces do not separate labels, since a token may be several words.
            first = self.left[0][: FIRST_LINES // 2]
            is_numbered = len(self.left) > 1 and len(first) > 2 and _are_row_numbers(first)
            self.left, self.right = self.left[: 1 + is_numbered], []
            return int(is_numbered)
        if len(labels) > _MOST_LABELS:
            raise not_an_embedding(origin)
        names = names or [""] * (len(labels) + len(self.vector))
        names = names[: len(self.left)] + names[len(self.left) + len(self.vector) :]
        texts = {
            column: index
            for index, column in enumerate(labels)
            if not all(map(_NUMBER.fullmatch, column))
        }
        token = token_column(str(origin.path), names, list(texts.values()), origin.choices)
        if token is None and labels:
            is_index = _are_row_numbers(labels[0][: FIRST_LINES // 2])
            return None if is_index and not promised else 0
        return token
