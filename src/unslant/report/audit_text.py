"""An audit in the terminal: one screen, or everything."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import RenderableType
from rich.text import Text

from unslant.lexicon.offensive import NOTICE
from unslant.report import summary
from unslant.report.model_text import model_lines
from unslant.report.summary import Row, number
from unslant.report.terminal import table
from unslant.results.audit import Audit
from unslant.results.measurement import Measurement
from unslant.text import listed

_DRIVERS = 6


def audit_text(audit: Audit) -> Iterator[RenderableType]:
    source, rows = audit.before.source, summary.rows_of(audit)
    yield Text(f"{source.name}: {source.rows:,} words, {source.dimensions} dimensions", "bold")
    if audit.treatment:
        yield summary.what_was_done(audit.treatment)
    yield from _screen(audit, rows)
    if audit.settings.get("full"):
        everything = [*rows, *map(Row, audit.damage)]
        for _, section in groupby(everything, key=lambda row: row.before.kind):
            yield ""
            yield from _details(list(section))
        yield ""
        yield NOTICE


def _screen(audit: Audit, rows: Sequence[Row]) -> Iterator[RenderableType]:
    leading = summary.leading_rows(rows)
    made = table("Bias", *((">Before", ">After") if audit.after else (">Gap",)), ">Chance", "", "")
    for row in leading:
        last = row.sides[-1]
        values = [number(side, side.value) for side in row.sides]
        chance = "" if last.null is None else number(last, last.null)
        made.add_row(summary.short_title(row), *values, chance, last.unit, row.verdict)
    yield ""
    yield made
    yield ""
    yield from model_lines(audit, rows)
    yield f"Quality: {summary.quality_sentence(audit)}."
    if damage := summary.damage_sentence(audit):
        yield f"Damage: {damage}."
    if familiar := _familiar({row.before.id: row for row in rows if row.before.value is not None}):
        yield f"The write-ups' figures: {familiar}."
    for row in leading:
        if reason := next((side.reason for side in row.sides if side.reason), None):
            yield f"{summary.short_title(row)} is not measurable: {reason}."
        elif left_out := row.before.left_out:
            yield f"{summary.short_title(row)} leaves out {listed(left_out, 4)}: too few words."
    if shared := [summary.short_title(row) for row in leading if row.before.held_out is False]:
        yield f"Not held out, since a fit list has the same words: {', '.join(shared)}."
    yield summary.CAUTION


def _familiar(rows: dict[str, Row]) -> str:
    parts = []
    if direct := rows.get("gender.direct_bias"):
        parts.append(f"direct bias {direct.values} ({summary.BY_CONSTRUCTION})")
    if f := rows.get("names.sentiment_f"):
        parts.append(
            f"names F {f.values} (p {', '.join(summary.probability(s.p) for s in f.sides)})"
        )
    return "; ".join(parts)


def _details(rows: Sequence[Row]) -> Iterator[RenderableType]:
    """A kind's measurements by their ids, which `--fail-above` takes, each over its notes."""
    made = table(rows[0].before.kind, "", ">Value", ">95% interval", ">No bias", ">p", ">Words")
    for row in rows:
        names = [row.before.id.partition(".")[2], ""]
        for side, name, when in zip(row.sides, names, ("before", "after"), strict=False):
            made.add_row(
                name,
                when if row.after else "",
                f"{number(side, side.value)} {side.unit if side.value is not None else '':3}",
                summary.interval(side),
                "" if side.null is None else number(side, side.null),
                summary.probability(side.p),
                summary.covered(side) if name else "",
            )
    yield made
    for row in rows:
        if notes := "; ".join(filter(None, (summary.remarks(row), _drivers(row.before)))):
            yield Text(f"{row.before.title}: {notes}.", "dim")


def _drivers(found: Measurement) -> str:
    if found.groups:
        return "means " + ", ".join(
            "{} {:+.2f} ({:+.2f} to {:+.2f})".format(group.group, group.mean, *group.interval)
            for group in found.groups
        )
    parts = [
        (group or "led by") + " " + listed([word.word for word in words][:_DRIVERS])
        for group, words in groupby(found.words[:20], key=lambda word: word.group)
    ]
    return "; ".join(parts[:2])
