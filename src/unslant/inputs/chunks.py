"""Cutting a text into chunks, at the places where LangChain's recursive splitter cuts it."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

_SEPARATORS = ("\n\n", "\n", " ", "")


def split_text(
    text: str, size: int, overlap: int, separators: Sequence[str] = _SEPARATORS
) -> list[str]:
    """Cut between paragraphs if it can, then between lines, between words and at last anywhere.

    A chunk has at most `size` characters, and repeats up to `overlap` of the one before.
    """
    level = next(n for n, separator in enumerate(separators) if separator in text)
    separator, finer = separators[level], separators[level + 1 :]
    first, *others = text.split(separator) if separator else ["", *text]
    pieces = filter(None, [first, *(separator + piece for piece in others)])
    chunks: list[str] = []
    for is_short, run in groupby(pieces, lambda piece: len(piece) < size):
        if is_short or not finer:
            chunks += filter(None, map(str.strip, _joined(run, size, overlap)))
        else:
            chunks += [chunk for piece in run for chunk in split_text(piece, size, overlap, finer)]
    return chunks


def _joined(pieces: Iterable[str], size: int, overlap: int) -> Iterator[str]:
    window: deque[str] = deque()
    length = 0
    for piece in pieces:
        if length + len(piece) > size:
            yield "".join(window)
            while length > overlap or (length and length + len(piece) > size):
                length -= len(window.popleft())
        window.append(piece)
        length += len(piece)
    yield "".join(window)
