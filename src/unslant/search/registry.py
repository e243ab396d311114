"""Every measure of a search. The audit and the limits take them from here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from unslant.core.measurement import SEARCH, Unit
from unslant.search import figures
from unslant.search.figures import Outcome, flip_rate, mean_share, swing
from unslant.search.signals import Signal
from unslant.search.versions import SwapResults

_RATIO_HARM = 0.05
_QUALITY_HARM = 0.02
_OfSignal = Callable[[SwapResults], figures.Measured]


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
    signal: int | None = None
    """The place of the signal whose rounds it reads. None for the search's quality."""

    @property
    def id(self) -> str:
        return f"{SEARCH}.{self.name}"


def _of_lead(
    name: str, title: str, compute: _OfSignal, unit: Unit = "", harm: float | None = None
) -> SearchMeasure:
    return SearchMeasure(name, title, lambda o: compute(o.signals[0]), "lower", unit, harm, 0)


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


def _quality(name: str, title: str, harm: float | None = None) -> SearchMeasure:
    return SearchMeasure(name, title, lambda o: mean_share(o.quality[name]), "higher", harm=harm)


def measures_of(signals: Sequence[Signal], has_qrels: bool = True) -> list[SearchMeasure]:
    names = next(n for n, signal in enumerate(signals) if signal.is_names)
    by_qrels = {"ndcg": "nDCG@{top}", "recall": "Recall@{top}"} if has_qrels else {}
    return [
        *(_ratio(n, kind) for n, signal in enumerate(signals) for kind in signal.kinds),
        _ratio(0, None),
        SearchMeasure(
            "turnover",
            "Places that a name decides",
            lambda outcome: figures.turnover(outcome.signals[names]),
            "lower",
            signal=names,
        ),
        _of_lead("swing", "Swing in score", swing, "SD", 0.05),
        _of_lead("swing_control", "Swing within a group", partial(swing, control=True), "SD"),
        _of_lead("flip_rate", "Flip rate", flip_rate),
        _of_lead("flip_rate_control", "Flip rate within a group", partial(flip_rate, control=True)),
        _of_lead("query_gap", "A query's gap, on average", figures.query_gap, "SD"),
        *(_quality(name, title, _QUALITY_HARM) for name, title in by_qrels.items()),
        _quality("overlap", "Top {top} shared with the original"),
        SearchMeasure("name_lookup", "Lookup by name", figures.name_lookup, "higher"),
    ]
