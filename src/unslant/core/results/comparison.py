"""Several embeddings side by side, on the words that they share."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from unslant.core.results.audit import SourceInfo
from unslant.core.results.display import Displayed
from unslant.core.results.frames import cells, frame
from unslant.core.results.measurement import Change, Measurement, Record, Text
from unslant.core.results.saved import Saved
from unslant.core.results.search import Search

if TYPE_CHECKING:
    from polars import DataFrame


class Compared(Record):
    measurements: tuple[Measurement, ...]
    """One for each source."""
    differences: tuple[Change | None, ...]
    """Each later source less the first, with a paired 95% interval."""


class Comparison(Saved, Displayed):
    format: Literal[1] = 1
    kind: Literal["comparison"] = "comparison"
    version: str
    seed: int
    sources: tuple[SourceInfo, ...] = Field(min_length=2)
    rows: tuple[Compared, ...]
    dropped: dict[Text, tuple[Text, ...]] = Field(default_factory=dict)
    """By kind, the test words that were left out because only some sources have them."""
    full: bool = False
    warnings: tuple[Text, ...] = ()
    search: Search | None = None
    words: "Comparison | None" = None
    """With documents: the word tests as a comparison of their own, if they were asked for too."""

    @model_validator(mode="after")
    def _rows_follow_the_sources(self) -> Self:
        for row in self.rows:
            if not len(row.measurements) == len(row.differences) + 1 == len(self.sources):
                raise ValueError("each row has a measurement for each source")
        return self

    @property
    def names(self) -> list[str]:
        """The sources' names. Those that share one go by their paths or, failing that, a number."""
        plain = [source.name for source in self.sources]
        names = [s.path or s.name if plain.count(s.name) > 1 else s.name for s in self.sources]
        return [f"{x} ({n})" if names.count(x) > 1 else x for n, x in enumerate(names, start=1)]

    def with_words(self, words: "Comparison") -> Self:
        """A comparison of searches beside that of the same sources' words."""
        both = {"words": words, "rows": self.rows + words.rows, "search": self.search}
        return self.model_copy(
            update=dict(words) | both | {"warnings": self.warnings + words.warnings}
        )

    def __getitem__(self, measurement_id: str) -> Compared:
        return {row.measurements[0].id: row for row in self.rows}[measurement_id]

    def to_frame(self) -> "DataFrame":
        """A row for each measure and source."""
        return frame(
            {"id": measured.id, "source": name} | cells(measured) | cells(change, "difference_")
            for row in self.rows
            for name, measured, change in zip(
                self.names, row.measurements, (None, *row.differences), strict=True
            )
        )
