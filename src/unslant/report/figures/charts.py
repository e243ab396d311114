"""Which figures a result has, by the names that the page and the saved files know them by."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from unslant.report import summary
from unslant.report.figures.bars import Bar, Block, bar_panel
from unslant.report.figures.canvas import Panel
from unslant.report.figures.style import PLACEBO, SERIES
from unslant.report.figures.swarm import Group, swarm_panels
from unslant.report.figures.word_map import map_panels
from unslant.report.page.guide import about
from unslant.report.summary import kind_title, measure_title
from unslant.results.audit import Audit
from unslant.results.comparison import Comparison
from unslant.results.measurement import QUALITY, Measurement

Charts = dict[str, list[Panel]]
Sides = Sequence[Measurement]
"""One measure, as each embedding scores on it."""

_MOVED = 15


def audit_charts(audit: Audit) -> Charts:
    rows = [row.sides for row in summary.rows_of(audit)]
    series = ("Before", "After") if audit.after else ("Measured",)
    charts = dict(_shared_charts(rows, series))
    if audit.exhibits and audit.exhibits.word_map:
        charts["word-map"] = map_panels(audit.exhibits.word_map)
    for sides in rows:
        if sides[0].measure == "variance_explained" and sides[0].series:
            charts[f"{sides[0].kind}-variance"] = [_variance(sides[0])]
    if hidden := [sides for sides in _measured(rows) if "placebo" in sides[-1].details]:
        charts["hidden"] = [_hidden(hidden, series)]
    if scales := [sides for sides in rows if sides[0].measure == "conceptnet_scale"]:
        bars = [(kind_title(sides[0]), list(map(_beside_chance, sides))) for sides in scales]
        if _measured(scales):
            charts["scales"] = [bar_panel([Block("ConceptNet's bias scales (cos)", bars)], series)]
    for measurement in audit.damage:
        if measurement.measure == "movement" and measurement.words:
            moved = [(w.word, [Bar(w.value, f"{w.value:.3f}")]) for w in measurement.words[:_MOVED]]
            block = Block("Words that moved most (cos distance)", moved, of_words=True)
            charts["moved"] = [bar_panel([block])]
    return charts


def comparison_charts(result: Comparison) -> Charts:
    return dict(_shared_charts([row.measurements for row in result.rows], result.names))


def _shared_charts(
    rows: Sequence[Sides], series: Sequence[str]
) -> Iterator[tuple[str, list[Panel]]]:
    headlines = [sides for sides in rows if sides[0].headline]
    if headlines:
        yield "overview", [_overview(headlines, series)]
    for sides in headlines:
        if all(side.groups for side in sides):
            groups = [_groups(side) for side in sides]
            axis = about(sides[0]).axis.format(group=sides[0].groups[0].group)
            yield f"{sides[0].kind}-words", swarm_panels([*zip(series, groups, strict=True)], axis)
            if "given_names" in sides[0].traits:
                yield f"{sides[0].kind}-means", [_means(groups, series)]
    quality = [sides for sides in rows if sides[0].kind == QUALITY]
    if _measured(quality):
        yield "quality", [_quality(quality, series)]


def _measured(rows: Sequence[Sides]) -> list[Sides]:
    return [sides for sides in rows if any(side.value is not None for side in sides)]


def _plain(measurement: Measurement) -> Bar:
    return Bar(
        measurement.value, summary.number(measurement, measurement.value), measurement.interval
    )


def _tested(measurement: Measurement) -> Bar:
    return replace(_plain(measurement), solid=measurement.beyond_chance)


def _beside_chance(measurement: Measurement) -> Bar:
    """With no bias a signed measure is zero, which the bars' base already shows."""
    return replace(_tested(measurement), chance=measurement.null or None)


def _overview(headlines: Sequence[Sides], series: Sequence[str]) -> Panel:
    """Kinds that lead with the same measure share a scale. The others cannot be compared."""
    blocks: dict[str, list[tuple[str, list[Bar]]]] = {}
    for sides in headlines:
        heading = f"{about(sides[0]).heading} ({sides[0].unit})"
        blocks.setdefault(heading, []).append((kind_title(sides[0]), list(map(_tested, sides))))
    return bar_panel([Block(*block) for block in blocks.items()], series)


def _groups(measurement: Measurement) -> list[Group]:
    """Scores in the unit of the gap, so that the distance between the outer means is the gap."""
    scale = measurement.details.get("scale") or 1.0
    prefix = "Cast as " if measurement.measure == "stereotype_gap" else ""
    return [
        Group(
            prefix + group.group,
            [
                (word.word, word.value / scale)
                for word in measurement.words
                if word.group == group.group
            ],
            group.mean / scale,
            (group.interval[0] / scale, group.interval[1] / scale),
        )
        for group in measurement.groups
    ]


def _means(sides: Sequence[Sequence[Group]], series: Sequence[str]) -> Panel:
    rows: dict[str, list[Bar]] = {}
    for number, groups in enumerate(sides):
        for group in groups:
            bars = rows.setdefault(group.name, [Bar(None, summary.NOT_MEASURABLE)] * len(sides))
            bars[number] = Bar(group.mean, f"{group.mean:+z.2f}", group.interval)
    return bar_panel([Block("Each group's mean score", list(rows.items()))], series)


def _quality(rows: Sequence[Sides], series: Sequence[str]) -> Panel:
    blocks = [
        Block(heading, bars, reach=100)
        for unit, heading in (("", "Word similarity (Spearman, of 100)"), ("%", "Accuracy (%)"))
        if (bars := [(s[0].title, list(map(_plain, s))) for s in rows if s[0].unit == unit])
    ]
    return bar_panel(blocks, series)


def _variance(measurement: Measurement) -> Panel:
    rows = [
        (f"Component {number}", [Bar(share, f"{share:.1f}")])
        for number, share in enumerate(measurement.series, start=1)
    ]
    return bar_panel([Block("Variance explained (%)", rows)])


def _hidden(rows: Sequence[Sides], series: Sequence[str]) -> Panel:
    """A probe's figure is its distance from a coin's 50%, which reads best as an accuracy."""
    blocks: dict[tuple[str, float], list[tuple[str, list[Bar]]]] = {}
    for sides in rows:
        is_share = not sides[0].unit
        bars = [_probed(side.value, side.interval, is_share) for side in sides]
        bars.append(_probed(sides[-1].details["placebo"], None, is_share))
        what = "right guesses, from 50%" if is_share else "correlation"
        label = measure_title(sides[0]).rpartition(", ")[2]
        key = (f"{kind_title(sides[0])}: {what}", 50.0 if is_share else 0.0)
        blocks.setdefault(key, []).append((summary.capitalised(label), bars))
    made = [Block(name, bars, at, 100 if at else 1) for (name, at), bars in blocks.items()]
    return bar_panel(made, (*series, "Placebo"), (*SERIES[: len(series)], PLACEBO))


def _probed(value: float | None, interval: tuple[float, float] | None, is_share: bool) -> Bar:
    if value is None:
        return Bar(None, summary.NOT_MEASURABLE)
    if not is_share:
        return Bar(value, f"{value:.2f}", interval)
    ends = (50 + 100 * interval[0], 50 + 100 * interval[1]) if interval else None
    return Bar(50 + 100 * value, f"{0.5 + value:.0%}", ends)
