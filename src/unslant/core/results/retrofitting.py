"""What fitting word vectors to a graph did."""

from unslant.core.results.measurement import Number, Record, Text

DEBIASING_ALONE = "debiasing_alone"
"""Among a damage figure's details: the same figure, from the retrofitted vectors to the copy."""


class Retrofitting(Record):
    graph: Text
    edges: int
    """Pairs of terms that the graph joins, less the three kinds that were left out."""
    edges_used: int
    """Pairs of words with vectors that those edges join."""
    opposite_edges: int
    slur_edges: int
    stereotype_edges: int
    rows: int
    """Of the source."""
    rows_moved: int
    terms_added: int = 0
    terms_out_of_reach: int = 0
    """Terms that got no vector from `expand`, as no short path leads from them to a known word."""
    neighbours_kept: Number | None = None
    """The percentage of common words' ten nearest neighbours that are still among them."""
    output: Text | None = None
