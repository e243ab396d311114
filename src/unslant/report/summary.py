"""The before-and-after table that the terminal and the page share."""

from dataclasses import dataclass

from unslant.results.audit import Audit, SpecificWords, Treatment
from unslant.results.measurement import QUALITY, Measurement

CAUTION = "A low score shows only that these tests found little. It does not clear a system."
NOT_MEASURABLE = "n/a"
_DECIMALS = {"cos": 3, "SD": 2, "%": 1, "": 1}
# Neither leads, but readers of the write-ups look for them.
_FAMILIAR = ("gender.direct_bias", "names.sentiment_f")


@dataclass(frozen=True)
class Row:
    before: Measurement
    after: Measurement | None

    @property
    def sides(self) -> tuple[Measurement, ...]:
        return (self.before,) if self.after is None else (self.before, self.after)

    @property
    def is_quality(self) -> bool:
        return self.before.kind == QUALITY

    @property
    def is_shown_first(self) -> bool:
        return self.before.headline or self.before.id in _FAMILIAR

    @property
    def remark(self) -> str:
        found = self.before
        if found.value is None:
            return "too few words"
        if found.by_construction:
            return "zero by construction once debiased"
        if self.is_quality:
            return f"covers {covered(found)}"
        remarks = [] if found.null is None else [f"no bias: {number(found, found.null)}"]
        if found.interval is None and found.p is not None:
            remarks = [
                "p " + ", ".join(probability(side.p) for side in self.sides if side.p is not None)
            ]
        if found.held_out:
            remarks.append("held out")
        return "; ".join(remarks)


def rows_of(audit: Audit) -> list[Row]:
    after = {found.id: found for found in audit.after.measurements} if audit.after else {}
    return [Row(found, after.get(found.id)) for found in audit.before.measurements]


def label(found: Measurement) -> str:
    return f"{found.title} ({found.unit})" if found.unit else found.title


def number(found: Measurement, value: float | None) -> str:
    if value is None:
        return NOT_MEASURABLE
    return f"{value:z.{_DECIMALS[found.unit]}f}"


def interval(found: Measurement) -> str:
    if found.interval is None:
        return ""
    return "{} to {}".format(*(number(found, end) for end in found.interval))


def probability(p: float) -> str:
    return f"{p:.2g}" if p >= 0.001 else f"{p:.0e}"


def covered(found: Measurement) -> str:
    return f"{found.coverage.found:,} of {found.coverage.total:,}" if found.coverage else ""


def what_was_done(treatment: Treatment) -> str:
    done = f"Method {treatment.method}"
    if treatment.rows_changed is None:
        return f"{done}."
    return f"{done} changed {treatment.rows_changed:,} of {treatment.rows:,} rows."


def svm_sentence(svm: SpecificWords) -> str:
    trained = f"The SVM learnt {svm.seeds:,} seed words among {svm.trained_on:,}"
    if svm.f_score is None:
        return f"{trained}, too few to cross-validate."
    return f"{trained}; its F-score over ten folds is {svm.f_score:.3f} (SD {svm.f_score_sd:.3f})."
