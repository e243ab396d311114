"""What one row of a word audit found, in plain words: its verdict, its change and an example."""

from unslant.core.measurement import (
    QUALITY,
    STALE,
    TOPICS,
    TOPICS_HIGH,
    Direction,
    Measurement,
    Verdict,
    WordScore,
)
from unslant.core.text import joined, prose
from unslant.core.verdicts import exceeds_topics, remains
from unslant.report import summary
from unslant.report.summary import Row, capitalised, kind_title, number

NOT_MEASURABLE = "not measurable"
NOT_TREATED = "not treated"
INCONCLUSIVE = "inconclusive"
LESS, MORE = "less bias", "more bias"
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
    if row.after and STALE in row.after.details:
        measured += " (the old classifiers miss it in the copy, so they were trained again)"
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


def hidden_sentence(row: Row) -> str:
    measurement = row.sides[-1]
    if not (accuracies := summary.probe_accuracies(measurement)):
        return f"{kind_title(measurement)}: {NOT_MEASURABLE}, since {measurement.reason}."
    guess = "still guess a word's old" if row.after else "guess a word's"
    return (
        f"A classifier can {guess} {kind_title(measurement).lower()} lean {accuracies[0]:.0%} of "
        f"the time, and a meaningless lean (the placebo) {accuracies[1]:.0%}."
    )
