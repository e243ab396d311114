"""Figures as markup for the page, and as files for papers."""

import io
import re
from pathlib import Path

from markupsafe import Markup

from unslant import progress
from unslant.files import replacing
from unslant.report.figures.canvas import Panel
from unslant.report.figures.charts import Charts

_DOTS_AN_INCH = 300
_METADATA = {"svg": {"Date": None}, "png": {}}


def svg_body(panel: Panel, name: str) -> Markup:
    """What goes inside an `<svg>` element. `name` keeps its ids apart from other figures'.

    matplotlib escapes the text, so a pattern that starts with `<` cannot match inside a word.
    """
    buffer = io.StringIO()
    panel.figure.savefig(buffer, format="svg", transparent=True)
    svg = buffer.getvalue()
    body = svg[svg.index('<g id="figure_1">') : svg.rindex("</svg>")]
    body = re.sub(r'<g id="\w+"', "<g", body)
    body = re.sub(r'(<path id="|<use xlink:href="#)', rf"\g<1>{name}", body)
    return Markup(re.sub(r"\n\s*", " ", body))


def save_charts(charts: Charts, folder: Path) -> None:
    """Each panel as SVG and PNG. A name from a spec or a file is cut down to a plain one."""
    with progress.step("Saving the figures") as report:
        for done, (name, panels) in enumerate(charts.items(), start=1):
            for number, panel in enumerate(panels, start=1):
                side = panel.title.lower() if panel.title in ("Before", "After") else number
                stem = re.sub(r"[^\w-]", "_", f"{name[:100]}-{side}" if panel.title else name[:100])
                for suffix, metadata in _METADATA.items():
                    with replacing(folder / f"{stem}.{suffix}") as temporary:
                        panel.figure.savefig(
                            temporary,
                            format=suffix,
                            dpi=_DOTS_AN_INCH,
                            metadata=metadata,
                            bbox_inches=panel.figure.bbox_inches.padded(0.08),
                        )
            report(done / len(charts))
