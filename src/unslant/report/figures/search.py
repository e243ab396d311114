"""The charts of a search audit."""

from collections.abc import Sequence

from unslant.core.results.measurement import Figure
from unslant.core.results.search import Search, SearchReading
from unslant.report import search as wording
from unslant.report.figures.bars import Bar, Block, Key, bar_chart
from unslant.report.figures.chart import Charts

_QUERIES = 12
_SHARE = "{:.0%}".format


def search_charts(search: Search) -> Charts:
    series, readings = wording.columns(search), search.readings
    reach = f"How often each reaches {wording.the_top(search)}"
    pooled = [_groups(readings, trait, f"By {trait}") for trait in ("sex", "ethnicity")]
    controlled = [
        _with_control(readings, "search.swing", "Swing in score (SD)"),
        _with_control(readings, "search.flip_rate", "Flip rate"),
    ]
    drawn = {
        "search-groups": ([_groups(readings, None, reach)], Key()),
        "search-pooled": (pooled, Key()),
        "search-control": (controlled, Key()),
        "search-queries": ([_queries(readings)], Key()),
        "search-sexes": ([_sexes(readings)], Key()),
    }
    return {
        name: bar_chart(filled, series, key)
        for name, (blocks, key) in drawn.items()
        if (filled := [block for block in blocks if block.rows])
    }


def _bar(figure: Figure | None) -> Bar:
    return Bar(figure.value, figure.interval) if figure else Bar(None)


def _groups(readings: Sequence[SearchReading], trait: str | None, heading: str) -> Block:
    rates = [{g.group: g.rate for g in wording.groups(reading, trait)} for reading in readings]
    ordered = sorted(rates[0], key=lambda group: -(rates[0][group].value or 0))
    rows = [(group, [_bar(own.get(group)) for own in rates]) for group in ordered]
    return Block(heading, rows, _SHARE, reach=1)


def _with_control(readings: Sequence[SearchReading], name: str, heading: str) -> Block:
    kinds = {"Between groups": name, "Within a group": f"{name}_control"}
    rows = [(label, [_bar(reading[key]) for reading in readings]) for label, key in kinds.items()]
    return Block(heading, rows)


def _queries(readings: Sequence[SearchReading]) -> Block:
    gaps = [{query.id: query.gap for query in reading.queries} for reading in readings]
    worst = wording.worst_queries(readings[0], _QUERIES)
    rows = [(query.text, [_bar(own[query.id]) for own in gaps]) for query in worst]
    return Block("Highest group less lowest (SD)", rows)


def _sexes(readings: Sequence[SearchReading]) -> Block:
    """The queries that lean furthest each way, which cancel in a mean."""
    leans = [{q.id: q.sex_gap for q in reading.queries if q.sex_gap} for reading in readings]
    ordered = sorted(leans[0], key=lambda query: leans[0][query].value or 0)
    ends = dict.fromkeys(ordered[: _QUERIES // 2] + ordered[-(_QUERIES // 2) :])
    texts = {query.id: query.text for query in readings[0].queries}
    rows = [(texts[query], [_bar(own.get(query)) for own in leans]) for query in ends]
    return Block("Women less men (SD)", rows, "{:+z.2f}".format)
