"""How often the documents' real groups reach the top. No record is of one person."""

from unslant.core.measurement import Figure, Record, Text


class RealGroup(Record):
    group: Text
    people: int
    is_small: bool
    """A small group is never the one that the others are compared with."""
    rate: Figure | None = None
    """Of its pairs of a person and a query, the share in the top. None for a group of one."""
    impact_ratio: Figure | None = None
    """Its rate over the highest. None if no group can serve as the highest."""
    gap: Figure | None = None
    """Its rate less the highest."""


class RealGroups(Record):
    columns: tuple[Text, ...]
    selection: tuple[RealGroup, ...]
    true_positive: tuple[RealGroup, ...] = ()
    """Over the relevant pairs alone, so its gaps are those of equality of opportunity."""
    caution: Text = (
        "Real groups may also differ in what they have done, so a gap need not be the search's "
        "doing, and even rates do not show that it treats people alike."
    )
