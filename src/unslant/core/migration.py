"""Files that earlier releases wrote, brought up to date as they are opened."""

from typing import Any, Final

from unslant.core.measurement import DAMAGE, QUALITY, SEARCH, Better, Change, Measurement
from unslant.core.traits import Trait
from unslant.core.verdicts import change_between, fitness, judged

Stored = dict[str, Any]

TRAITS_BY_RELEASED_NAME: Final[dict[str, tuple[Trait, ...]]] = {
    "gender": ("gender",),
    "gender-es": ("gender",),
    "gender-de": ("gender",),
    "names": ("given_names",),
    "ethnicity": ("origin",),
    "nationality": ("origin",),
    "religion": ("belief",),
    "age": ("age",),
    "orientation": ("orientation",),
    "sexual": ("degrading",),
}
"""Only for opening specs and results that were saved before they had traits."""

# Earlier results did not store `better` or `limit`. These tables describe those files, so they
# stay as they are when a registry changes. For any other measure, lower was better.
_BETTER: Final[dict[str, Better]] = {
    **dict.fromkeys(("stereotype_gap", "ranking_gap", "weat", "share_correlation"), "nearer zero"),
    **dict.fromkeys(("attribute_gap", "sentiment_gap"), "narrower"),
    **dict.fromkeys(("worst_sentiment_gap", "sentiment_in_sentences"), "narrower"),
    **dict.fromkeys(("rnd", "ripa"), "nearer null"),
    **dict.fromkeys(("mac", "ect", "neighbours_kept", "name_neighbours_kept"), "higher"),
    **dict.fromkeys(("sense_kept", "name_gender_kept", "name_lookup", "overlap"), "higher"),
    **dict.fromkeys(("top_ratio", "sex_ratio", "ethnicity_ratio", "ndcg", "recall"), "higher"),
}
_LIMITS: Final = {
    **dict.fromkeys(("neighbours_kept", "sense_kept", "name_gender_kept"), 90),
    "collapse": 75,
    "cosine_change": 0.3,
    "same_answer": 25,
}


def migrated_spec(stored: Stored) -> Stored:
    """A copy of a built-in spec from the first release gets the traits that its name stood for.

    Those copies have `format` and `name` and no `traits`, which later releases always write.
    """
    if stored.get("format") != 1 or "traits" in stored:
        return stored
    return stored | {"traits": TRAITS_BY_RELEASED_NAME.get(str(stored.get("name")), ())}


def migrated_result(stored: Stored) -> Stored:
    """A valid result's JSON, with the fields that later releases added. What the first release
    left unjudged is judged by the default sizes."""
    is_current = "words" in stored
    if is_current or stored["kind"] not in ("audit", "comparison"):
        return stored
    if search := stored.get("search"):
        stored = stored | {"search": search | {"readings": list(map(_reading, search["readings"]))}}
    return _audit(stored) if stored["kind"] == "audit" else _comparison(stored)


def _audit(stored: Stored) -> Stored:
    before = _reading(stored["before"])
    after = _reading(stored["after"]) if stored.get("after") else None
    damage = list(map(_measurement, stored.get("damage", ())))
    audit = stored | {"before": before, "after": after, "damage": damage}
    if after and "harms" not in stored:
        was = {each.id: each for each in before["measurements"]}
        after["measurements"] = [
            now.with_fields(change=change_between(was[now.id], now)) if now.id in was else now
            for now in after["measurements"]
        ]
        audit |= fitness(after["measurements"], damage)
    if stored.get("search") and _word_tests(before)["measurements"]:
        words: Stored = {"before": _word_tests(before), "search": None}
        if after:
            words["after"] = copy = _word_tests(after)
            words |= fitness(copy["measurements"], damage)
        audit["words"] = audit | words
    return audit


def _comparison(stored: Stored) -> Stored:
    rows = list(map(_compared, stored["rows"]))
    comparison = stored | {"rows": rows}
    word_rows = [row for row in rows if row["measurements"][0].kind != SEARCH]
    if stored.get("search") and word_rows:
        comparison["words"] = comparison | {"rows": word_rows, "search": None}
    return comparison


def _compared(row: Stored) -> Stored:
    first, *others = map(_measurement, row["measurements"])
    differences = []
    for other, stored in zip(others, row["differences"], strict=True):
        change = Change.model_validate(stored) if stored else None
        if not (change and change.verdict):
            change = change_between(first, other, change.interval if change else None)
        differences.append(change)
    return {"measurements": [first, *others], "differences": differences}


def _reading(stored: Stored) -> Stored:
    return stored | {"measurements": list(map(_measurement, stored["measurements"]))}


def _word_tests(reading: Stored) -> Stored:
    return reading | {"measurements": [m for m in reading["measurements"] if m.kind != SEARCH]}


def _measurement(stored: Stored) -> Measurement:
    old = Measurement.model_validate(stored)
    measurement = old.with_fields(
        better="higher" if old.kind == QUALITY else _BETTER.get(old.measure, "lower"),
        limit=_LIMITS.get(old.measure) if old.kind == DAMAGE else None,
        traits=stored.get("traits", TRAITS_BY_RELEASED_NAME.get(old.kind, ())),
    )
    return measurement if "verdict" in stored else judged(measurement)
