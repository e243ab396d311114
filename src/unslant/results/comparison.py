"""Several embeddings side by side, on the words that they share."""

from pathlib import Path
from typing import Literal

from unslant.files import PathLike, write_text
from unslant.results.audit import Source
from unslant.results.measurement import Figure, Measurement, Record, Text


class Compared(Record):
    measurements: tuple[Measurement, ...]
    """One for each source."""
    differences: tuple[Figure | None, ...]
    """Each later source less the first, with a paired 95% interval."""


class Comparison(Record):
    format: Literal[1] = 1
    kind: Literal["comparison"] = "comparison"
    version: str
    seed: int
    sources: tuple[Source, ...]
    rows: tuple[Compared, ...]
    warnings: tuple[Text, ...] = ()

    def __getitem__(self, measurement_id: str) -> Compared:
        return {row.measurements[0].id: row for row in self.rows}[measurement_id]

    def save(self, path: PathLike) -> None:
        write_text(Path(path), self.model_dump_json(indent=1) + "\n")
