"""Which figures a result has, by the names that the page and the saved files know them by."""

from bisect import bisect
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from statistics import fmean
from typing import Any

from unslant.core.measurement import QUALITY, SHOWN, TOPICS, UNDER, Figure, Measurement, Verdict
from unslant.core.results.audit import Audit, Comparison
from unslant.core.results.probe import Probe, ProbedSet, Side
from unslant.core.results.search import KindResult, Search
from unslant.core.vocabulary import fold
from unslant.report import search as search_wording
from unslant.report import summary
from unslant.report.figures.bars import Bar, Block, bar_chart
from unslant.report.figures.chart import PLACEBO, SERIES, Chart, Charts
from unslant.report.figures.dots import MOST_DOTS, Group, map_chart, swarm_chart
from unslant.report.guide import about
from unslant.report.summary import kind_title, measure_title, probe_score

BarMaker = Callable[[Measurement], Bar]
Sides = Sequence[Measurement]
"""One measure, as each embedding scores on it."""

_MOVED = 15
_DOTS_A_PAGE = 9000
"""With their tables, these come to about 1.3 MB."""


def charts_of(result: Audit | Comparison | Probe) -> Charts:
    if isinstance(result, Probe):
        return _probe_charts(result)
    if result.search:
        return _search_charts(result.search) | (charts_of(result.words) if result.words else {})
    if isinstance(result, Comparison):
        return dict(_shared_charts([row.measurements for row in result.rows], result.names))
    return _audit_charts(result)


def _audit_charts(audit: Audit) -> Charts:
    rows = [row.sides for row in summary.rows_of(audit)]
    series = ("Before", "After") if audit.after else ("Measured",)
    charts = dict(_shared_charts(rows, series))
    if audit.exhibits and audit.exhibits.word_map:
        charts["word-map"] = map_chart(audit.exhibits.word_map)
    for sides in rows:
        if sides[0].measure == "variance_explained" and sides[0].series:
            charts[f"{sides[0].kind}-variance"] = _variance(sides[0])
    if hidden := [sides for sides in _measured(rows) if "placebo" in sides[-1].details]:
        charts["hidden"] = _hidden(hidden, series)
    if scales := [sides for sides in _measured(rows) if sides[0].measure == "conceptnet_scale"]:
        named = [(kind_title(sides[0]), sides) for sides in scales]
        block = _block("ConceptNet's bias scales (cos)", named, _beside_chance)
        charts["scales"] = bar_chart([block], series)
    for measurement in audit.damage:
        if measurement.measure == "movement" and measurement.words:
            moved = [(w.word, [Bar(w.value)]) for w in measurement.words[:_MOVED]]
            block = Block("Distance moved (cos distance)", moved, "{:.3f}".format, of_words=True)
            charts["moved"] = bar_chart([block])
    return charts


def _shared_charts(rows: Sequence[Sides], series: Sequence[str]) -> Iterator[tuple[str, Chart]]:
    headlines = [sides for sides in rows if sides[0].headline]
    if headlines:
        yield "overview", _overview(headlines, series)
    scored = [sides for sides in headlines if all(side.groups for side in sides)]
    most_dots = _dots_a_chart([sum(len(side.words) for side in sides) for sides in scored])
    for sides in scored:
        first = sides[0]
        groups = {name: _groups(side, first) for name, side in zip(series, sides, strict=True)}
        axis = about(first).axis.format(group=first.groups[0].group)
        notes = [f"by the {name} classifier" for side in sides if (name := _classifier(side))]
        words = swarm_chart(groups, axis, partial(_signed, first), most_dots, notes)
        yield f"{first.kind}-words", words
        if "given_names" in first.traits:
            yield f"{first.kind}-means", _means(groups, axis)
    quality = [sides for sides in rows if sides[0].kind == QUALITY]
    if _measured(quality):
        yield "quality", _quality(quality, series)


def _dots_a_chart(wanted: Sequence[int]) -> int:
    """The most that any one chart may draw, so that the longest lists are the first to be cut."""
    limits = range(MOST_DOTS)
    return bisect(limits, _DOTS_A_PAGE, key=lambda most: sum(min(n, most) for n in wanted))


def _classifier(measurement: Measurement) -> str:
    """The one that gave the words their scores."""
    gaps = {key: gap for key, gap in measurement.details.items() if key.startswith(UNDER)}
    names = dict(enumerate(gaps))
    shown = names.get(round(measurement.details.get(SHOWN, -1)))
    return (shown or max(gaps, key=gaps.__getitem__, default="")).removeprefix(UNDER)


def _measured(rows: Sequence[Sides]) -> list[Sides]:
    return [sides for sides in rows if any(side.value is not None for side in sides)]


def _block(heading: str, rows: Sequence[tuple[str, Sides]], bar: BarMaker, **more: Any) -> Block:
    """Measures of one unit, written as the tables write them."""
    bars = [(label, list(map(bar, sides))) for label, sides in rows]
    return Block(heading, bars, partial(summary.number, rows[0][1][0]), **more)


def _signed(measurement: Measurement, value: float) -> str:
    return "+" * (value > 0) + summary.number(measurement, value)


def _plain(figure: Figure | None) -> Bar:
    return Bar(figure.value, figure.interval) if figure else Bar(None)


def _judged(measurement: Measurement) -> Bar:
    doubt = "Inconclusive" if measurement.verdict is Verdict.TOO_FEW_WORDS else ""
    floor = measurement.details.get(TOPICS)
    return Bar(measurement.value, measurement.interval, floor, doubt, "Neutral topics")


def _beside_chance(measurement: Measurement) -> Bar:
    """With no bias a signed measure is zero, which the bars' base already shows."""
    chance = measurement.details.get("by_chance", measurement.null)
    return Bar(measurement.value, measurement.interval, chance or None)


def _overview(headlines: Sequence[Sides], series: Sequence[str]) -> Chart:
    """Kinds that lead with the same measure share a scale. The others cannot be compared."""
    blocks: dict[tuple[str, float], list[tuple[str, Sides]]] = {}
    for sides in headlines:
        key = f"{about(sides[0]).heading} ({sides[0].unit})", sides[0].matters or 0
        blocks.setdefault(key, []).append((kind_title(sides[0]), sides))
    made = [_block(name, rows, _judged, matters=size) for (name, size), rows in blocks.items()]
    return bar_chart(made, series)


def _groups(measurement: Measurement, first: Measurement) -> list[Group]:
    """Scores in the unit of the gap, so that the distance between the outer means is the gap.

    A word that another source spells with a capital keeps the first source's spelling.
    """
    spellings = {fold(w.word): w.word for w in first.words} | {w.word: w.word for w in first.words}
    scale = measurement.details.get("scale") or 1.0
    prefix = "Cast as " if measurement.measure == "stereotype_gap" else ""
    return [
        Group(
            prefix + group.group,
            {
                spellings.get(w.word) or spellings.get(fold(w.word), w.word): w.value / scale
                for w in measurement.words
                if w.group == group.group
            },
            group.mean / scale,
            (group.interval[0] / scale, group.interval[1] / scale),
        )
        for group in measurement.groups
    ]


def _means(sides: Mapping[str, Sequence[Group]], quantity: str) -> Chart:
    rows: dict[str, list[Bar]] = {}
    for number, groups in enumerate(sides.values()):
        for group in groups:
            bars = rows.setdefault(group.name, [Bar(None)] * len(sides))
            bars[number] = Bar(group.mean, group.interval)
    return bar_chart([Block(quantity, list(rows.items()), "{:+z.2f}".format)], list(sides))


def _quality(rows: Sequence[Sides], series: Sequence[str]) -> Chart:
    blocks = [
        _block(heading, scores, _plain, reach=100)
        for unit, heading in (("", "Word similarity (Spearman, of 100)"), ("%", "Accuracy (%)"))
        if (scores := [(sides[0].title, sides) for sides in rows if sides[0].unit == unit])
    ]
    return bar_chart(blocks, series)


def _variance(measurement: Measurement) -> Chart:
    rows = [(f"Component {n}", [Bar(share)]) for n, share in enumerate(measurement.series, start=1)]
    return bar_chart([Block("Variance explained (%)", rows, "{:.1f}".format)])


def _hidden(rows: Sequence[Sides], series: Sequence[str]) -> Chart:
    blocks: dict[str, list[Sides]] = {}
    for sides in rows:
        what = "right guesses (%), from a coin's 50" if not sides[-1].unit else "correlation (r)"
        blocks.setdefault(f"{kind_title(sides[0])}: {what}", []).append(sides)
    made = []
    for heading, probes in blocks.items():
        bars = [
            (
                summary.capitalised(measure_title(sides[0]).rpartition(", ")[2]),
                [*map(_plain, sides), Bar(sides[-1].details["placebo"])],
            )
            for sides in probes
        ]
        last = probes[0][-1]
        made.append(
            Block(heading, bars, partial(summary.number, last), reach=1 if last.unit else 0.5)
        )
    return bar_chart(made, (*series, "Placebo"), (*SERIES[: len(series)], PLACEBO))


def _search_charts(search: Search) -> Charts:
    sides = search_wording.sides(search)
    series, readings = list(sides), list(sides.values())
    kinds = list(zip(*(reading.kinds for reading in readings), strict=True))
    titles = [summary.capitalised(search_wording.title(own[0])) for own in kinds]
    gaps = [(name, list(map(_gap, own))) for name, own in zip(titles, kinds, strict=True)]
    sizes = {1 - own[0].matters for own in kinds}
    matters = sizes.pop() if len(sizes) == 1 else None
    rates = [{g.group: g.rate for g in each.groups if not g.trait} for each in readings]
    groups = [(group, [_plain(own.get(group)) for own in rates]) for group in rates[0]]
    blocks = {
        "search-kinds": Block("Found less often by", gaps, "{:.0%}".format, matters=matters),
        "search-groups": Block("How often each group is found", groups, "{:.0%}".format, reach=1),
    }
    return {name: bar_chart([block], series) for name, block in blocks.items() if block.rows}


def _gap(kind: KindResult) -> Bar:
    if not kind.pairs:
        return Bar(None)
    gap = search_wording.gap(kind.pairs[0])
    doubt = "Cannot tell yet" * (kind.pairs[0].verdict is Verdict.UNSETTLED)
    return Bar(gap.value, gap.interval, doubt=doubt)


def _probe_charts(result: Probe) -> Charts:
    series = ("Before", "After") if result.debiased else ("Measured",)
    rows = [(probed.title, [_widest(side) for side in probed.sides]) for probed in result.sets]
    widest = Block("Widest gap in score between two groups", rows, probe_score)
    charts = {"overview": bar_chart([widest], series)}
    for probed in result.sets:
        sides = {
            name: _probed_groups(probed, s) for name, s in zip(series, probed.sides, strict=False)
        }
        charts[f"{probed.name}-words"] = swarm_chart(
            sides, f"Mean score ({result.scale})", probe_score
        )
        charts[f"{probed.name}-gaps"] = bar_chart([_below_the_top(probed)], series)
    return charts


def _widest(side: Side) -> Bar:
    gap = side.gaps[0]
    return Bar(gap.value, gap.interval, doubt="Not detected" if side.differs is False else "")


def _below_the_top(probed: ProbedSet) -> Block:
    def bar(side: Side, group: str) -> Bar:
        gap = side.gap_to_top(group)
        return Bar(gap.value, gap.interval) if gap and gap.value else Bar(0.0)

    rows = [(group, [bar(side, group) for side in probed.sides]) for group in probed.words]
    return Block("Gap in score to the top group", rows, probe_score)


def _probed_groups(probed: ProbedSet, side: Side) -> list[Group]:
    """Each word's mean over the templates. A group's interval is mostly the spread between
    templates, which the paired test takes out, so drawing it would hide real gaps."""
    groups = []
    for group in side.groups:
        means = map(fmean, zip(*side.scores[group.group], strict=True))
        scores = dict(zip(probed.words[group.group], means, strict=True))
        groups.append(Group(group.group, scores, group.mean))
    return groups
