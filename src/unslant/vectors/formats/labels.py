"""The vocabulary file beside a bare matrix: a token on each line, or JSON."""

import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from unslant.core.errors import UnslantError
from unslant.core.files import side_files, user_path
from unslant.core.progress import tell
from unslant.vectors.formats.label_columns import PADDING, are_only_tokens, tokens_on
from unslant.vectors.formats.origin import BYTE_ORDER_MARK, Origin, unpacked_name

MAX_BYTES = 2**30
_NOT_UTF8 = re.compile("[\udc80-\udcff].")
"""At a token's end, such a byte is only a character that was cut."""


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
    if path.suffix.lower() != ".json":
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            text = data.decode("utf-16", "replace")
        else:
            text = data.removeprefix(BYTE_ORDER_MARK).decode("utf-8", "surrogateescape")
        lines = _lines(text)
        return tokens_on(path, lines, rows or len(lines)) if lines else []
    try:
        entries = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise UnslantError(f"{path} is not valid JSON ({error}). Export it again.") from error
    if isinstance(entries, dict) and all(isinstance(row, int) for row in entries.values()):
        by_row = {row: token for token, row in entries.items()}
        if 0 not in by_row and rows in (len(entries), len(entries) + 1):
            by_row |= {0: PADDING} if rows > len(entries) else {}
            entries = [by_row.get(row + (0 not in by_row)) for row in range(rows)]
        else:
            entries = [by_row.get(row) for row in range(len(entries))]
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
    if is_plain and are_only_tokens(list(tokens)):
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
