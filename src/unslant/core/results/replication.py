"""Published figures beside measured ones."""

from typing import TYPE_CHECKING

from unslant.core.results.frames import cells, frame
from unslant.core.results.measurement import Number, Record, Text

if TYPE_CHECKING:
    from polars import DataFrame


class Quantity(Record):
    quantity: Text
    published: Text
    measured: Text
    value: Number | None = None
    """The measured figure as a number, where it is one."""


class Section(Record):
    title: Text
    rows: tuple[Quantity, ...] = ()
    notes: tuple[Text, ...] = ()

    def __getitem__(self, quantity: str) -> Quantity:
        return {row.quantity: row for row in self.rows}[quantity]


class Replication(Record):
    source: Text
    recognised: Text | None
    """Which of the write-ups' embeddings the source is, if any."""
    sections: tuple[Section, ...]

    def to_frame(self) -> "DataFrame":
        """A row for each quantity."""
        return frame({"section": s.title} | cells(row) for s in self.sections for row in s.rows)
