"""A result as one HTML file that needs no network."""

from dataclasses import dataclass
from html import escape

from jinja2 import Environment, PackageLoader, StrictUndefined

from unslant.core import progress
from unslant.core.results.audit import Audit
from unslant.core.results.comparison import Comparison
from unslant.core.results.probe import Probe
from unslant.core.text import listed
from unslant.report import search, summary, wording
from unslant.report.figures.chart import Charts
from unslant.report.figures.charts import audit_charts, comparison_charts
from unslant.report.figures.export import inline_svg
from unslant.report.figures.search import search_charts
from unslant.report.page import answers, filters, guide, probe

Result = Audit | Comparison | Probe

_templates = Environment(
    loader=PackageLoader("unslant.report.page"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_templates.filters["thousands"] = "{:,}".format
_templates.filters["percent"] = "{:.1%}".format
_templates.filters["p_value"] = filters.p_value
_templates.filters["about_kind"] = filters.about_kind
_templates.filters["word_command"] = filters.word_command
_templates.globals.update(
    summary=summary,
    guide=guide,
    answers=answers,
    wording=wording,
    zip=zip,
    probing=probe,
    searching=search,
    listed=listed,
    inline_svg=inline_svg,
)


@dataclass(frozen=True, repr=False)
class Report:
    """A drawn page. In a notebook it shows itself."""

    html: str

    def __repr__(self) -> str:
        return f"<Report of {len(self.html):,} characters>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's.
        return (
            '<iframe title="Unslant report" sandbox="allow-scripts" '
            f'style="width:100%;height:760px;border:0" srcdoc="{escape(self.html)}"></iframe>'
        )


def charts_of(result: Result) -> Charts:
    if not isinstance(result, Probe) and result.search:
        words = search.word_tests(result)
        return search_charts(result.search) | (charts_of(words) if words else {})
    if isinstance(result, Audit):
        return audit_charts(result)
    if isinstance(result, Comparison):
        return comparison_charts(result)
    return probe.probe_charts(result)


def draw_page(result: Result, charts: Charts) -> Report:
    with progress.step("Drawing the report"):
        if not isinstance(result, Probe) and result.search:
            words = search.word_tests(result)
            parts = {"result": words or result, "has_words": bool(words), "search": result.search}
            return Report(_templates.get_template("search.html").render(charts=charts, **parts))
        template = _templates.get_template(f"{result.kind}.html")
        return Report(template.render(result=result, charts=charts))
