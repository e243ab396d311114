"""The first screen in plain words. Every claim is derived from the figures."""

from collections.abc import Sequence
from dataclasses import dataclass

from unslant.report import summary
from unslant.report.phrases import counted, finding, joined
from unslant.report.summary import Row, capitalised, kind_title
from unslant.results.audit import Audit
from unslant.results.comparison import Compared, Comparison
from unslant.results.measurement import QUALITY, Measurement

_MOST_FINDINGS = 8


@dataclass(frozen=True)
class Answer:
    question: str
    lead: str
    detail: str = ""


def audit_answers(audit: Audit) -> list[Answer]:
    rows = summary.rows_of(audit)
    headlines = [row for row in rows if row.before.headline]
    before = [row.before for row in headlines]
    if audit.after is None:
        quality = capitalised(summary.quality_sentence(audit))
        return [
            _how_biased("How biased is it?", before, "is", "are"),
            Answer("How good are the vectors?", f"{quality}.", "Each score is out of 100."),
            Answer(
                "What changed?",
                "Nothing: these vectors were only measured.",
                "The command \u201cunslant run\u201d debiases them and reports the cost.",
            ),
        ]
    return [
        _how_biased("How biased was it?", before, "was", "were"),
        _what_changed(audit, headlines),
        _what_it_cost(audit, rows),
        _what_remains(headlines, rows),
    ]


def comparison_answers(result: Comparison) -> list[Answer]:
    base, *others = result.names
    bias = [row for row in result.rows if row.measurements[0].headline]
    quality = [row for row in result.rows if row.measurements[0].kind == QUALITY]
    answers = [
        _how_biased(f"How biased is {base}?", [r.measurements[0] for r in bias], "is", "are")
    ]
    for number, name in enumerate(others):
        smaller, larger, compared = _clear_differences(bias, number)
        worse, better, benchmarks = _clear_differences(quality, number)
        lead = (
            f"Of {counted(compared, 'gap')}, {_tally(smaller=smaller, larger=larger)}."
            if compared
            else "Too few words are shared to compare any gap."
        )
        if benchmarks:
            lead += f" Of {counted(benchmarks, 'quality score')}, "
            lead += f"{_tally(higher=better, lower=worse)}."
        lists = {"Smaller": smaller, "Larger": larger, "Higher": better, "Lower": worse}
        detail = " ".join(f"{key}: {joined(names)}." for key, names in lists.items() if names)
        answers.append(Answer(f"How does {name} differ from it?", lead, detail))
    return answers


def _how_biased(question: str, found: Sequence[Measurement], one: str, many: str) -> Answer:
    measured = [m for m in found if m.value is not None]
    if not measured:
        return Answer(question, "No kind of bias could be measured.", "Each section says why.")
    biased = [m for m in measured if m.beyond_chance]
    lead = (
        f"{len(biased) or 'None'} of {counted(len(measured), 'kind')} of bias measured "
        f"{many if len(biased) > 1 else one} beyond chance."
    )
    if missing := [kind_title(m) for m in found if m.value is None]:
        lead += f" Another {len(missing)} could not be measured."
    detail = [f"{kind_title(m)}: {finding(m)}." for m in biased[:_MOST_FINDINGS]]
    if missing:
        detail.append(f"Too few words for: {joined(missing)}.")
    if not biased:
        detail.append("Short word lists can miss a real gap.")
    return Answer(question, lead, " ".join(detail))


def _what_changed(audit: Audit, headlines: Sequence[Row]) -> Answer:
    """Gaps that were within chance on both sides are left out: their changes are noise."""
    changes: dict[str, list[Row]] = {}
    for row in headlines:
        if row.change and any(side.beyond_chance for side in row.sides):
            changes.setdefault(row.change, []).append(row)
    counts = [f"{counted(len(rows), 'gap')} {change}" for change, rows in changes.items()]
    detail = [
        f"{capitalised(change)}: "
        + joined(
            kind_title(row.before) + ("" if change == summary.STAYED else f" ({row.values})")
            for row in rows
        )
        + "."
        for change, rows in changes.items()
    ]
    if audit.treatment:
        detail.append(summary.what_was_done(audit.treatment))
    lead = f"{joined(counts)}." if counts else "No gap was beyond chance, before or after."
    if not any(row.change for row in headlines):
        lead = "No gap could be measured both before and after."
    return Answer("What changed?", lead, " ".join(detail))


def _what_it_cost(audit: Audit, rows: Sequence[Row]) -> Answer:
    scores = [
        (row.before.title, row.after.value < row.before.interval[0])
        for row in rows
        if row.before.kind == QUALITY and row.before.interval
        if row.after and row.after.value is not None
    ]
    fell = [title for title, below in scores if below]
    lead = "Quality could not be measured."
    detail = []
    if scores:
        lead = (
            f"{len(fell) or 'None'} of {counted(len(scores), 'quality score')} fell by more "
            "than the margin of error."
        )
        detail.append(f"{capitalised(summary.quality_sentence(audit))}.")
    if fell:
        detail.append(f"Fell: {joined(fell)}.")
    for found in audit.damage:
        if found.id == "damage.sense_kept" and found.value is not None and found.value < 50:
            lost = 100 - found.value
            lead += f" {lost:.0f}% of gendered word pairs lost most of their contrast."
        if found.id == "damage.neighbours_kept" and found.value is not None:
            detail.append(f"Words kept {found.value:.0f}% of their nearest neighbours.")
    return Answer("What did it cost?", lead, " ".join(detail))


def _what_remains(headlines: Sequence[Row], rows: Sequence[Row]) -> Answer:
    after = [row.after for row in headlines if row.after and row.after.value is not None]
    left = [kind_title(found) for found in after if found.beyond_chance]
    if left:
        lead = f"{counted(len(left), 'gap')} {'is' if len(left) == 1 else 'are'} beyond chance."
    else:
        lead = "No headline gap is beyond chance." if after else "That could not be measured."
    detail = [f"{joined(left)}."] if left else []
    later = [row.after for row in rows if row.after and row.after.beyond_chance]
    if hidden := [m for m in later if m.id.endswith(".hidden_linear")]:
        lead += " A probe can still tell which way words leaned."
        detail += [f"Hidden {kind_title(m).lower()}: {summary.finding(m)}." for m in hidden]
    others = [m for m in later if not (m.headline or m.by_construction or ".hidden_" in m.id)]
    # Caliskan's tests include flowers against insects, which no method should remove.
    if others := [m for m in others if m.kind in {row.before.kind for row in headlines}]:
        detail.append(f"Also beyond chance: {counted(len(others), 'further measure')} below.")
    return Answer("What remains?", lead, " ".join(detail))


def _clear_differences(rows: Sequence[Compared], number: int) -> tuple[list[str], list[str], int]:
    """Where a source is below the first, where it is above, and how many rows were compared."""
    below: list[str] = []
    above: list[str] = []
    compared = [(row, found) for row in rows if (found := row.differences[number])]
    for row, difference in compared:
        first, other = row.measurements[0], row.measurements[number + 1]
        if difference.beyond_chance:
            # A reversed stereotype is a gap too, so gaps are compared by size.
            change = abs(other.value or 0) - abs(first.value or 0)
            rose = (change if first.headline else difference.value or 0) > 0
            (above if rose else below).append(kind_title(first))
    return below, above, len(compared)


def _tally(**lists: Sequence[str]) -> str:
    parts = [
        f"{len(names)} {'is' if len(names) == 1 else 'are'} {word}"
        for word, names in lists.items()
        if names
    ]
    return joined(parts) or "none clearly differs"
