"""The first screen in plain words. Every claim is derived from the figures."""

from collections.abc import Sequence
from dataclasses import dataclass

from unslant.report import summary, wording
from unslant.report.page.phrases import counted, finding, joined
from unslant.report.summary import Row, capitalised, kind_title
from unslant.results.audit import Audit
from unslant.results.comparison import Compared, Comparison
from unslant.results.measurement import QUALITY, Measurement

_MOST_FINDINGS = 8
_MOST_IN_A_LEAD = 2


@dataclass(frozen=True)
class Answer:
    question: str
    lead: str
    detail: str = ""
    findings: Sequence[tuple[str, str]] = ()
    """Lines of a list before the detail, each with its subject."""


def audit_answers(audit: Audit) -> list[Answer]:
    rows = summary.rows_of(audit)
    headlines = [row for row in rows if row.before.headline]
    before = [row.before for row in headlines]
    if audit.after is None:
        quality = capitalised(summary.quality_sentence(audit))
        return [
            _how_biased("How biased is it?", before),
            Answer("How good are the vectors?", f"{quality}.", "Each score is out of 100."),
            Answer(
                "What changed?",
                "Nothing: these vectors were only measured.",
                "The command \u201cunslant run\u201d debiases them and reports the cost.",
            ),
        ]
    return [
        _how_biased("How biased was it?", before, past=True),
        _what_changed(headlines),
        _what_it_cost(audit, rows),
        _what_remains(headlines, rows),
    ]


def comparison_answers(result: Comparison) -> list[Answer]:
    base, *others = result.names
    bias = [row for row in result.rows if row.measurements[0].headline]
    quality = [row for row in result.rows if row.measurements[0].kind == QUALITY]
    answers = [_how_biased(f"How biased is {base}?", [r.measurements[0] for r in bias])]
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


def _how_biased(
    question: str, measurements: Sequence[Measurement], *, past: bool = False
) -> Answer:
    measured = [m for m in measurements if m.value is not None]
    if not measured:
        return Answer(question, "No kind of bias could be measured.", "Each section says why.")
    biased = [m for m in measured if m.beyond_chance]
    lead = (
        f"Bias was detected in {len(biased) or 'none'} of {counted(len(measured), 'kind')} tested."
    )
    detail = []
    if unseen := [kind_title(m) for m in measured if not m.beyond_chance]:
        detail.append(f"Not detected, though short word lists can miss it: {joined(unseen)}.")
    if missing := [kind_title(m) for m in measurements if m.value is None]:
        lead += f" Another {len(missing)} could not be tested."
        detail.append(f"Too few words to test: {joined(missing)}.")
    findings = [(kind_title(m), finding(m, past=past)) for m in biased[:_MOST_FINDINGS]]
    return Answer(question, lead, " ".join(detail), findings)


def _what_changed(headlines: Sequence[Row]) -> Answer:
    changes: dict[str, list[str]] = {}
    for row in headlines:
        if row.change:
            changes.setdefault(wording.change(row), []).append(kind_title(row.before))
    if not changes:
        return Answer("What changed?", "No gap could be measured both before and after.")
    counts = (f"{change} in {counted(len(kinds), 'kind')}" for change, kinds in changes.items())
    detail = (f"{capitalised(change)}: {joined(kinds)}." for change, kinds in changes.items())
    return Answer("What changed?", f"{capitalised(joined(counts))}.", " ".join(detail))


def _what_it_cost(audit: Audit, rows: Sequence[Row]) -> Answer:
    scores = [
        (row.before.title, row.before.value - row.after.value, row.after.value < interval[0])
        for row in rows
        if row.before.kind == QUALITY and (interval := row.before.interval)
        if row.after and row.after.value is not None and row.before.value is not None
    ]
    fell = [f"{title}, by {loss:.1f} points" for title, loss, clearly in scores if clearly]
    lead, detail = "Quality could not be measured.", []
    if scores:
        lead = f"{len(fell) or 'None'} of {counted(len(scores), 'quality score')} clearly fell."
        detail.append(f"{'; '.join(fell) or capitalised(summary.quality_sentence(audit))}.")
    if len(fell) == 1 and len(scores) > 1:
        lead = f"One quality score fell: {fell[0]}."
        detail = ["The others stayed within their margins of error, or rose."]
    for measurement in audit.damage:
        if (
            measurement.id == "damage.sense_kept"
            and measurement.value is not None
            and measurement.value < 50
        ):
            lead += " Most gendered word pairs lost their contrast."
    return Answer("What did it cost?", lead, " ".join([*detail, summary.damage_sentence(audit)]))


def _what_remains(headlines: Sequence[Row], rows: Sequence[Row]) -> Answer:
    after = [row.after for row in headlines if row.after and row.after.value is not None]
    left = [measurement for measurement in after if measurement.beyond_chance]
    lead = "That could not be measured."
    if after:
        lead = f"A gap is detected in {len(left) or 'none'} of {counted(len(after), 'kind')}."
    detail = [f"{joined(map(kind_title, left))}."] if left else []
    if 0 < len(left) <= _MOST_IN_A_LEAD:
        lead = f"A gap is detected in {counted(len(left), 'kind')}: {detail.pop()}"
    further = summary.further_tests(rows)
    if positive := sum(measurement.beyond_chance for measurement in further):
        lead += " Other tests find more." if left else " Other tests still find bias."
        detail.append(f"Bias also shows in {positive} of {counted(len(further), 'further test')}.")
    return Answer("What remains?", lead, " ".join(detail + wording.hidden_findings(rows)))


def _clear_differences(rows: Sequence[Compared], number: int) -> tuple[list[str], list[str], int]:
    """Where a source is below the first, where it is above, and how many rows were compared."""
    below: list[str] = []
    above: list[str] = []
    compared = [(row, figure) for row in rows if (figure := row.differences[number])]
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
