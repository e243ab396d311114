"""Taking the measures of the table, and naming their figures."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from unslant import progress
from unslant.errors import TooFewWords
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import caliskan_tests
from unslant.lexicon.spec import Spec
from unslant.measures import damage, table, weat
from unslant.measures.subject import Subject
from unslant.results.measurement import DAMAGE, QUALITY, WEAT, Figure, Measurement


def measure_all(subject: Subject, specs: Sequence[Spec], *, slow: bool) -> tuple[Measurement, ...]:
    found: list[Measurement] = []
    with progress.step(f"Measuring {subject.embedding.name}") as report:
        for done, spec in enumerate(specs, start=1):
            found += [bias_named(subject, spec, measure) for measure in _suited(spec, slow=slow)]
            report(done / (len(specs) + 1))
        found += _caliskan(subject, specs)
        found += [quality_named(subject, measure.name) for measure in table.QUALITY_MEASURES]
    return tuple(found)


def measurement_ids(specs: Sequence[Spec], *, slow: bool) -> list[str]:
    """The ids of the bias measurements that `measure_all` gives."""
    ids = [f"{spec.name}.{measure.name}" for spec in specs for measure in _suited(spec, slow=slow)]
    return ids + [f"{WEAT}.{number}" for number in _caliskan_numbers(specs)]


def headline_of(spec: Spec) -> table.BiasMeasure | None:
    suited = {measure.name: measure for measure in _suited(spec, slow=False)}
    return next(
        (suited[name] for name in (spec.headline, *table.HEADLINES) if name in suited), None
    )


def bias_named(subject: Subject, spec: Spec, measure: table.BiasMeasure) -> Measurement:
    binding = Binding(spec, subject.embedding.vocabulary(spec.language))
    return named(
        measure,
        f"{spec.name}.{measure.name}",
        f"{spec.title}: {measure.title}",
        partial(measure.take, subject, binding),
        headline=measure is headline_of(spec),
    )


def quality_named(subject: Subject, name: str) -> Measurement:
    (measure,) = (measure for measure in table.QUALITY_MEASURES if measure.name == name)
    return named(measure, f"{QUALITY}.{name}", measure.title, partial(measure.take, subject))


def measure_damage(
    subjects: tuple[Subject, Subject],
    readings: tuple[Sequence[Measurement], Sequence[Measurement]],
    specs: Sequence[Spec],
) -> tuple[Measurement, ...]:
    takes: list[tuple[table.Measure, Callable[[], Figure]]] = [
        (measure, partial(measure.take, *subjects, specs)) for measure in table.DAMAGE_MEASURES
    ]
    takes.append((table.OVERCORRECTION, partial(damage.overcorrection, *readings)))
    with progress.step("Looking for damage"):
        return tuple(named(m, f"{DAMAGE}.{m.name}", m.title, take) for m, take in takes)


def _suited(spec: Spec, *, slow: bool) -> list[table.BiasMeasure]:
    return [m for m in table.BIAS_MEASURES if m.suits(spec) and (slow or not m.slow)]


def _caliskan_numbers(specs: Sequence[Spec]) -> list[int]:
    """The tests about the chosen kinds and, with any of those, the tests about no social group."""
    kinds = {spec.name for spec in specs if spec.language == "en"}
    tests = caliskan_tests()
    if kinds.isdisjoint(test["kind"] for test in tests):
        return []
    return [n for n, test in enumerate(tests, start=1) if test["kind"] in {*kinds, "baseline"}]


def _caliskan(subject: Subject, specs: Sequence[Spec]) -> Iterator[Measurement]:
    tests = {number: caliskan_tests()[number - 1] for number in _caliskan_numbers(specs)}
    found = [
        named(
            table.CALISKAN,
            f"{WEAT}.{number}",
            f"WEAT {number}: {test['subject']}",
            partial(weat.caliskan_weat, subject, test),
        )
        for number, test in tests.items()
    ]
    for measurement, details in zip(found, weat.with_holm(found), strict=True):
        yield measurement.model_copy(update={"details": details})


def named(
    measure: table.Measure,
    name: str,
    title: str,
    take: Callable[[], Figure],
    headline: bool = False,
) -> Measurement:
    try:
        outcome = dict(take())
    except TooFewWords as error:
        outcome = {"reason": str(error)}
    return Measurement(
        id=name,
        title=title,
        unit=measure.unit,
        citation=measure.citation,
        headline=headline,
        by_construction=measure.by_construction,
        **outcome,
    )
