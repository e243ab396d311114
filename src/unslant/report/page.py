"""An audit as one HTML file that needs no network."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from unslant.report import summary
from unslant.report.figures import gender, groups
from unslant.report.figures.style import styled, to_svg
from unslant.results.audit import Audit

_templates = Environment(
    loader=PackageLoader("unslant.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render_page(audit: Audit) -> str:
    rows = {row.before.id: row for row in summary.rows_of(audit)}
    figures = {}
    with styled():
        if (variance := rows.get("gender.variance_explained")) and variance.before.series:
            figures["variance"] = gender.variance_figure(variance.before)
        if audit.treatment and audit.treatment.word_map:
            figures["word_map"] = gender.word_map_figure(audit.treatment.word_map)
        if (names := rows.get("names.sentiment_gap")) and all(side.groups for side in names.sides):
            figures["swarm"] = groups.swarm_figure(names.sides)
            figures["means"] = groups.means_figure(names.sides)
        drawn = {name: Markup(to_svg(figure)) for name, figure in figures.items()}
    template = _templates.get_template("report.html")
    return template.render(audit=audit, rows=rows, figures=drawn, summary=summary)
