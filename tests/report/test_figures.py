"""The charts themselves, apart from the page."""

from xml.etree import ElementTree

import matplotlib

import unslant
from unslant import Embedding
from unslant.core.measurement import WordScore
from unslant.report.figures.bars import Bar, Block, bar_chart
from unslant.report.figures.chart import inline_svg, save_charts
from unslant.report.figures.charts import charts_of
from unslant.report.figures.dots import Group, swarm_chart


def texts(svg):
    return [text for text in ElementTree.fromstring(svg).itertext() if text.strip()]


def test_the_page_and_the_file_show_the_same_figure(tmp_path):
    label = "A query of 3.14159 that is far too long to fit on one line, or even on two lines"
    rows = [(label, [Bar(0.25, (0.2, 0.3), chance=0.1), Bar(None)])]
    chart = bar_chart([Block("Rate", rows, "{:.0%}".format)], ("A", "B"))
    save_charts({"rates": chart}, tmp_path)
    shown = texts(inline_svg(chart.panels[0], "rates"))
    assert "25%" in shown and any("3.14159" in text for text in shown)
    assert shown == texts((tmp_path / "rates.svg").read_text("utf-8"))[-len(shown) :]
    (entry,) = chart.tables[0].entries
    assert (entry.label, entry.cells) == (label, ["25% (20% to 30%; chance alone 10%)", "n/a"])


def test_a_notebooks_style_changes_nothing_and_is_left_alone():
    def drawn():
        chart = swarm_chart({"A": [Group("$x", {"名前": 1.0, "b": 2.0}, 1.5)]}, "Score", str)
        return inline_svg(chart.panels[0], "dots")

    with matplotlib.rc_context({"font.size": 30, "savefig.bbox": "tight", "text.usetex": True}):
        restyled = drawn()
        assert matplotlib.rcParams["font.size"] == 30
    assert restyled == drawn() and "名前" in restyled


def test_a_word_has_one_row_however_each_source_spells_it(biased):
    rows = biased.rows(range(len(biased)))
    lower = {token.lower(): row for token, row in zip(biased.tokens, rows, strict=True)}
    other = Embedding.from_array(list(lower), list(lower.values()))
    chart = charts_of(unslant.compare(biased, other, bias="names"))["names-words"]
    entries = [entry for table in chart.tables for entry in table.entries if entry.places]
    assert len(entries) > 100 and all(None not in entry.places for entry in entries)


def test_many_long_lists_are_thinned_to_keep_the_page_small(biased):
    audit = unslant.audit(biased, bias="names")
    (lead,) = (found for found in audit.before.measurements if found.headline)
    words = [WordScore(word=f"word{n}", value=n, group=lead.groups[0].group) for n in range(3000)]
    same = {"traits": (), "groups": lead.groups[:1], "words": words}
    kinds = [lead.model_copy(update=same | {"id": f"k{n}.{lead.measure}"}) for n in range(12)]
    reading = audit.before.model_copy(update={"measurements": (lead, *kinds)})
    charts = charts_of(audit.model_copy(update={"before": reading}))
    rows = [len(table.entries) for chart in charts.values() for table in chart.tables]
    assert 8000 < sum(rows) < 9100
    words = [entry.label for entry in charts["k0-words"].tables[0].entries]
    assert (words[1], words[-1]) == ("word0", "word2999")
