"""Published figures beside measured ones."""

from unslant.results.measurement import Number, Record, Text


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
