"""A `.npy` matrix with no vocabulary."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from unslant.core import progress
from unslant.core.linalg import Floats, Indices
from unslant.vectors.formats import labels
from unslant.vectors.formats.applied import Applied
from unslant.vectors.formats.npy import NPY, matrix_in
from unslant.vectors.formats.origin import Origin
from unslant.vectors.stores.part import Block, Change, Words


def is_bare(origin: Origin) -> bool:
    """Whether this is a `.npy` file with no vocabulary beside it."""
    beside = (origin.path.parent / name for name in labels.usual_names(origin.path.name))
    return NPY.claims(origin) and not any(path.is_file() for path in beside)


def _record_of(path: Path) -> Path:
    return path.parent / f"{path.name}.unslant.json"


def _start_sha256(path: Path) -> str:
    return hashlib.sha256(Origin(path).start).hexdigest()


@dataclass(frozen=True)
class NpyPart:
    """A bare matrix, which is streamed and never loaded."""

    path: Path
    rows: int
    dimensions: int
    applied: Applied

    @classmethod
    def open(cls, path: Path) -> "NpyPart":
        matrix = matrix_in(Origin(path))
        beside = _record_of(path)
        applied = Applied.read(beside, beside.read_bytes() if beside.is_file() else None)
        is_current = applied.matrix_sha256 == _start_sha256(path)
        return cls(path, matrix.rows, matrix.dimensions, applied if is_current else Applied())

    def pieces(self) -> list["NpyPart"]:
        return [self]

    def record(self, copy: Path) -> None:
        """A `.npy` header has no room for it that every reader would accept."""
        applied = self.applied.model_copy(update={"matrix_sha256": _start_sha256(copy)})
        _record_of(copy).write_text(applied.model_dump_json(), encoding="utf-8")

    def blocks(self) -> Iterator[tuple[Words, Floats]]:
        return ((None, block.floats()) for _, block in self._blocks())

    def rewrite(self, change: Change, target: Path, report: progress.Report) -> int:
        def edits() -> Iterator[tuple[Indices, Floats]]:
            for start, block in self._blocks():
                moved, rows = block.changes(change, None)
                yield start + moved, rows
                report(start / self.rows)

        origin = Origin(self.path)
        return matrix_in(origin).copy(origin, edits(), target)

    def _blocks(self) -> Iterator[tuple[int, Block]]:
        origin = Origin(self.path)
        for start, rows in matrix_in(origin).blocks(origin):
            yield start, Block(rows, self.path, range(start, start + len(rows)))
