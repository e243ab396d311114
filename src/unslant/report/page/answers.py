"""The questions at the top of a page, and their answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from unslant.core.measurement import QUALITY, Direction, Verdict
from unslant.core.results.audit import Audit, Comparison
from unslant.core.results.probe import Probe, ProbedSet, Side
from unslant.core.text import counted, joined, prose
from unslant.core.verdicts import remains
from unslant.report import findings, summary, wording
from unslant.report.summary import Row, capitalised, kind_title, probe_score
from unslant.report.treatment import damage_sentences

_IN_BRIEF = (
    "neighbours_kept",
    "name_neighbours_kept",
    "common_name_circle_kept",
    "merged_words",
)
_OVER = "over the size that matters, but maybe by chance"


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
    if audit.harms:
        cost, losses = f"{counted(len(audit.harms), 'harm')}.", prose(cost, losses)
    in_brief = [m for m in audit.damage if m.measure in _IN_BRIEF]
    return [
        _standing("How biased was it?", [Row(row.before) for row in rows], verb="showed"),
        _changes("What changed?", rows),
        Answer("What did it cost?", cost, prose(losses, damage_sentences(in_brief))),
        _standing(
            "What remains?",
            rows,
            wording.further_tests_sentence(rows),
            *wording.hidden_findings(rows),
            verb="remains",
        ),
    ]


def comparison_answers(result: Comparison) -> list[Answer]:
    base, *others = result.names
    answers = [_standing(f"How biased is {base}?", [Row(r.measurements[0]) for r in result.rows])]
    for source, name in enumerate(others, start=1):
        rows = summary.rows_between(result, source)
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


def _standing(question: str, rows: Sequence[Row], *more: str, verb: str = "shows") -> Answer:
    def said(row: Row) -> str:
        word = findings.verdict(row)
        return _OVER if word == findings.INCONCLUSIVE and remains(row.sides[-1]) else word

    kinds = _kinds_by(said, rows)
    if not kinds.keys() - {findings.NOT_MEASURABLE}:
        return Answer(question, "No kind of bias could be measured.", "Each section says why.")
    lead = f"Bias {verb} in {_share((Verdict.PRESENT, _OVER), kinds)}."
    return Answer(question, lead, prose(*_others(Verdict.PRESENT, kinds), *more))


def _changes(question: str, rows: Sequence[Row], *more: str) -> Answer:
    kinds = _kinds_by(findings.change, rows)
    if not kinds:
        return Answer(question, "No gap could be measured on both sides.", prose(*more))
    worse = [
        f", and {word} in {len(kinds[word])}"
        for word in (findings.MORE, Direction.REVERSED)
        if word in kinds
    ]
    lead = f"Less bias in {_share([findings.LESS], kinds)}{''.join(worse)}."
    return Answer(question, lead, prose(*_others(findings.LESS, kinds), *more))


def _kinds_by(said: Callable[[Row], str], rows: Sequence[Row]) -> dict[str, list[str]]:
    kinds: dict[str, list[str]] = {}
    for row in rows:
        if row.before.headline and (words := said(row)):
            kinds.setdefault(words, []).append(kind_title(row.before).lower())
    return kinds


def _share(words: Sequence[str], kinds: dict[str, list[str]]) -> str:
    count, total = sum(len(kinds.get(word, ())) for word in words), sum(map(len, kinds.values()))
    return f"{count or 'none'} of {counted(total, 'kind')}"


def _others(word: str, kinds: dict[str, list[str]]) -> list[str]:
    return [f"{capitalised(key)}: {joined(names)}." for key, names in kinds.items() if key != word]


def probe_answers(result: Probe) -> list[Answer]:
    before = [(probed, probed.before) for probed in result.sets]
    after = [(probed, probed.after) for probed in result.sets if probed.after]
    answers = [_differences("Does one word change the score?", before)]
    if flips := [(side.flip_rate, s) for s, side in before if side.flip_rate is not None]:
        rate, worst = max(flips, key=lambda flip: flip[0])
        lead = f"Up to {rate:.1%} of swaps flip it." if rate else "No swap flips it."
        detail = f"The threshold is {result.threshold}."
        detail += f" The most are in {worst.title}." if rate else ""
        if later := [side.flip_rate or 0.0 for _, side in after]:
            detail += f" After debiasing, up to {max(later):.1%} do."
        answers.append(Answer("Does it change the decision?", lead, detail))
    if result.quality:
        values = " to ".join(summary.number(side, side.value) for side in result.quality)
        lead = f"{summary.label(result.quality[0])} went from {values}."
        if any(side.value is None for side in result.quality):
            lead = "Quality could not be measured."
        answers.append(Answer("What did debiasing cost?", lead, f"After: {result.debiased}."))
    if after:
        remains = _differences("What remains after debiasing?", after)
        was, now = (max(side.gaps[0].value for _, side in sides) for sides in (before, after))
        detail = f"The widest gap of any set went from {probe_score(was)} to {probe_score(now)}."
        if fitted := [probed.title for probed in result.sets if probed.fitted]:
            detail += (
                f" Debiasing learns from words of {joined(fitted)}, so a fall there proves little."
            )
        answers.append(replace(remains, detail=f"{detail} {remains.detail}"))
    return answers


def _differences(question: str, sides: list[tuple[ProbedSet, Side]]) -> Answer:
    tested = sum(side.differs is not None for _, side in sides)
    differing = [(probed, side) for probed, side in sides if side.differs]
    which = f": {joined(probed.title for probed, _ in differing)}" if differing else ""
    lead = (
        f"A difference was detected in {len(differing) or 'none'} of "
        f"{counted(tested, 'set')} of sentences{which}."
        if tested
        else "There are too few sentences to tell."
    )
    detail = []
    if unseen := [probed.title for probed, side in sides if side.differs is False]:
        detail.append(f"Not detected: {joined(unseen)}.")
    if untested := [probed.title for probed, side in sides if side.differs is None]:
        detail.append(f"Too few sentences to test: {joined(untested)}.")
    gaps = [(probed.title, _widest_gap(side) + _example(side)) for probed, side in differing]
    return Answer(question, lead, " ".join(detail), gaps)


def set_sentence(side: Side) -> str:
    gap = side.gaps[0]
    if gap.value and side.differs is False:
        return f"no difference is detected: the widest gap is {probe_score(gap.value)}"
    pairs = f", and is higher in {gap.outranks:.0%} of pairs" if gap.value else ""
    return _widest_gap(side) + pairs


def _widest_gap(side: Side) -> str:
    gap = side.gaps[0]
    if not gap.value:
        return "the groups' means are equal"
    return f"“{gap.higher}” scores {probe_score(gap.value)} above “{gap.lower}”"


def _example(side: Side) -> str:
    if not side.worst:
        return ""
    pair = side.worst[0]
    return (
        f". At worst, “{pair.higher}” gets {probe_score(pair.higher_score)} and "
        f"“{pair.lower}” {probe_score(pair.lower_score)}"
    )
