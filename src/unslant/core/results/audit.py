"""What an audit found, as data that round-trips through versioned JSON."""

import os
from typing import TYPE_CHECKING, Any, Final, Literal, Self

from pydantic import Field

from unslant.core.embedding import Embedding
from unslant.core.files import PathLike, user_path
from unslant.core.results.display import Displayed
from unslant.core.results.exhibits import Exhibits
from unslant.core.results.frames import cells, frame
from unslant.core.results.measurement import Measurement, Number, Record, Setting, Text
from unslant.core.results.retrofitting import Retrofitting
from unslant.core.results.saved import Saved, read_result
from unslant.core.results.search import Search

if TYPE_CHECKING:
    from polars import DataFrame

AUDIT_FORMAT: Final = 1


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
    def of(cls, words: Embedding, format: str, sha256: str, frame: str | None = None) -> Self:
        size: dict[str, Any] = {"rows": len(words), "dimensions": words.dimensions}
        return cls(name=words.name, format=format, sha256=sha256, frame=frame, **size)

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


class SpecificWords(Record):
    """How the SVM told the words that rightly carry a trait from the rest."""

    spec: Text
    seeds: int
    trained_on: int
    f_score: Number | None
    """Mean over cross-validation folds. None when there are too few seeds to fold."""
    f_score_sd: Number | None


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

    format: Literal[1] = AUDIT_FORMAT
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
