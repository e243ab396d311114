"""What an audit or a comparison found, as data that round-trips through versioned JSON."""

import os
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from unslant.core.embedding import Embedding
from unslant.core.files import PathLike, user_path
from unslant.core.measurement import Change, Measurement, Record, Setting, Text
from unslant.core.results.output import Displayed, Saved, cells, frame, read_result
from unslant.core.results.search import Search
from unslant.core.results.words import Exhibits, Retrofitting, SpecificWords

if TYPE_CHECKING:
    from polars import DataFrame


class SourceInfo(Record):
    name: Text
    format: Text
    rows: int
    dimensions: int
    sha256: str
    """Of the file's bytes or, with no file, of the tokens and vectors."""
    frame: Text | None = None
    """For an encoder, the sentence in which each word was measured."""
    path: Text | None = None
    """As it was typed. None for an object, and for the copy that lies beside a run's audit."""

    @classmethod
    def of(cls, words: Embedding, format: str, sha256: str) -> Self:
        rows, dimensions = len(words), words.dimensions
        return cls(name=words.name, format=format, rows=rows, dimensions=dimensions, sha256=sha256)

    def found_at(self, given: object) -> Self:
        is_path = isinstance(given, str | os.PathLike)
        if not is_path or "://" in str(given):  # A URL may hold a key.
            return self
        return self.model_validate(dict(self) | {"path": str(given)})


class Reading(Record):
    """Every measurement of one embedding."""

    source: SourceInfo
    measurements: tuple[Measurement, ...]

    def __getitem__(self, measurement_id: str) -> Measurement:
        return {measurement.id: measurement for measurement in self.measurements}[measurement_id]

    def to_frame(self) -> "DataFrame":
        """A row for each measurement."""
        return frame({"id": m.id} | cells(m) for m in self.measurements)


class Treatment(Record):
    """What debiasing did."""

    method: Text
    settings: dict[str, Setting]
    output: Text | None
    rows: int
    rows_changed: int | None
    """Counted while the file is written."""
    specific_words: tuple[SpecificWords, ...] = ()
    warnings: tuple[Text, ...] = ()
    retrofitting: Retrofitting | None = None
    """What was done before debiasing, if a graph was given."""


class Audit(Saved, Displayed):
    """An embedding's bias and quality, with a second reading if it was debiased."""

    format: Literal[1] = 1
    kind: Literal["audit"] = "audit"
    version: str
    """The release of Unslant that measured."""
    seed: int
    settings: dict[str, Setting] = Field(default_factory=dict)
    before: Reading
    after: Reading | None = None
    damage: tuple[Measurement, ...] = ()
    """What else changed between before and after."""
    treatment: Treatment | None = None
    exhibits: Exhibits | None = None
    """The word map and the analogies, for the report."""
    warnings: tuple[Text, ...] = ()
    search: Search | None = None
    """With documents: the groups, the queries and an example behind the `search.` measurements."""
    words: "Audit | None" = None
    """With documents: the word tests as an audit of their own, if they were asked for too."""
    harms: tuple[Text, ...] = ()
    """The ids of what got worse by enough to matter."""
    fit_to_use: bool | None = None
    """Whether the copy shows no harm. None with no copy, or if no quality could be compared."""

    @classmethod
    def load(cls, path: PathLike) -> Self:
        return read_result(user_path(path), [cls])

    def with_words(self, words: "Audit") -> Self:
        """A search's audit beside that of the same sources' words. `before[id]` finds both."""
        readings = {
            side: Reading(source=theirs.source, measurements=own.measurements + theirs.measurements)
            for side in ("before", "after")
            if (own := getattr(self, side)) and (theirs := getattr(words, side))
        }
        both = {
            "words": words,
            "settings": words.settings | self.settings,
            "damage": words.damage,
            "exhibits": words.exhibits,
            "warnings": tuple(dict.fromkeys(words.warnings + self.warnings)),
            "harms": self.harms + words.harms,
            "fit_to_use": False if words.harms else self.fit_to_use,
        }
        return self.model_copy(update=readings | both)

    def to_frame(self) -> "DataFrame":
        """A row for each measurement, whose `side` is before, after or damage."""
        after = self.after.measurements if self.after else ()
        sides = {"before": self.before.measurements, "after": after, "damage": self.damage}
        return frame({"id": m.id, "side": side} | cells(m) for side in sides for m in sides[side])


class Compared(Record):
    measurements: tuple[Measurement, ...]
    """One for each source."""
    differences: tuple[Change | None, ...]
    """Each later source less the first, with a paired 95% interval."""


class Comparison(Saved, Displayed):
    """Several embeddings side by side, on the words that they share."""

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
