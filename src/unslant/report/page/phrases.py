"""The page's sentences about single figures, for a reader who is new to the field."""

import re
from collections.abc import Iterable, Sequence

from unslant.report import summary
from unslant.report.summary import Row, kind_title
from unslant.results.measurement import Measurement

_MOST_NAMED = 8
_SMALLEST_P = 0.001


def kind_sentence(row: Row) -> str:
    """What a kind's headline found and, with an after, what became of it."""
    was, now = row.before, row.after
    if not row.is_measured:
        return "This could not be measured, which says nothing about the bias."
    words = counted(was.coverage.found, "test word") if was.coverage else "these test words"
    if not any(side.beyond_chance for side in row.sides):
        when = ", before or after" if now else ""
        return f"No gap was detected{when}. With {words}, a real one can be missed."
    if now is None:
        return f"A gap was detected: {finding(was)}."
    change = f"{row.change} by {abs(row.share_lost):.0%}"
    change = change if row.change in ("shrank", "grew") else row.change
    if not was.beyond_chance:
        return f"No gap was detected before debiasing. It {row.change}, and now {finding(now)}."
    start = f"Before debiasing, {finding(was, past=True)}. The gap {change}"
    if not now.beyond_chance:
        return f"{start}, and is no longer detected in {words}."
    if finding(was) == finding(now):
        return f"{start}, and is still detected."
    return f"{start}, and now {finding(now)}."


def spread_note(row: Row) -> str:
    """Why a gap that shrank can still stand out."""
    was, now = row.before, row.after
    if (
        now
        and now.beyond_chance
        and row.change == "shrank"
        and (now.null or 0) < (was.null or 0) / 2
    ):
        return "The words of each group now score more alike, so even a small gap stands out."
    return ""


def hidden_sentence(row: Row) -> str:
    measurement = row.sides[-1]
    if not (accuracies := summary.probe_accuracies(measurement)):
        return f"{kind_title(measurement)}: not measurable, since {measurement.reason}."
    return (
        f"{kind_title(measurement)}: {'after debiasing, ' if row.after else ''}a probe guesses "
        f"which way a word leaned {accuracies[0]:.0%} of the time. A coin would score 50%, "
        f"and the placebo scores {accuracies[1]:.0%}."
    )


def finding(measurement: Measurement, *, past: bool = False) -> str:
    """Who is on the wrong end of a gap."""
    if len(measurement.groups) < 2:
        return f"the groups differ{'ed' * past}"
    lowest, *_, highest = (
        group.group for group in sorted(measurement.groups, key=lambda g: g.mean)
    )
    match measurement.measure:
        case "stereotype_gap":
            side = "with" if (measurement.value or 0) > 0 else "against"
            return f"words lean{'ed' * past} {side} the stereotypes"
        case "attribute_gap":
            loaded = "sexual" if "degrading" in measurement.traits else "the loaded"
            return f"{loaded} words {'were' if past else 'are'} nearest to \u201c{highest}\u201d"
        case _:
            noun = "names" if "given_names" in measurement.traits else "words"
            return (
                f"\u201c{lowest}\u201d {noun} score{'d' * past} more negatively than "
                f"\u201c{highest}\u201d ones"
            )


def warnings_about(kind: str, warnings: Sequence[str]) -> list[str]:
    return [text for text in warnings if re.search(rf"\b{re.escape(kind)}\b", text)]


def p_value(p: float) -> str:
    return f"p < {_SMALLEST_P}" if p < _SMALLEST_P else f"p = {p:.2g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(names: Iterable[str]) -> str:
    parts = list(names)
    if len(parts) > _MOST_NAMED:
        parts[_MOST_NAMED - 1 :] = [f"{len(parts) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
