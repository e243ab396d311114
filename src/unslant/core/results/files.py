"""Facts about embedding files: what one holds, what was written, and what can be downloaded."""

from unslant.core.measurement import Number, Record, Text
from unslant.core.results.audit import SourceInfo
from unslant.core.results.search import Skipped


class Info(Record):
    source: SourceInfo
    compression: Text | None
    first_tokens: tuple[Text, ...]
    cased: bool
    frequency_ordered: bool
    """Whether the commonest English words stand near the top."""
    duplicate_tokens: int
    tokens_with_spaces: int
    tokens_sharing_a_row: int
    """Further keys of a row that an earlier token has, as in a spaCy model."""
    zero_rows: int
    shortest_row: Number
    """Lengths leave out zero rows."""
    median_row: Number
    longest_row: Number


class Conversion(Record):
    files: tuple[Text, ...]
    """The output, then any side file."""
    format: Text
    rows: int
    dimensions: int


class Masked(Record):
    output: Text
    rows: int
    rows_changed: int
    names_told: int
    """Rows whose text held the name that their column gave."""
    names_found: int
    """Rows that gave no name, and in which one was found."""
    nobody_found: tuple[Text, ...] = ()
    """The ids of the rows that name nobody, or else their numbers."""
    not_in_english: tuple[Text, ...] = ()
    """The same for those whose pronouns and gendered words were not treated."""
    skipped: tuple[Skipped, ...] = ()
    warnings: tuple[Text, ...] = ()


class Listing(Record):
    name: Text
    title: Text
    terms: Text
    rows: int | None = None
    size: int | None = None
    """The download, in bytes."""
    has_checksum: bool | None = None
    cached: bool | None = None
    """This and `has_checksum` are None where the hub's client sees to them."""


class Catalogue(Record):
    listings: tuple[Listing, ...]
    cache: Text
