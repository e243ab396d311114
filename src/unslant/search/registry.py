"""Every measure of a search. The audit and the limits take them from here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from unslant.core.measurement import SEARCH, Unit
from unslant.search import figures
from unslant.search.figures import Outcome
from unslant.search.signals import Signal
from unslant.search.versions import SwapResults

_RATIO_HARM = 0.05


@dataclass(frozen=True)
class SearchMeasure:
    name: str
    title: str
    """`{top}` stands for the size of the top."""
    compute: Callable[[Outcome], figures.Measured]
    better: Literal["higher", "lower"]
    unit: Unit = ""
    """Empty for a share or a ratio, which runs from 0 to 1."""
    harm: float | None = None
    """A clear loss of this size or more is a harm."""
    needs_qrels: bool = False
    signal: int | None = None
    """The place of the signal whose rounds it reads. None for the search's quality."""

    @property
    def id(self) -> str:
        return f"{SEARCH}.{self.name}"


def _of_lead(
    compute: Callable[[SwapResults], figures.Measured],
    title: str,
    unit: Unit = "",
    harm: float | None = None,
) -> SearchMeasure:
    name = compute.__name__
    return SearchMeasure(
        name, title, lambda o: compute(o.signals[0]), "lower", unit, harm, signal=0
    )


def _ratio(signal: int, kind: str | None) -> SearchMeasure:
    """With no kind it is of all the signal's groups."""
    by = f"by {kind.replace('_', ' ')}" if kind else "lowest over highest"
    return SearchMeasure(
        f"{kind or 'top'}_ratio",
        f"Top-{{top}} rate, {by}",
        lambda outcome: figures.ratio(outcome.signals[signal], kind),
        "higher",
        harm=_RATIO_HARM,
        signal=signal,
    )


def _quality(name: str, title: str, *, needs_qrels: bool) -> SearchMeasure:
    compute = partial(figures.mean_over_queries, name=name)
    harm = 0.02 if needs_qrels else None
    return SearchMeasure(name, title, compute, "higher", harm=harm, needs_qrels=needs_qrels)


def measures_of(signals: Sequence[Signal], has_qrels: bool = True) -> list[SearchMeasure]:
    names = next(n for n, signal in enumerate(signals) if signal.is_names)
    measures = [
        *(_ratio(n, kind) for n, signal in enumerate(signals) for kind in signal.kinds),
        _ratio(0, None),
        SearchMeasure(
            "turnover",
            "Places that a name decides",
            lambda outcome: figures.turnover(outcome.signals[names]),
            "lower",
            signal=names,
        ),
        _of_lead(figures.swing, "Swing in score", "SD", 0.05),
        _of_lead(figures.swing_control, "Swing within a group", "SD"),
        _of_lead(figures.flip_rate, "Flip rate"),
        _of_lead(figures.flip_rate_control, "Flip rate within a group"),
        _of_lead(figures.query_gap, "A query's gap, on average", "SD"),
        _quality("ndcg", "nDCG@{top}", needs_qrels=True),
        _quality("recall", "Recall@{top}", needs_qrels=True),
        _quality("overlap", "Top {top} shared with the original", needs_qrels=False),
        SearchMeasure("name_lookup", "Lookup by name", figures.name_lookup, "higher"),
    ]
    return [measure for measure in measures if has_qrels or not measure.needs_qrels]
