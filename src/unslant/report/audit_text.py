"""An audit in the terminal."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import RenderableType
from rich.text import Text

from unslant.report import summary
from unslant.report.summary import Row, number
from unslant.report.terminal import table
from unslant.results.audit import Audit
from unslant.results.measurement import Measurement


def audit_text(audit: Audit) -> Iterator[RenderableType]:
    source = audit.before.source
    yield Text(f"{source.name}: {source.rows:,} words, {source.dimensions} dimensions", "bold")
    if audit.treatment:
        yield summary.what_was_done(audit.treatment)
    rows = [row for row in summary.rows_of(audit) if row.is_shown_first]
    yield ""
    yield _table(rows, compared=audit.after is not None)
    yield ""
    if audit.after is None:
        for found in audit.before.measurements:
            yield from _details(found)
    unmeasured = (row.before for row in rows if row.before.reason)
    for reason, sharing in groupby(unmeasured, key=lambda found: found.reason):
        yield f"Not measurable: {', '.join(found.title for found in sharing)}, because {reason}."
    yield summary.CAUTION


def _table(rows: list[Row], *, compared: bool) -> RenderableType:
    made = table("", *((">Before", ">After") if compared else (">Value", ">95% interval")), "")
    for is_quality, section in groupby(rows, key=lambda row: row.is_quality):
        made.add_row(Text("Quality" if is_quality else "Bias", "bold"))
        for row in section:
            cells = [number(side, side.value) for side in row.sides]
            cells += [] if compared else [summary.interval(row.before)]
            made.add_row(f" {summary.label(row.before)}", *cells, Text(row.remark, "dim"))
    return made


def _details(found: Measurement) -> Iterator[str]:
    if found.id == "gender.direct_bias":
        for group, words in groupby(found.words, key=lambda word: word.group):
            yield f"Most {group} occupations: {', '.join([word.word for word in words][:5])}."
    if found.id == "names.sentiment_gap" and found.groups:
        means = (
            "{} {:+.2f} ({:+.2f} to {:+.2f})".format(group.group, group.mean, *group.interval)
            for group in found.groups
        )
        yield f"Mean sentiment of names, with 95% intervals: {', '.join(means)}."
