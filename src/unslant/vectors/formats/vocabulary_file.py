"""The vocabulary file beside a bare matrix: JSON, or lines that may have further columns."""

import json
import re
import shutil
from collections.abc import Sequence
from functools import cache
from itertools import islice, pairwise
from pathlib import Path

from unslant.core.errors import UnslantError
from unslant.core.files import side_files, user_path
from unslant.core.progress import tell
from unslant.inputs.delimited import guess_separator
from unslant.vectors.formats.columns import mostly_repeats, names_tokens, token_column, unquoted
from unslant.vectors.formats.dialect import cell_pattern
from unslant.vectors.formats.origin import BYTE_ORDER_MARK, Origin, unpacked_name

MAX_BYTES = 2**30
_NOT_UTF8 = re.compile("[\udc80-\udcff].")
"""A stray byte at a token's end is ignored, since word2vec cuts tokens inside a character."""
_PADDING = "<pad>"
"""Keras numbers its words from 1, and leaves row 0 without one."""
_SEPARATORS = ("\t", ", ", ",", ";", ": ", " ", ":", "|")
_ALSO_IN_TOKENS = (":", "|")
"""Tokens such as `bank:2` hold these, so they count only before distinct row numbers."""
_MOST_COLUMNS, _MOST_NUMBERS = 200, 4
_NUMBER = re.compile(r'"?[-+]?\d{1,18}(?:\.\d*+)?+(?:[eE][-+]?\d{1,3})?"?')
_COUNT_NAME = re.compile(r"count|freq|score|weight|prob|^n$", re.I)


def usual_names(matrix: str) -> list[str]:
    """The names under which the vocabulary of a matrix is looked for, in order."""
    stem = Path(unpacked_name(matrix)).stem
    own = [path.name for path in side_files(Path(matrix))]
    shared = [stem + ending for ending in (".vocab", ".vocab.txt", ".vocab.json")]
    return [*own, *shared, "vocab.txt", "vocab.json"]


def projector_names(matrix: Path) -> list[str]:
    """What the TensorFlow projector, its tutorials and gensim call the file of labels."""
    name = unpacked_name(matrix.name)
    own = [
        re.sub("tensors?|vectors?|vecs|embeddings?", word, name) for word in ("metadata", "meta")
    ]
    own += [f"{Path(name).stem}{mark}metadata.tsv" for mark in "_."]
    return [other for other in (*own, "metadata.tsv", "meta.tsv", "labels.tsv") if other != name]


def find(origin: Origin, named: Sequence[str], other_names: Sequence[str] = ()) -> Path:
    """The vocabulary that the source names, beside the matrix or else from here, or a usual one."""
    folder = origin.path.parent
    if named:
        name = user_path(":".join(named))
        candidates = [folder / name, name]
    else:
        candidates = [folder / name for name in (*usual_names(origin.path.name), *other_names)]
    for path in candidates:
        if path.is_file():
            return path
    raise UnslantError(
        f"{origin.path} holds no tokens, and there is no {candidates[0]}. Put them there, one to "
        f"a line, or name their file, as in {origin.path}:words.txt"
    )


def read(path: Path, rows: int | None = None) -> list[str]:
    """`rows` is the matrix's count, which tells a heading from a token."""
    if path.stat().st_size > MAX_BYTES:
        raise UnslantError(f"{path} is over the limit of {MAX_BYTES:,} bytes for a vocabulary.")
    data = path.read_bytes()
    if path.suffix.lower() == ".json":
        return _from_json(path, data, rows)
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        lines = _lines(data.decode("utf-16", "replace"))
    else:
        lines = _lines(data.removeprefix(BYTE_ORDER_MARK).decode("utf-8", "surrogateescape"))
    return _tokens_on(path, lines, rows or len(lines)) if lines else []


def _from_json(path: Path, data: bytes, rows: int | None) -> list[str]:
    try:
        entries = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise UnslantError(f"{path} is not valid JSON ({error}). Export it again.") from error
    if isinstance(entries, dict) and all(isinstance(row, int) for row in entries.values()):
        by_row = {row: token for token, row in entries.items()}
        first = 1 if 0 not in by_row and rows in (len(entries), len(entries) + 1) else 0
        entries = [by_row.get(first + row) for row in range(len(entries))]
        if first and rows == len(entries) + 1:
            entries.insert(0, _PADDING)
    elif isinstance(entries, dict):
        entries = [entries.get(str(row)) for row in range(len(entries))]
    if not isinstance(entries, list) or not all(isinstance(token, str) for token in entries):
        raise UnslantError(
            f"{path} must be a list of tokens, or map each token to its row, counted from 0."
        )
    return entries


def check_count(origin: Origin, rows: int, path: Path, tokens: Sequence[str]) -> None:
    if rows != len(tokens):
        raise UnslantError(
            f"{origin} has {rows:,} rows but {path} has {len(tokens):,} tokens. "
            "Give one token for each row, with no heading."
        )


def warn_if_not_utf8(path: Path, tokens: Sequence[str]) -> None:
    """Excel's plain CSV is in the system's own encoding."""
    if garbled := next((t for t in tokens if not t.isascii() and _NOT_UTF8.search(t)), None):
        tell(
            f"{path} is not UTF-8, so tokens such as {garbled[:40]} keep their bytes and match "
            "no word. In Excel, save it as CSV UTF-8."
        )


def write(tokens: Sequence[str], matrix: Path) -> None:
    """As lines if they read back as the same tokens, and as JSON if not."""
    as_lines, as_json = side_files(matrix)
    text = "".join(f"{token}\n" for token in tokens)
    is_plain = _lines(text) == list(tokens) and not re.search("^\ufeff|[\ud800-\udfff]", text)
    if is_plain and _are_only_tokens(list(tokens)):
        as_lines.write_bytes(text.encode())
    else:
        as_json.write_text(json.dumps(list(tokens)), encoding="ascii")


def copy(path: Path, matrix: Path) -> None:
    shutil.copyfile(path, side_files(matrix)[path.suffix.lower() == ".json"])


def _lines(text: str) -> list[str]:
    lines = text.split("\n" if "\n" in text else "\r")
    # A few tokens may end in CR of their own. If many do, it is the lines that end so.
    if 10 * text.count("\r\n") > len(lines):
        lines = [line.removesuffix("\r") for line in lines]
    while lines and not lines[-1]:
        lines.pop()
    return lines


def _tokens_on(path: Path, lines: list[str], rows: int) -> list[str]:
    """The tokens in the order of the matrix's rows."""
    if table := _as_table(lines, rows):
        return _from_columns(path, *table, rows)
    if (line := _line_without_its_number(lines)) is not None:
        raise UnslantError(
            f"{path}, line {line + 1:,} has no number beside its token, and the other lines "
            "have one. Repair it, or give the tokens as a JSON list."
        )
    tokens = unquoted(lines, "\n")
    return tokens[1:] if len(tokens) == rows + 1 and names_tokens(tokens[0]) else tokens


def _are_only_tokens(lines: list[str]) -> bool:
    """Whether `_tokens_on` takes each line as it is."""
    has_columns = _as_table(lines, len(lines)) or _line_without_its_number(lines) is not None
    return not has_columns and unquoted(lines, "\n") == lines


def _as_table(lines: list[str], rows: int) -> tuple[list[Sequence[str]], str] | None:
    """The columns and their separator, if the lines have more than tokens."""
    columns = cache(lambda separator: _columns(lines, separator, rows))
    separator = guess_separator(lines[-1:], _SEPARATORS, lambda mark: bool(columns(mark)))
    return (columns(separator), separator) if separator else None


def _line_without_its_number(lines: list[str]) -> int | None:
    """The first line that lacks a separator, if nearly all the others form columns."""
    for separator in "\t,; ":
        whole = [line for line in lines if separator in line]
        is_nearly_all = 0 < len(lines) - len(whole) <= _faults_allowed(lines)
        if is_nearly_all and _columns(whole, separator, len(whole)):
            return next(n for n, line in enumerate(lines) if separator not in line)
    return None


def _faults_allowed(lines: Sequence[str]) -> int:
    return len(lines) // 20 + (len(lines) > 4)


def _columns(lines: list[str], separator: str, rows: int) -> list[Sequence[str]]:
    """The lines as two or more columns, or none if this separator does not give any."""
    if not all(separator in line for line in lines[1:] or lines):
        return []
    if separator not in lines[0]:  # R gives no name to the column of row numbers.
        if len(lines) != rows + 1:
            return []
        lines = [separator + lines[0], *lines[1:]]
    columns = _cells(lines, separator)
    if not columns or not (len(lines) == rows + 1 or any(map(_holds_numbers, columns))):
        columns = _numbers_peeled(lines, separator)
    if separator in _ALSO_IN_TOKENS and not any(map(_are_distinct_numbers, columns)):
        return []
    # The numbers of `item 1`, `item 2` and so on belong to the tokens.
    texts = [column for column in columns if not _holds_numbers(column)]
    is_numbered_name = len(lines) == rows and len(texts) == 1 and mostly_repeats(texts[0])
    return columns if len(columns) > 1 and not is_numbered_name else []


def _cells(lines: list[str], separator: str) -> list[Sequence[str]]:
    """The columns, if every line has as many cells. Spaces may separate only two."""
    if len(separator) > 1:
        return []
    pattern = re.compile(f"({cell_pattern(separator.encode()).decode()}){re.escape(separator)}")
    table = [pattern.findall(line + separator) for line in lines]
    most = 2 if separator == " " else _MOST_COLUMNS
    is_even = len(set(map(len, table))) == 1 and len(table[0]) <= most
    return list(zip(*table, strict=True)) if is_even else []


def _numbers_peeled(lines: Sequence[str], separator: str) -> list[Sequence[str]]:
    """Numbers are taken off either end, since a token that is not quoted may hold the separator."""
    before: list[Sequence[str]] = []
    after: list[Sequence[str]] = []
    while len(before + after) < _MOST_NUMBERS and all(separator in line for line in lines):
        heads, _, lasts = zip(*(line.rpartition(separator) for line in lines), strict=True)
        firsts, _, tails = zip(*(line.partition(separator) for line in lines), strict=True)
        if _holds_numbers(lasts):
            lines, after = heads, [lasts, *after]
        elif _holds_numbers(firsts):
            before, lines = [*before, firsts], tails
        else:
            break
    return [*before, lines, *after]


def _holds_numbers(column: Sequence[str]) -> bool:
    """The first cell may be a heading, and a few others may be faulty."""
    faults = (cell for cell in column[1:] or column if not _is_number(cell))
    return next(islice(faults, _faults_allowed(column), None), None) is None


def _are_distinct_numbers(column: Sequence[str]) -> bool:
    return _holds_numbers(column) and len(set(column)) == len(column) > 1


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def _from_columns(path: Path, columns: list[Sequence[str]], separator: str, rows: int) -> list[str]:
    numeric = [index for index, column in enumerate(columns) if _holds_numbers(column)]
    names = [column[0].strip('" ') for column in columns]
    # pandas numbers the columns that have no name.
    is_unnamed = names in (["0", "1"], ["", "0"], ["", "0", "1"])
    has_heading = any(not _is_number(names[index]) for index in numeric) or (
        len(columns[0]) == rows + 1 and (not numeric or is_unnamed)
    )
    if has_heading:
        columns = [column[1:] for column in columns]
    else:
        names = [""] * len(columns)
    texts = [index for index in range(len(columns)) if index not in numeric]
    # The projector labels its points with the first column.
    named = token_column(str(path), names, texts[:1] if not has_heading else [], ())
    token = next(index for index in (named, *texts, 0) if index is not None)
    tokens = unquoted(list(columns[token]), separator[0])
    if len(texts) > 1 and mostly_repeats(tokens):
        raise UnslantError(
            f"{path} has several columns of text, and the first repeats {tokens[0][:40]!r}. "
            "Add a heading that calls the column of tokens `word`."
        )
    others = (n for n in numeric if n != token and not _COUNT_NAME.search(names[n]))
    orders = [
        ordered
        for index in others
        if (numbers := _whole_numbers(path, columns[index], 1 + has_heading))
        if (ordered := _by_row(path, tokens, numbers, rows))
    ]
    # pandas' index only counts the lines, so a column with another order gives the rows.
    moved = {tuple(ordered) for ordered in orders if ordered != tokens}
    if len(moved) > 1:
        raise UnslantError(f"{path} has two columns of row numbers that disagree. Remove one.")
    return list(moved.pop()) if moved else tokens


def _whole_numbers(path: Path, cells: Sequence[str], first_line: int) -> list[int]:
    """The cells as integers, or none unless all could be row numbers. pandas may write 3.0."""
    for line, cell in enumerate(cells, start=first_line):
        if not _is_number(cell):
            raise UnslantError(
                f"{path}, line {line:,}: {cell[:40]!r} stands where the other lines have a row "
                "number or a count. Repair it, or give the tokens as a JSON list."
            )
    numbers = [float(cell.strip().strip('"')) for cell in cells]
    return list(map(int, numbers)) if all(n >= 0 and n.is_integer() for n in numbers) else []


def _by_row(path: Path, tokens: list[str], numbers: list[int], rows: int) -> list[str] | None:
    """The tokens in the order of their numbers, or None if those are counts."""
    lowest, distinct = min(numbers), len(set(numbers))
    falls = len(numbers) > 1 and all(one >= other for one, other in pairwise(numbers))
    if distinct == len(numbers) == max(numbers) - lowest + 1:
        if falls and lowest:
            if lowest == 1:
                tell(
                    f"The numbers in {path} fall from {distinct:,} to 1, and are taken for counts, "
                    "as gensim writes them. If they are row numbers, count them from 0."
                )
            return None
        ordered = [token for _, token in sorted(zip(numbers, tokens, strict=True))]
        return [_PADDING, *ordered] if (lowest, distinct) == (1, rows - 1) else ordered
    rises = all(one < other for one, other in pairwise(numbers))
    is_dense = lowest <= 1 and max(numbers) <= 2 * rows and distinct >= 0.9 * len(numbers) - 1
    if is_dense and not falls and not (rises and len(numbers) == rows):
        raise UnslantError(
            f"The numbers in {path} look like row numbers, but some are missing or repeated. "
            f"Give each of the {rows:,} rows one token or, if they are counts, remove them."
        )
    return None
