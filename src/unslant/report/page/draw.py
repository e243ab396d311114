"""A result as one HTML file that needs no network."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import islice

from jinja2 import Environment, PackageLoader, StrictUndefined

from unslant.core import progress
from unslant.core.measurement import DAMAGE, QUALITY, WEAT
from unslant.core.results.audit import Audit, Comparison, SourceInfo
from unslant.core.results.probe import Probe
from unslant.core.text import counted, joined, listed
from unslant.report import findings, guide, search, summary, treatment, wording
from unslant.report.figures.chart import Charts, inline_svg
from unslant.report.page import answers
from unslant.report.real_groups import real_groups_tables

Result = Audit | Comparison | Probe

_SMALLEST_P = 0.001
_MOST_LOOKED_UP = 2000
"""For each measure, so that a very long list of the user's leaves the page small."""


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


def draw_page(result: Result, charts: Charts) -> Report:
    with progress.step("Drawing the report"):
        if not isinstance(result, Probe) and result.search:
            # The word tests' part of the page shows the search's warnings too.
            words = result.words and result.words.model_copy(update={"warnings": result.warnings})
            parts = {"result": words or result, "has_words": bool(words), "search": result.search}
            return Report(_templates.get_template("search.html").render(charts=charts, **parts))
        is_empty = isinstance(result, Audit) and not result.before.measurements
        template = _templates.get_template("unmeasured.html" if is_empty else f"{result.kind}.html")
        return Report(template.render(result=result, charts=charts))


def _p_value(p: float) -> str:
    return f"p < {_SMALLEST_P}" if p < _SMALLEST_P else f"p = {p:.2g}"


def _about_kind(warnings: Sequence[str], kind: str) -> list[str]:
    return [text for text in warnings if re.search(rf"\b{re.escape(kind)}\b", text)]


def _word_command(source: SourceInfo, after: SourceInfo | None = None, language: str = "en") -> str:
    """The start of the command that looks up any word. The page's script adds the word."""
    options = ["--after", _argument(after)] if after else []
    options += ["--language", language] if language != "en" else []
    return shlex.join(["unslant", "word", _argument(source), *options])


def _scored_words(result: object, charts: Charts) -> list[object]:
    """For the look-up, the scores that no chart draws: each measure's section, title, sides'
    names, and words with a score for each side."""
    if not isinstance(result, Audit | Comparison) or result.search:
        return []
    names = result.names if isinstance(result, Comparison) else ["Before", "After"]
    measures = [[row.sides[-1] for row in line] for line in summary.lines_of(result)]
    measures += [[each] for each in result.damage] if isinstance(result, Audit) else []
    scored: list[object] = []
    for sides in measures:
        first = sides[0]
        chart = charts.get(f"{first.kind}-words") if first.headline else None
        drawn = {
            entry.label for table in (chart.tables if chart else ()) for entry in table.entries
        }
        scores = [
            {w.word: round(w.value / (side.details.get("scale") or 1), 3) for w in side.words}
            for side in sides
        ]
        words = dict.fromkeys(word for side in scores for word in side if word not in drawn)
        section = {DAMAGE: QUALITY, WEAT: "published"}.get(first.kind, f"kind-{first.kind}")
        alone = guide.about(first).word_score
        kept = islice(words, _MOST_LOOKED_UP)
        if rows := [[word, *(side.get(word) for side in scores)] for word in kept]:
            scored.append([section, first.title, names if len(sides) > 1 else [alone], rows])
    return scored


def _argument(source: SourceInfo) -> str:
    place = source.path or source.name
    return f"./{place}" if place.startswith("-") else place


_templates = Environment(
    loader=PackageLoader("unslant.report.page"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_templates.filters.update(
    thousands="{:,}".format,
    percent="{:.1%}".format,
    p_value=_p_value,
    about_kind=_about_kind,
    word_command=_word_command,
)
_templates.globals.update(
    summary=summary,
    guide=guide,
    answers=answers,
    findings=findings,
    wording=wording,
    counted=counted,
    joined=joined,
    treatment=treatment,
    zip=zip,
    searching=search,
    say=search.say,
    real_groups_tables=real_groups_tables,
    listed=listed,
    inline_svg=inline_svg,
    scored_words=_scored_words,
)
