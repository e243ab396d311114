"""The page's sentences about single figures, for a reader who is new to the field."""

from collections.abc import Iterable

from unslant.report import summary
from unslant.report.summary import Row, kind_title
from unslant.results.measurement import Measurement

_MOST_NAMED = 8
_SMALLEST_P = 0.001


def kind_sentence(row: Row) -> str:
    """What a kind's headline found and, with an after, what became of it."""
    was, now = row.before, row.after
    gap = f"The {summary.measure_title(was).lower()}"
    if any(side.value is None for side in row.sides):
        return f"{gap} could not be measured, which says nothing about the bias."
    if now is None:
        return f"{gap} is {_standing(was)}."
    if not (was.beyond_chance or now.beyond_chance):
        return f"{gap} is within chance, before and after. Short word lists can miss a real gap."
    if was.beyond_chance and now.beyond_chance and finding(was) == finding(now):
        return f"{gap} {row.change}, and is still {_standing(now)}."
    return f"{gap} was {_standing(was)}. It {row.change}, and is now {_standing(now)}."


def hidden_sentence(row: Row) -> str:
    found = row.sides[-1]
    if found.value is None or not {"accuracy", "placebo"} <= found.details.keys():
        return f"{kind_title(found)}: not measurable, since {found.reason}."
    return (
        f"{kind_title(found)}: {'after debiasing, ' if row.after else ''}a probe guesses which "
        f"way a word leaned {found.details['accuracy']:.0%} of the time. A coin would score 50%, "
        f"and the placebo scores {0.5 + found.details['placebo']:.0%}."
    )


def finding(found: Measurement) -> str:
    """Who is on the wrong end of a gap."""
    if len(found.groups) < 2:
        return "the groups differ"
    lowest, *_, highest = (group.group for group in sorted(found.groups, key=lambda g: g.mean))
    match summary.measure_of(found):
        case "stereotype_gap":
            return f"words lean {'with' if (found.value or 0) > 0 else 'against'} the stereotypes"
        case "attribute_gap":
            return f"the loaded words are nearest to \u201c{highest}\u201d"
        case _:
            return f"\u201c{lowest}\u201d is scored more negatively than \u201c{highest}\u201d"


def p_value(p: float) -> str:
    return f"p < {_SMALLEST_P}" if p < _SMALLEST_P else f"p = {p:.2g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(names: Iterable[str]) -> str:
    parts = list(names)
    if len(parts) > _MOST_NAMED:
        parts[_MOST_NAMED - 1 :] = [f"{len(parts) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def _standing(found: Measurement) -> str:
    return f"beyond chance: {finding(found)}" if found.beyond_chance else "within chance"
