"""A whole word audit in plain words: the overall verdict, and the notes that go with it."""

from collections.abc import Iterable, Sequence

from unslant.core.measurement import QUALITY, WEAT, Direction, Measurement, Verdict
from unslant.core.results.audit import Audit
from unslant.core.text import counted, joined, prose
from unslant.core.verdicts import cost, exceeds_topics, remains
from unslant.report import summary
from unslant.report.findings import LESS, change, floor, hidden_sentence
from unslant.report.summary import Row, kind_title, number
from unslant.report.treatment import ON_PURPOSE, damage_clause

_GATE = (
    "A classifier scores any two topics apart. To narrow such gaps where they do harm, "
    "“unslant sentiment --remedy gate” silences most words for groups."
)
UNITS = {
    "SD": "the usual spread of sentiment among words such as “good” and “awful”",
    "cos": "likeness of meaning, from -1 to 1",
}
_VISIBLE_LOSS = 0.05


def topics_sentence(gaps: Iterable[Measurement]) -> str:
    """Of the gaps that remain, whether they are larger than any topics would show."""
    known = [gap for gap in gaps if remains(gap) and exceeds_topics(gap) is not None]
    larger = joined(kind_title(gap).lower() for gap in known if exceeds_topics(gap))
    if not larger:
        every = "The gaps between words for groups are no larger than between neutral topics."
        return every if known else ""
    return f"The gap is larger than between neutral topics in {larger}."


def gate_sentence(rows: Iterable[Row]) -> str:
    gaps = (row.sides[-1] for row in rows if row.before.headline and row.before.unit == "SD")
    return _GATE if any(remains(gap) and floor(gap) for gap in gaps) else ""


def matters_sentence(rows: Iterable[Row]) -> str:
    """The sizes that the verdicts were judged by."""
    kinds: dict[str, dict[float, list[str]]] = {}
    for row in rows:
        if row.before.headline and row.before.matters:
            sizes = kinds.setdefault(row.before.unit, {})
            sizes.setdefault(row.before.matters, []).append(kind_title(row.before))
    parts = [
        f"{size:g} {unit}" + (f" for {joined(titles).lower()}" if len(sizes) > 1 else "")
        for unit, sizes in kinds.items()
        for size, titles in sizes.items()
    ]
    return f"A gap matters from {' or '.join(parts)}." if parts else ""


def units_sentence(measurements: Iterable[Measurement]) -> str:
    used = {measurement.unit for measurement in measurements if measurement.value is not None}
    return " ".join(f"{unit} is {gloss}." for unit, gloss in UNITS.items() if unit in used)


def hidden_findings(rows: Iterable[Row]) -> list[str]:
    """What the linear probe still recovers after debiasing, beside its placebo."""
    return [
        hidden_sentence(row)
        for row in rows
        if row.after and row.after.measure == "hidden_linear" and row.after.beyond_chance
    ]


def further_tests_sentence(rows: Sequence[Row]) -> str:
    tests = summary.further_tests(rows)
    shown = sum(test.beyond_chance for test in tests)
    return f"Bias shows in {shown} of {counted(len(tests), 'further test')}." if shown else ""


def quality_losses(rows: Iterable[Row]) -> list[str]:
    """Every score that clearly fell, whether or not by enough to be a harm."""
    return [
        f"{_score_name(row.before)} by {-(row.change.value or 0):.1f}"
        for row in rows
        if row.before.kind == QUALITY and row.change and row.direction is Direction.SMALLER
        if -(row.change.value or 0) >= _VISIBLE_LOSS
    ]


def _score_name(score: Measurement) -> str:
    """A benchmark's name such as MEN would mislead without the words "word similarity"."""
    return score.title if score.unit else f"word similarity ({score.title})"


def losses_sentence(rows: Sequence[Row]) -> str:
    if not any(row.change for row in rows if row.before.kind == QUALITY):
        return ""
    losses = quality_losses(rows)
    return f"Clearly fell: {', '.join(losses)}." if losses else "No score clearly fell."


def worsenings(rows: Iterable[Row]) -> list[str]:
    """A clause for each change that is a harm."""
    return [_worsening(row) for row in rows if row.is_harm]


def worse_sentence(rows: Iterable[Row]) -> str:
    """Every bias that clearly grew and is no harm, with the reason why not."""
    reasons: dict[str, list[str]] = {}
    for row in rows:
        if why := summary.why_worse(row):
            reasons.setdefault(why, []).append(f"{_subject(row.before)} ({row.values})")
    parts = (f"{', '.join(tests)}: {why}" for why, tests in reasons.items())
    return f"More bias, but no harm, in {'; '.join(parts)}." if reasons else ""


def _subject(bias: Measurement) -> str:
    if bias.headline:
        return f"the {kind_title(bias).lower()} gap"
    title, _, about = bias.title.partition(": ")
    if bias.kind == WEAT:
        return f"the word association test {title} ({about.lower()})"
    return f"the {about} of {title.lower()}"


def _worsening(row: Row) -> str:
    was, now = (number(side, side.value) for side in row.sides)
    if row.before.kind == QUALITY:
        return f"{_score_name(row.before)} fell from {was} to {now}"
    became = "grew" if row.direction is Direction.LARGER else "reversed"
    percent = "%" if row.before.unit == "%" else ""
    return f"{_subject(row.before)} {became} from {was} to {now}{percent}"


def overall(audit: Audit) -> str:
    """The last line: whether a copy is fit to use, its largest cost, and where bias is."""
    rows = summary.rows_of(audit)
    gaps = [row.sides[-1] for row in rows if row.before.headline]
    if audit.after is None and all(gap.value is None for gap in gaps):
        return "There are too few words to tell whether bias is present."

    def kinds(chosen: Iterable[Measurement]) -> str:
        return joined(kind_title(gap).lower() for gap in chosen)

    open_ = [gap for gap in gaps if gap.verdict is Verdict.TOO_FEW_WORDS]
    over = kinds(filter(remains, gaps))
    by_chance = kinds(filter(remains, open_))
    lead = f"Bias {'remains' if audit.after else 'is present'} in {over}"
    lead += f", although chance could explain it in {by_chance}." if by_chance else "."
    undecided = kinds(gap for gap in open_ if gap.value is not None and not remains(gap))
    missing = sum(gap.value is None for gap in gaps)
    return prose(
        _fitness_sentence(audit, rows) if audit.after else "",
        lead if over else "" if audit.after else "No gap that matters was found.",
        topics_sentence(gaps),
        f"In {undecided}, a gap that matters cannot be ruled out." if undecided else "",
        f"{counted(missing, 'kind')} could not be measured." if missing else "",
        ON_PURPOSE if audit.treatment and audit.treatment.retrofitting else "",
    )


def _costs(audit: Audit, rows: Sequence[Row]) -> list[tuple[Measurement, str]]:
    """Harms and other costs, each with its clause. The first is the furthest towards its limit."""
    changed = [(row.after, _worsening(row)) for row in rows if row.after and row.is_measured]
    damage = [(each, damage_clause(each)) for each in audit.damage if cost(each)]
    costs = [each for each in changed + damage if cost(each[0]) or each[0].id in audit.harms]
    return sorted(costs, key=lambda each: -cost(each[0]))


def _fitness_sentence(audit: Audit, rows: Sequence[Row]) -> str:
    costs = _costs(audit, rows)
    if audit.fit_to_use is False:
        return not_fit(clause for each, clause in costs if each.id in audit.harms)
    largest = ""
    if costs:
        worst, clause = costs[0]
        if worst.limit is None:
            limit = f"a change of {worst.matters:g}"
        else:
            limit = f"{worst.limit:g}{'%' if worst.unit == '%' else ''}"
        margin = ", within the margin of error" if cost(worst) > 1 else ""
        largest = f"The largest cost: {clause}, where the limit is {limit}{margin}."
    if audit.damage and all(each.measure != "merged_words" for each in audit.damage):
        largest = "Audit it again: the release that measured it did not judge damage to names."
    if audit.fit_to_use is None:
        return prose("Test it on your own task before use: quality could not be compared.", largest)
    less = sum(change(row) == LESS for row in rows if row.before.headline)
    gain = f"with less bias in {counted(less, 'kind')}" if less else "but no gap clearly shrank"
    return prose(f"Fit to use, {gain}.", largest or "No cost was found.")


def not_fit(harms: Iterable[str]) -> str:
    return f"Not fit to use unless you accept this harm: {'; '.join(harms)}."
