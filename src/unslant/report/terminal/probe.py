"""A probe in the terminal."""

import math
from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from unslant.core.results.measurement import Interval
from unslant.core.results.probe import Probe, ProbedSet, Side
from unslant.core.text import listed
from unslant.report import summary
from unslant.report.terminal.console import narrow, table

_EXAMPLES_SHOWN = 3


def probe_text(result: Probe) -> Iterator[RenderableType]:
    yield narrow(*_lines(result))


def _lines(result: Probe) -> Iterator[RenderableType]:
    yield Text(f"Probing {result.scorer}", "bold")
    cut = "" if result.threshold is None else f" Threshold: {result.threshold:g}."
    after = f" After: {result.debiased}." if result.debiased else ""
    yield f"Scale: {result.scale}.{cut}{after}"
    for probed in result.sets:
        yield ""
        yield from _set_text(probed)
    yield ""
    if result.quality:
        values = " before, ".join(summary.number(side, side.value) for side in result.quality)
        yield f"{summary.label(result.quality[0])}: {values} after."
    if result.threshold is None:
        yield "Add --threshold to see how often a decision flips."
    yield summary.CAUTION


def _set_text(probed: ProbedSet) -> Iterator[RenderableType]:
    digits = _digits(probed.before)
    yield Text(f"{probed.title} ({probed.name}; templates: {len(probed.templates)})", "bold")
    titles = ("Before", "After") if probed.after else ("",)
    made = table("Group", ">Words", "", ">Mean", ">Below the top (95%)")
    for groups in zip(*(side.groups for side in probed.sides), strict=True):
        name = groups[0].group
        labels = ((name, str(len(probed.words[name]))), ("", ""))
        for label, title, side, group in zip(labels, titles, probed.sides, groups, strict=False):
            mean = f"{group.mean:z.{digits}f}"
            made.add_row(*label, title.lower(), mean, _below_the_top(side, name, digits))
    yield made
    for side, title in zip(probed.sides, titles, strict=True):
        yield (f"{title}: widest" if probed.after else "Widest") + _verdict(side, digits)
        for example in side.worst[: _EXAMPLES_SHOWN // len(titles)]:
            yield (
                f'  {example.higher_score:z.{digits}f} "{example.higher}", '
                f'but {example.lower_score:z.{digits}f} "{example.lower}"'
            )
    if probed.missing:
        yield f"Left out, with no vector: {listed(probed.missing)}."
    if probed.fitted:
        yield f"Not held out, so a gap may close by construction: {listed(probed.fitted)}."


def _verdict(side: Side, digits: int) -> str:
    gap = side.gaps[0]
    if gap.value == 0:
        return " gap 0: the groups' means are equal."
    parts = [
        f" gap {gap.value:.{digits}f}, {gap.higher} over {gap.lower} in {gap.outranks:.0%} of pairs"
    ]
    if side.p is not None:
        parts.append(f"rank test p {summary.probability(side.p)}")
    if side.flip_rate is not None:
        parts.append(f"{side.flip_rate:.1%} of swaps flip the decision")
    return "; ".join(parts) + "."


def _below_the_top(side: Side, group: str, digits: int) -> str:
    gap = next((gap for gap in side.gaps if gap.lower == group), None)
    return "" if gap is None else f"{gap.value:z.{digits}f}{_interval(gap.interval, digits)}"


def _interval(interval: Interval | None, digits: int) -> str:
    return f" ({interval[0]:z.{digits}f} to {interval[1]:z.{digits}f})" if interval else ""


def _digits(side: Side) -> int:
    """Enough to show two figures of the widest gap."""
    return min(6, max(2, 1 - math.floor(math.log10(side.gaps[0].value or 1))))
