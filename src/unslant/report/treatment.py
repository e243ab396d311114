"""What debiasing did and what it damaged, in sentences."""

from collections.abc import Iterable, Iterator

from unslant.core.measurement import DEBIASING_ALONE, Measurement
from unslant.core.results.audit import Treatment
from unslant.core.results.words import Retrofitting, SpecificWords
from unslant.core.text import counted
from unslant.report.guide import GUIDE
from unslant.report.summary import capitalised, number

ON_PURPOSE = "Retrofitting moves words on purpose, so retrain whatever learnt from the old vectors."

_MANY_JOBS = 15.0
_COSINES = ("cosine_before", "cosine_after")


def what_was_done(treatment: Treatment) -> str:
    done = f"Method {treatment.method}"
    if treatment.retrofitting:
        done = f"{what_a_graph_did(treatment.retrofitting)} Then {treatment.method}"
    if treatment.rows_changed is None:
        return f"{done}."
    return f"{done} changed {treatment.rows_changed:,} of {treatment.rows:,} rows."


def svm_sentence(svm: SpecificWords) -> str:
    trained = f"The classifier learnt {svm.seeds:,} seed words among {svm.trained_on:,}"
    if svm.f_score is None:
        return f"{trained}, too few to cross-validate."
    return f"{trained}; its F-score over ten folds is {svm.f_score:.3f} (SD {svm.f_score_sd:.3f})."


def what_a_graph_did(done: Retrofitting) -> str:
    return (
        f"Retrofitting to {done.graph} moved {done.rows_moved:,} of {done.rows:,} words, "
        f"along {done.edges_used:,} edges. "
        f"Edges left out: {done.slur_edges:,} with a slur, {done.stereotype_edges:,} that may tie "
        f"a group to a stereotype, and {done.opposite_edges:,} between opposites."
    )


def retrofitting_sentences(done: Retrofitting) -> Iterator[str]:
    yield what_a_graph_did(done)
    if done.terms_added or done.terms_out_of_reach:
        yield (
            f"Terms added: {done.terms_added:,}. Too far from any known word to get a vector: "
            f"{done.terms_out_of_reach:,}."
        )
    if done.neighbours_kept is not None:
        yield f"Common words kept {done.neighbours_kept:.0f}% of their nearest neighbours."
    yield ON_PURPOSE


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
        case "neighbours_kept" | "name_neighbours_kept" | "common_name_circle_kept":
            yield f"{capitalised(damage_clause(measurement))}."
        case "cosine_change" | "name_cosine_change" if worst:
            what = "common words" if measurement.measure == "cosine_change" else "names"
            yield (
                f"The likeness of two {what} changed most for {worst}, from "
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
        case "merged_words" | "nearest_word_lost" if worst:
            yield f"{capitalised(damage_clause(measurement))}."


def damage_clause(damage: Measurement) -> str:
    if damage.measure not in GUIDE["damage"]:  # A later release measured it.
        return f"{damage.title} is {number(damage, damage.value)}"
    word, details = damage.words[0].word if damage.words else "", damage.details
    clause: str = GUIDE["damage"][damage.measure]
    if (alone := details.get(DEBIASING_ALONE)) is not None:
        # The words and cosines that other clauses name are those of the whole change.
        said = f"{damage.title.lower()} is {number(damage, alone)} {damage.unit}"
        return f"{clause.format(alone) if damage.better == 'higher' else said} by debiasing alone"
    cosines = " to ".join(f"{details[key]:z.2f}" for key in _COSINES if key in details)
    count = counted(round(float(format(details.get("in_all", 0), ".2g"))), "word")
    return clause.format(damage.value, word=word, cosines=cosines, count=count)
