"""The damage, in sentences."""

from collections.abc import Iterable, Iterator

from unslant.core.results.measurement import Measurement
from unslant.core.results.retrofitting import DEBIASING_ALONE

_MANY_JOBS = 15.0
_NAMES_MOVED = 75.0
"""Names that keep a smaller percentage of their neighbours are worth a sentence."""


def damage_sentences(damage: Iterable[Measurement]) -> str:
    return " ".join(s for m in damage if m.value is not None for s in _sentences(m, m.value))


def _sentences(measurement: Measurement, value: float) -> Iterator[str]:
    worst = measurement.words[0].word if measurement.words else ""
    details = measurement.details
    match measurement.measure:
        case "neighbours_kept" if DEBIASING_ALONE in details:
            yield (
                f"Common words kept {value:.0f}% of their nearest neighbours; debiasing alone "
                f"kept {details[DEBIASING_ALONE]:.0f}%, and only that is judged."
            )
        case "neighbours_kept":
            yield f"Common words kept {value:.0f}% of their nearest neighbours."
        case "cosine_change" if worst:
            yield (
                f"The likeness of two common words changed most for {worst}, from "
                f"{details['cosine_before']:.2f} to {details['cosine_after']:.2f}."
            )
        case "sense_kept" | "name_gender_kept":
            what = "gendered pairs" if measurement.measure == "sense_kept" else "names"
            count = round(details.get("counted", len(measurement.words)))
            if lost := round(count * (1 - value / 100)):
                yield f"{lost} of {count} {what}, such as {worst}, lost most of their gender."
        case "same_answer" if value > max(_MANY_JOBS, details["before"]):
            yield (
                f"One word, {worst}, now answers {value:.0f}% of analogies about jobs; before, "
                f"none answered over {details['before']:.0f}%."
            )
        case "name_neighbours_kept" if value < _NAMES_MOVED:
            yield f"People's names were moved, and kept {value:.0f}% of their nearest neighbours."
