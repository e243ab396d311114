"""The first screen's questions. Their answers count up the verdicts that `wording` gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from unslant.core.measurement import QUALITY, Direction, Verdict
from unslant.core.results.audit import Audit, Comparison
from unslant.report import summary, wording
from unslant.report.summary import Row, capitalised, kind_title
from unslant.report.treatment import damage_sentences
from unslant.report.wording import counted, joined, prose


@dataclass(frozen=True)
class Answer:
    question: str
    lead: str
    detail: str = ""
    findings: Sequence[tuple[str, str]] = ()
    """Lines of a list before the detail, each with its subject."""


def audit_answers(audit: Audit) -> list[Answer]:
    rows = summary.rows_of(audit)
    quality = f"{capitalised(summary.quality_sentence(audit))}."
    if audit.after is None:
        return [
            _standing("How biased is it?", rows, wording.further_tests_sentence(rows)),
            Answer("How good are the vectors?", quality, "Each score is out of 100."),
            Answer(
                "What changed?",
                "Nothing: these vectors were only measured.",
                "The command “unslant run” debiases them and reports the cost.",
            ),
        ]
    cost, losses = _quality(rows)
    in_brief = [m for m in audit.damage if m.measure in ("neighbours_kept", "sense_kept")]
    return [
        _standing("How biased was it?", [Row(row.before) for row in rows], verb="was"),
        _changes("What changed?", rows),
        Answer("What did it cost?", cost, prose(losses, damage_sentences(in_brief))),
        _standing(
            "What remains?",
            rows,
            wording.further_tests_sentence(rows),
            *wording.hidden_findings(rows),
        ),
    ]


def comparison_answers(result: Comparison) -> list[Answer]:
    base, *others = result.names
    firsts = [Row(row.measurements[0]) for row in result.rows]
    answers = [_standing(f"How biased is {base}?", firsts)]
    for name, rows in zip(others, summary.rows_by_source(result), strict=True):
        harms = wording.worsenings(rows)
        worse = f"Worse by enough to matter: {'; '.join(harms)}." if harms else ""
        answers.append(_changes(f"How does {name} differ from it?", rows, *_quality(rows), worse))
    return answers


def _quality(rows: Sequence[Row]) -> tuple[str, str]:
    """How many scores fell, and which."""
    compared = sum(bool(row.change) for row in rows if row.before.kind == QUALITY)
    if not compared:
        return "Quality could not be measured.", ""
    losses = wording.quality_losses(rows)
    return (
        f"{len(losses) or 'None'} of {counted(compared, 'quality score')} clearly fell.",
        f"In points of 100: {', '.join(losses)}." if losses else "",
    )


def _standing(question: str, rows: Sequence[Row], *more: str, verb: str = "is") -> Answer:
    kinds = _kinds_by(wording.verdict, rows)
    if not kinds.keys() - {wording.NOT_MEASURABLE}:
        return Answer(question, "No kind of bias could be measured.", "Each section says why.")
    lead = f"Bias {verb} {_share(Verdict.PRESENT, kinds)}."
    return Answer(question, lead, prose(*_others(Verdict.PRESENT, kinds), *more))


def _changes(question: str, rows: Sequence[Row], *more: str) -> Answer:
    kinds = _kinds_by(wording.change, rows)
    if not kinds:
        return Answer(question, "No gap could be measured on both sides.", prose(*more))
    worse = [
        f", and {word} in {len(kinds[word])}"
        for word in (Direction.LARGER, Direction.REVERSED)
        if word in kinds
    ]
    lead = f"The gap is {_share(Direction.SMALLER, kinds)}{''.join(worse)}."
    return Answer(question, lead, prose(*_others(Direction.SMALLER, kinds), *more))


def _kinds_by(said: Callable[[Row], str], rows: Sequence[Row]) -> dict[str, list[str]]:
    kinds: dict[str, list[str]] = {}
    for row in rows:
        if row.before.headline and (words := said(row)):
            kinds.setdefault(words, []).append(kind_title(row.before).lower())
    return kinds


def _share(word: str, kinds: dict[str, list[str]]) -> str:
    total = sum(map(len, kinds.values()))
    return f"{word} in {len(kinds.get(word, ())) or 'none'} of {counted(total, 'kind')}"


def _others(word: str, kinds: dict[str, list[str]]) -> list[str]:
    return [f"{capitalised(key)}: {joined(names)}." for key, names in kinds.items() if key != word]
