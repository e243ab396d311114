"""Verdicts in plain words. The terminal, the model card and the page all say them from here."""

from collections.abc import Iterable, Sequence

from unslant.core.measurement import (
    QUALITY,
    TOPICS,
    TOPICS_HIGH,
    WEAT,
    Direction,
    Measurement,
    Verdict,
    WordScore,
)
from unslant.core.results.audit import Audit
from unslant.core.text import counted, joined
from unslant.core.verdicts import cost, exceeds_topics, remains
from unslant.report import summary
from unslant.report.summary import Row, capitalised, kind_title, number
from unslant.report.treatment import ON_PURPOSE, damage_clause

NOT_MEASURABLE = "not measurable"
NOT_TREATED = "not treated"
INCONCLUSIVE = "inconclusive"
LESS, MORE = "less bias", "more bias"
_GATE = (
    "A classifier scores any two topics apart. To narrow such gaps where they do harm, "
    "“unslant sentiment --remedy gate” silences most words for groups."
)
UNITS = {
    "SD": "the usual spread of sentiment among words such as “good” and “awful”",
    "cos": "likeness of meaning, from -1 to 1",
}
_VISIBLE_LOSS = 0.05
_GROUP_GLOSSES = {"unmarked": "straight or anyone"}
_MOST_OF_THE_GAP = 0.9


def verdict(row: Row) -> str:
    """The verdict in a word or two: on the copy, if there is one."""
    now = row.sides[-1]
    if now.value is None:
        return NOT_MEASURABLE
    if now.verdict:
        return INCONCLUSIVE if now.verdict is Verdict.TOO_FEW_WORDS else str(now.verdict)
    return "" if now.null is None else "beyond chance" if now.beyond_chance else "within chance"


def change(row: Row) -> str:
    """The change in a word or two. A kind that was left alone says so, unless the treatment of
    another kind harmed it."""
    if row.after and row.after.treated is False and not row.is_harm:
        return NOT_TREATED
    return direction(row)


def direction(row: Row) -> str:
    """Some figures rise as bias falls, so this speaks of the bias or the quality itself."""
    fell, rose = ("worse", "better") if row.before.kind == QUALITY else (LESS, MORE)
    words = {Direction.SMALLER: fell, Direction.LARGER: rose}
    return words.get(row.direction, str(row.direction)) if row.direction else ""


def what_it_measures(measurement: Measurement) -> str:
    match measurement.measure:
        case "stereotype_gap":
            return "stereotypes"
        case "attribute_gap":
            loaded = "sexual" if "degrading" in measurement.traits else "loaded"
            return f"nearness to {loaded} words"
        case "worst_sentiment_gap" | "sentiment_gap":
            return "sentiment"
        case _:
            return measurement.title.rpartition(": ")[2]


def finding(measurement: Measurement, *, past: bool = False) -> str:
    """Who is on the wrong end of a gap, as a clause."""
    if len(measurement.groups) < 2:
        return "the groups differed" if past else "the groups differ"
    means = [group.mean / (measurement.details.get("scale") or 1) for group in measurement.groups]
    if max(means) - min(means) < _MOST_OF_THE_GAP * (measurement.value or 0):
        return "the groups differ most under another classifier than the one drawn"
    lowest, highest = (f"“{_group(name)}”" for name in _ends(measurement))
    if measurement.measure == "stereotype_gap":
        side = "with" if (measurement.value or 0) > 0 else "against"
        return f"words {'leaned' if past else 'lean'} {side} the stereotypes"
    if measurement.measure == "attribute_gap":
        loaded = "sexual" if "degrading" in measurement.traits else "the loaded"
        return f"{loaded} words {'were' if past else 'are'} nearest to {highest}"
    noun = "words" if {"given_names", "surnames"}.isdisjoint(measurement.traits) else "names"
    return f"{lowest} {noun} {'scored' if past else 'score'} more negatively than {highest} ones"


def example(row: Row) -> str:
    """What a row measures, with a word from each end of the widest gap before any debiasing."""
    measurement = row.before
    measured = capitalised(what_it_measures(measurement))
    if len(measurement.groups) < 2 or not all(
        _words_of(measurement, group.group) for group in measurement.groups
    ):
        return measured
    measured += "" if measurement.beyond_chance else ", maybe by chance"
    if measurement.measure == "stereotype_gap":
        first, second = (group.group for group in measurement.groups)
        sign = 1 if (measurement.value or 0) >= 0 else -1
        one = max(_words_of(measurement, first), key=lambda word: sign * word.value)
        other = min(_words_of(measurement, second), key=lambda word: sign * word.value)
        first, second = map(_group, (first, second)[::sign])
        return f"{measured}: “{one.word}” leans {first}, “{other.word}” {second}"
    lowest, highest = _ends(measurement)
    low, high = _typical(measurement, lowest, -1), _typical(measurement, highest, 1)
    if measurement.measure == "attribute_gap":
        return f"{measured}: {high} above {low}"
    return f"{measured}: {low} below {high}"


def _ends(measurement: Measurement) -> tuple[str, str]:
    lowest, *_, highest = sorted(measurement.groups, key=lambda group: group.mean)
    return lowest.group, highest.group


def _words_of(measurement: Measurement, group: str) -> list[WordScore]:
    return [word for word in measurement.words if word.group == group]


def _typical(measurement: Measurement, group: str, side: int) -> str:
    """The first word that is as far out as its group's mean. Lists start with familiar words."""
    words = _words_of(measurement, group)
    mean = sum(word.value for word in words) / len(words)
    shown = next((word for word in words if side * (word.value - mean) >= 0), words[0])
    return f"{_group(group)} (“{shown.word}”)"


def _group(name: str) -> str:
    return _GROUP_GLOSSES.get(name, name)


def kind_sentence(row: Row) -> str:
    """What a kind's headline found and, with an after, what became of it."""
    if not row.is_measured:
        return "This could not be measured, which says nothing about the bias."
    if row.after is None:
        return prose(f"{capitalised(_standing(row.before))}.", _against_topics(row.before))
    was, now = (abs(side.value or 0) for side in row.sides)
    became = {
        Direction.SMALLER: f"There is now {abs(1 - now / was) if was else 0:.0%} less bias",
        Direction.LARGER: "There is now more bias",
        Direction.REVERSED: "The gap has reversed",
    }.get(row.direction or Direction.UNCLEAR, "There is no clear change")
    untreated = " This kind was not treated." if row.after.treated is False else ""
    return prose(
        f"Before debiasing, {_standing(row.before, past=True)}.{untreated} {became}.",
        f"After it, {_standing(row.after)}.",
        _against_topics(row.after),
    )


def floor(gap: Measurement) -> str:
    """The same gap between neutral topics, if it was measured."""
    return number(gap, gap.details[TOPICS]) if TOPICS in gap.details else ""


def _against_topics(gap: Measurement) -> str:
    if (exceeds := exceeds_topics(gap)) is None:
        return ""
    return (
        f"The gap is {'larger' if exceeds else 'no larger'} than between neutral topics such as "
        f"trees and fish, which differ by about {floor(gap)} {gap.unit}, and by up to "
        f"{number(gap, gap.details[TOPICS_HIGH])}."
    )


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


def _standing(measurement: Measurement, *, past: bool = False) -> str:
    size, verb = f"{measurement.matters:g} {measurement.unit}", "was" if past else "is"
    if measurement.verdict is Verdict.PRESENT:
        return f"bias {verb} present: {finding(measurement, past=past)}"
    if measurement.verdict is Verdict.SMALL:
        return f"the gap {verb} small, under the {size} that matters"
    if measurement.left_out:
        lacking = joined(map(_group, measurement.left_out))
        return f"the result {verb} inconclusive, with too few words for {lacking}"
    if remains(measurement):
        return f"the gap {verb} over the {size} that matters, although chance could explain it"
    return f"the gap {verb} under the {size} that matters, but not by its margin of error"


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


def hidden_sentence(row: Row) -> str:
    measurement = row.sides[-1]
    if not (accuracies := summary.probe_accuracies(measurement)):
        return f"{kind_title(measurement)}: {NOT_MEASURABLE}, since {measurement.reason}."
    guess = "still guess a word's old" if row.after else "guess a word's"
    return (
        f"A classifier can {guess} {kind_title(measurement).lower()} lean {accuracies[0]:.0%} of "
        f"the time, and a meaningless lean (the placebo) {accuracies[1]:.0%}."
    )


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


def prose(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
