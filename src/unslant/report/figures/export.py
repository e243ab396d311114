"""The same figures as markup for the page, and as files for papers."""

import io
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from markupsafe import Markup
from matplotlib import rc_context

from unslant.core import progress
from unslant.core.files import replacing
from unslant.report.figures.chart import Charts, Panel
from unslant.report.figures.style import styled

_DOTS_AN_INCH = 300
_METADATA: dict[str, Any] = {"svg": {"Date": None}, "png": {}}
_SURPLUS = re.compile(r"(?<=\.\d\d)\d+|(?<=\s)\s+|font-family:[^;]*;?")


@styled()
def save_charts(charts: Charts, folder: Path) -> None:
    """Each panel as SVG and PNG. A name from a spec or a file is cut down to a plain one."""
    with progress.step("Saving the figures") as report:
        for done, (name, chart) in enumerate(charts.items(), start=1):
            for number, panel in enumerate(chart.panels, start=1):
                side = panel.title.lower() if panel.title in ("Before", "After") else number
                stem = re.sub(r"[^\w-]", "_", f"{name[:100]}-{side}" if panel.title else name[:100])
                for suffix, metadata in _METADATA.items():
                    with replacing(folder / f"{stem}.{suffix}") as temporary:
                        panel.figure.savefig(
                            temporary, format=suffix, dpi=_DOTS_AN_INCH, metadata=metadata
                        )
            report(done / len(charts))


@styled()
def inline_svg(panel: Panel, name: str) -> Markup:
    """An `<svg>` element at a third of the file's size. `name` is unique within the page."""
    saved = io.BytesIO()
    with rc_context({"svg.hashsalt": name}):
        panel.figure.savefig(saved, format="svg")
    root = ElementTree.fromstring(saved.getvalue())
    for element in list(root.iter()):
        element.tag, element.tail = _local(element.tag), None
        element[:] = [child for child in element if _local(child.tag) not in ("metadata", "style")]
        element.attrib = {_local(k): _SURPLUS.sub("", v) for k, v in element.attrib.items()}
        if element.tag != "text":
            element.text = None
        if element.tag == "g":
            element.attrib.pop("id", None)
    # Each dot of a series repeats one style, which it can inherit.
    for group in root.iterfind(".//g[use]"):
        for dot in group.iterfind("use"):
            group.set("style", dot.attrib.pop("style", ""))
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "data-side": panel.title}
    root.set("aria-label", panel.alternative)
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def _local(name: str) -> str:
    """Without its XML namespace, which HTML implies."""
    return name.rpartition("}")[2]
