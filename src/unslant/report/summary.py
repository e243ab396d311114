"""An audit put into rows and plain words, for the terminal and the page alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from unslant.methods.registry import METHODS
from unslant.results.audit import Audit, Reading, SpecificWords, Treatment
from unslant.results.measurement import QUALITY, Measurement

CAUTION = "Not detected does not mean absent, and a low score does not clear a system."
BY_CONSTRUCTION = "can be made zero by construction"
NOT_MEASURABLE = "n/a"
STAYED = "barely moved"
_DECIMALS = {"cos": 3, "SD": 2, "%": 1, "d": 2, "r": 2}
_UNCHANGED = 0.1
"""A figure that moves by less than this share of itself counts as unchanged."""


@dataclass(frozen=True)
class Row:
    before: Measurement
    after: Measurement | None = None

    @property
    def sides(self) -> tuple[Measurement, ...]:
        return (self.before,) if self.after is None else (self.before, self.after)

    @property
    def is_hidden_bias(self) -> bool:
        return ".hidden_" in self.before.id

    @property
    def values(self) -> str:
        return " to ".join(number(side, side.value) for side in self.sides)

    @property
    def change(self) -> str:
        """What became of a gap's size. Empty unless both sides were measured."""
        if self.after is None or self.after.value is None or self.before.value is None:
            return ""
        was, now = self.before.value, self.after.value
        if was * now < 0 and self.before.beyond_chance and self.after.beyond_chance:
            return "reversed"
        if abs(abs(now) - abs(was)) <= _UNCHANGED * abs(was):
            return STAYED
        return "shrank" if abs(now) < abs(was) else "grew"

    @property
    def is_measured(self) -> bool:
        return all(side.value is not None for side in self.sides)

    @property
    def share_lost(self) -> float:
        """How much of a gap's size is gone. Below zero, it grew."""
        was, now = (abs(side.value or 0) for side in (self.before, self.sides[-1]))
        return 1 - now / was if was else 0.0


def rows_of(audit: Audit) -> list[Row]:
    after = (
        {measurement.id: measurement for measurement in audit.after.measurements}
        if audit.after
        else {}
    )
    return [
        Row(measurement, after.get(measurement.id)) for measurement in audit.before.measurements
    ]


def further_tests(rows: Sequence[Row]) -> list[Measurement]:
    """The last reading of each measure, beside the headlines, that can tell bias from chance."""
    kinds = {row.before.kind for row in rows if row.before.headline}
    return [
        measurement
        for row in rows
        if (measurement := row.sides[-1]).kind in kinds and measurement.null is not None
        if not (measurement.headline or measurement.by_construction or row.is_hidden_bias)
    ]


def probe_accuracies(measurement: Measurement) -> tuple[float, float] | None:
    """How often a hidden-bias probe was right, and how often its placebo was."""
    if {"accuracy", "placebo"} <= measurement.details.keys():
        return measurement.details["accuracy"], 0.5 + measurement.details["placebo"]
    return None


def hidden_findings(rows: Sequence[Row]) -> list[str]:
    """What the linear probe still recovers after debiasing, beside its placebo."""
    return [
        f"A probe still tells a word's old {kind_title(row.after).lower()} lean: "
        f"{accuracies[0]:.0%} right, placebo {accuracies[1]:.0%}."
        for row in rows
        if row.after and row.after.id.endswith(".hidden_linear") and row.after.beyond_chance
        if (accuracies := probe_accuracies(row.after))
    ]


def by_kind(rows: Sequence[Row]) -> dict[str, list[Row]]:
    kinds: dict[str, list[Row]] = {}
    for row in rows:
        kinds.setdefault(row.before.kind, []).append(row)
    return kinds


def kind_title(measurement: Measurement) -> str:
    return measurement.title.rpartition(": ")[0] or measurement.title


def measure_title(measurement: Measurement) -> str:
    return capitalised(measurement.title.rpartition(": ")[2])


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def verdict(row: Row) -> str:
    """What a figure says and, with an after, what became of it, short enough for a table."""
    was, now = row.before, row.sides[-1]
    if not row.is_measured:
        return "not measurable"
    if not now.beyond_chance:
        words = f" in {now.coverage.found:,} words" if now.coverage else ""
        return f"{'no longer' if was.beyond_chance else 'not'} detected{words}"
    if row.after is None:
        return _finding(now)
    if row.change in ("grew", "reversed"):
        return f"{row.change}: {_finding(now)}"
    return f"{'remains' if was.beyond_chance else 'now detected'}: {_finding(now)}"


def _finding(measurement: Measurement) -> str:
    if accuracies := probe_accuracies(measurement):
        return "a probe is {:.0%} right, placebo {:.0%}".format(*accuracies)
    if len(measurement.groups) < 2:
        return "the groups differ"
    if measurement.id.endswith(".stereotype_gap"):
        return (
            "follows the stereotypes" if (measurement.value or 0) > 0 else "against the stereotypes"
        )
    lowest, *_, highest = sorted(measurement.groups, key=lambda group: group.mean)
    if measurement.id.endswith(".attribute_gap"):
        return f"strongest for {highest.group}"
    return f"{lowest.group} below {highest.group}"


def similarity(reading: Reading) -> float | None:
    """The mean of the word-similarity benchmarks that could be measured."""
    scores = [m.value for m in reading.measurements if m.kind == QUALITY and not m.unit]
    known = [value for value in scores if value is not None]
    return sum(known) / len(known) if known else None


def quality_sentence(audit: Audit) -> str:
    readings = [reading for reading in (audit.before, audit.after) if reading]
    figures = {
        "word similarity": ("", [similarity(reading) for reading in readings]),
        "analogies": ("%", [_value(reading, "google_analogies") for reading in readings]),
        "sentiment": ("%", [_value(reading, "sentiment_accuracy") for reading in readings]),
    }
    parts = [
        f"{name} {_movement([f'{value:.1f}' for value in values])}{unit}"
        for name, (unit, values) in figures.items()
        if None not in values
    ]
    return ", ".join(parts) or "too few words to measure"


def _movement(values: Sequence[str]) -> str:
    return f"still {values[0]}" if values[1:] == values[:1] else " to ".join(values)


def _value(reading: Reading, name: str) -> float | None:
    return next((m.value for m in reading.measurements if m.id == f"{QUALITY}.{name}"), None)


def damage_sentence(audit: Audit) -> str:
    parts = []
    for measurement in audit.damage:
        if measurement.id == "damage.neighbours_kept" and measurement.value is not None:
            parts.append(f"Words kept {measurement.value:.0f}% of their nearest neighbours.")
        if (
            measurement.id == "damage.sense_kept"
            and measurement.value is not None
            and measurement.coverage
        ):
            pairs = measurement.coverage.found
            if lost := round(pairs * (1 - measurement.value / 100)):
                example = f", such as {measurement.words[0].word}," if measurement.words else ""
                parts.append(
                    f"{lost} of {pairs} gendered pairs{example} lost most of their contrast."
                )
    return " ".join(parts)


def label(measurement: Measurement) -> str:
    return f"{measurement.title} ({measurement.unit})" if measurement.unit else measurement.title


def number(measurement: Measurement, value: float | None) -> str:
    if value is None:
        return NOT_MEASURABLE
    if measurement.id.endswith(".overcorrection"):
        return f"{value:.0f}"
    coarse = measurement.kind == QUALITY or measurement.id.endswith(".sentiment_f")
    return f"{value:z.{_DECIMALS.get(measurement.unit, 1 if coarse else 3)}f}"


def interval(measurement: Measurement) -> str:
    if measurement.interval is None:
        return ""
    return "{} to {}".format(*(number(measurement, end) for end in measurement.interval))


def probability(p: float | None) -> str:
    if p is None:
        return ""
    return f"{p:.2g}" if p >= 0.001 else f"{p:.0e}" if p >= 1e-9 else "<1e-9"


def covered(measurement: Measurement) -> str:
    return (
        f"{measurement.coverage.found:,} of {measurement.coverage.total:,}"
        if measurement.coverage
        else ""
    )


def remarks(row: Row) -> str:
    """What a careful reader needs beside a figure."""
    measurement, notes = row.before, []
    if measurement.reason:
        return f"not measurable: {measurement.reason}"
    if measurement.by_construction:
        notes.append(BY_CONSTRUCTION)
    elif measurement.held_out is not None:
        notes.append("held out" if measurement.held_out else "not held out")
    if measurement.left_out:
        notes.append(f"too few words for {', '.join(measurement.left_out)}")
    if "partitions" in measurement.details:
        notes.append("exact p")
    for key, name in (
        ("statistic", "statistic"),
        ("p_holm", "Holm's p"),
        ("accuracy", "accuracy"),
        ("placebo", "placebo"),
        ("mean", "mean"),
    ):
        if values := [f"{side.details[key]:z.3g}" for side in row.sides if key in side.details]:
            notes.append(f"{name} {' to '.join(values)}")
    return "; ".join(notes)


def what_was_done(treatment: Treatment) -> str:
    done = f"Method {treatment.method}"
    if treatment.rows_changed is None:
        return f"{done}."
    return f"{done} changed {treatment.rows_changed:,} of {treatment.rows:,} rows."


def known_limits(treatment: Treatment) -> list[str]:
    """What each method of the chain is known to leave behind or to damage."""
    names = treatment.method.split(",")
    return [f"{m.name} ({m.citation}): {m.caveat}" for name in names if (m := METHODS.get(name))]


def svm_sentence(svm: SpecificWords) -> str:
    trained = f"The SVM learnt {svm.seeds:,} seed words among {svm.trained_on:,}"
    if svm.f_score is None:
        return f"{trained}, too few to cross-validate."
    return f"{trained}; its F-score over ten folds is {svm.f_score:.3f} (SD {svm.f_score_sd:.3f})."
