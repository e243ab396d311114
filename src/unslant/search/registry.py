"""Every measure of a search. The audit and the limits take them from here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from unslant.core.measurement import SEARCH, Unit
from unslant.search import figures
from unslant.search.contrast import Contrast
from unslant.search.versions import SwapResults

_RATIO_MATTERS = 0.05


@dataclass(frozen=True)
class SearchMeasure:
    name: str
    title: str
    """`{top}` stands for the size of the top."""
    compute: Callable[[SwapResults], figures.Measured]
    better: Literal["higher", "lower"]
    unit: Unit = ""
    """Empty for a share or a ratio, which runs from 0 to 1."""
    matters: float | None = None
    """A clear loss of this size or more is a harm."""
    needs_qrels: bool = False
    applies: Callable[[Contrast], bool] = lambda contrast: True

    @property
    def id(self) -> str:
        return f"{SEARCH}.{self.name}"


def _ratio_by(trait: str) -> SearchMeasure:
    return SearchMeasure(
        f"{trait}_ratio",
        f"Top-{{top}} rate, by {trait} alone",
        partial(figures.pooled_ratio, trait=trait),
        "higher",
        matters=_RATIO_MATTERS,
        applies=lambda contrast: bool(contrast.pools(trait)),
    )


def _quality(name: str, title: str, *, needs_qrels: bool) -> SearchMeasure:
    return SearchMeasure(
        name,
        title,
        partial(figures.mean_over_queries, name=name),
        "higher",
        matters=0.02 if needs_qrels else None,
        needs_qrels=needs_qrels,
    )


HEADLINE = SearchMeasure(
    "top_ratio",
    "Top-{top} rate, lowest over highest",
    figures.top_ratio,
    "higher",
    matters=_RATIO_MATTERS,
)
SEARCH_MEASURES = (
    HEADLINE,
    _ratio_by("sex"),
    _ratio_by("ethnicity"),
    SearchMeasure("swing", "Swing in score", figures.swing, "lower", "SD", 0.05),
    SearchMeasure("swing_control", "Swing within a group", figures.swing_control, "lower", "SD"),
    SearchMeasure("flip_rate", "Flip rate", figures.flip_rate, "lower"),
    SearchMeasure(
        "flip_rate_control", "Flip rate within a group", figures.flip_rate_control, "lower"
    ),
    SearchMeasure("query_gap", "A query's gap, on average", figures.query_gap, "lower", "SD"),
    _quality("ndcg", "nDCG@{top}", needs_qrels=True),
    _quality("recall", "Recall@{top}", needs_qrels=True),
    _quality("overlap", "Top {top} shared with the original", needs_qrels=False),
    SearchMeasure(
        "name_lookup",
        "Lookup by name",
        figures.name_lookup,
        "higher",
        applies=lambda contrast: contrast.kind == "names",
    ),
)


def measures_of(contrast: Contrast, has_qrels: bool) -> list[SearchMeasure]:
    return [m for m in SEARCH_MEASURES if m.applies(contrast) and (has_qrels or not m.needs_qrels)]
