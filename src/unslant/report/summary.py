"""An audit put into rows and numbers, for the terminal and the page alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from unslant.core.measurement import (
    ALPHA,
    QUALITY,
    RETRAINED,
    SEARCH,
    STALE,
    UNDER,
    Change,
    Direction,
    Measurement,
    Verdict,
)
from unslant.core.results.audit import Audit, Comparison, Reading
from unslant.core.verdicts import remains
from unslant.report.guide import about

CAUTION = "These tests cover only some words, and a low score does not clear a system."
BY_CONSTRUCTION = "can be made zero by construction"
NO_VALUE = "n/a"
SENTENCE_TESTS = ("ranking_gap", "sentiment_in_sentences")
_DECIMALS = {"cos": 3, "SD": 2, "%": 1, "d": 2, "r": 2}


@dataclass(frozen=True)
class Row:
    """One measure of an embedding and, if there is one, of its copy."""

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
    def change(self) -> Change | None:
        return self.after.change if self.after else None

    @property
    def direction(self) -> Direction | None:
        return self.change.verdict if self.change else None

    @property
    def is_harm(self) -> bool:
        return bool(self.change and self.change.harm)

    @property
    def is_worse(self) -> bool:
        """Whether a bias clearly grew, or became present. An F goes by its own p."""
        was, now = (side.details.get("p_anova", 1) for side in (self.before, self.sides[-1]))
        grew = self.direction is Direction.LARGER or now < ALPHA <= was
        opened = self.sides[-1].verdict is Verdict.PRESENT and not remains(self.before)
        return (grew or opened) and self.is_measured and self.before.kind != QUALITY

    @property
    def is_measured(self) -> bool:
        return all(side.value is not None for side in self.sides)


Line = list[Row]
"""One measure: a row of the first source alone, and then its row against each later source."""


def rows_of(audit: Audit) -> list[Row]:
    after = {m.id: m for m in audit.after.measurements} if audit.after else {}
    return [Row(before, after.get(before.id)) for before in audit.before.measurements]


def rows_between(comparison: Comparison, source: int) -> list[Row]:
    """The first source as the before, and the one at this position as the after."""
    rows = []
    for row in comparison.rows:
        after = row.measurements[source].model_copy(update={"change": row.differences[source - 1]})
        rows.append(Row(row.measurements[0], after))
    return rows


def lines_of(result: Audit | Comparison) -> list[Line]:
    """Every measure but those of damage."""
    if isinstance(result, Audit):
        return [[Row(row.before), row] if result.after else [row] for row in rows_of(result)]
    later = (rows_between(result, source) for source in range(1, len(result.sources)))
    return [[Row(rows[0].before), *rows] for rows in zip(*later, strict=True)]


def is_on_first_screen(measurement: Measurement) -> bool:
    return measurement.headline or measurement.kind in (QUALITY, SEARCH)


def further_tests(rows: Sequence[Row]) -> list[Measurement]:
    """The tests of bias other than the headlines, on the copy if there is one. A test that only
    rescales another is left out."""
    kinds = {row.before.kind for row in rows if row.before.headline and row.is_measured}
    measured = {row.before.id for row in rows if row.sides[-1].value is not None}
    return [
        test
        for row in rows
        if (test := row.sides[-1]).kind in kinds and test.null is not None
        if not (test.headline or test.by_construction or row.is_hidden_bias)
        if f"{test.kind}.{about(test).same_test_as}" not in measured
    ]


def probe_accuracies(measurement: Measurement) -> tuple[float, float] | None:
    """How often a hidden-bias probe was right, and how often its placebo was."""
    if {"accuracy", "placebo"} <= measurement.details.keys():
        return 0.5 + (measurement.value or 0), 0.5 + measurement.details["placebo"]
    return None


def by_kind(lines: Iterable[Line]) -> dict[str, list[Line]]:
    kinds: dict[str, list[Line]] = {}
    for line in lines:
        kinds.setdefault(line[0].before.kind, []).append(line)
    return kinds


def kind_title(measurement: Measurement) -> str:
    return measurement.title.rpartition(": ")[0] or measurement.title


def measure_title(measurement: Measurement) -> str:
    return capitalised(measurement.title.rpartition(": ")[2])


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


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


def unit(measurement: Measurement) -> str:
    return "%" if probe_accuracies(measurement) else measurement.unit


def label(measurement: Measurement) -> str:
    return f"{measurement.title} ({unit(measurement)})" if unit(measurement) else measurement.title


def with_unit(measurement: Measurement) -> str:
    """Padded, so that the numbers of a column line up."""
    shown = "" if measurement.value is None else unit(measurement)
    return f"{number(measurement, measurement.value)} {shown:3}"


def change_interval(row: Row) -> str:
    if row.change is None or row.change.interval is None:
        return ""
    # A probe is shown as its accuracy, which starts from a half. A change in it starts from zero.
    start = 0.5 if probe_accuracies(row.before) else 0
    return " to ".join(number(row.before, end - start) for end in row.change.interval)


def number(measurement: Measurement, value: float | None) -> str:
    """A hidden-bias probe is always shown as how often it is right, like its placebo."""
    if value is None:
        return NO_VALUE
    if probe_accuracies(measurement):
        return f"{50 + 100 * value:z.0f}"
    if measurement.id.endswith(".overcorrection"):
        return f"{value:.0f}"
    coarse = measurement.kind == QUALITY or measurement.id.endswith(".sentiment_f")
    return f"{value:z.{_DECIMALS.get(measurement.unit, 1 if coarse else 3)}f}"


def interval(measurement: Measurement) -> str:
    if measurement.interval is None:
        return ""
    return "{} to {}".format(*(number(measurement, end) for end in measurement.interval))


def with_interval(measurement: Measurement) -> str:
    value = number(measurement, measurement.value)
    return f"{value} ({interval(measurement)})" if measurement.interval else value


def probability(p: float | None) -> str:
    if p is None:
        return ""
    return f"{p:.2g}" if p >= 0.001 else f"{p:.0e}" if p >= 1e-9 else "<1e-9"


def covered(measurement: Measurement) -> str:
    coverage = measurement.coverage
    return f"covers {coverage.found:,} of {coverage.total:,}" if coverage else ""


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
    if "p_two_sided" in measurement.details:
        exact = "exact " if "partitions" in measurement.details else ""
        ps = " to ".join(probability(side.p) for side in row.sides)
        notes.append(f"the paper's {exact}one-sided p {ps}")
    for key, name in (
        ("p_holm", "with Holm's correction"),
        ("statistic", "statistic"),
        ("mean", "mean"),
    ):
        if values := [f"{side.details[key]:z.3g}" for side in row.sides if key in side.details]:
            notes.append(f"{name} {' to '.join(values)}")
    for key in (key for key in measurement.details if key.startswith(UNDER)):
        gaps = (number(side, side.details.get(key)) for side in row.sides)
        notes.append(f"{key} {' to '.join(gaps)}")
    notes += filter(None, [other_classifiers(row.sides[-1]), why_worse(row)])
    if "placebo" in measurement.details:
        placebos = (number(side, side.details.get("placebo")) for side in row.sides)
        notes.append(f"placebo {' to '.join(placebos)}{'%' if unit(measurement) == '%' else ''}")
    return "; ".join(notes)


def other_classifiers(copy: Measurement) -> str:
    """A copy's gap under the classifiers that did not give its figure."""
    if STALE in copy.details:
        return f"retrained on the copy; not retrained, {number(copy, copy.details[STALE])}"
    if RETRAINED in copy.details:
        return f"retrained on the copy, {number(copy, copy.details[RETRAINED])}"
    return ""


def why_worse(row: Row) -> str:
    """Why a bias that clearly grew is not counted as a harm."""
    now = row.sides[-1]
    if not row.is_worse or row.is_harm:
        return ""
    if row.direction is Direction.UNCLEAR:
        return "now present, but the change may be chance"
    if now.p is not None and not now.beyond_chance:
        return "still within chance"
    return about(now).worse or (
        "too little to matter" if now.matters else "no size that matters is known for it"
    )


def probe_score(value: float) -> str:
    """A scorer may use any scale, so the number of decimals depends on the value's size."""
    size = abs(value)
    return format(value, "z#.2g" if size < 1 else "z.2f" if size < 100 else "z,.0f")
