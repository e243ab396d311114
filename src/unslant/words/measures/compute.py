"""Computing the measures of the registry, and naming their figures."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from unslant.core import progress
from unslant.core.errors import TooFewWords
from unslant.core.results.measurement import DAMAGE, QUALITY, WEAT, Figure, Measurement
from unslant.core.threads import side_by_side
from unslant.lexicon.binding import Binding
from unslant.lexicon.builtin import caliskan_tests
from unslant.lexicon.spec import Spec
from unslant.words.measures import judging, registry, weat
from unslant.words.measures.subject import Subject
from unslant.words.stats.pairwise import with_holm
from unslant.words.stats.resampling import Resampled

Result = TypeVar("Result")


def measure_all(
    subject: Subject, specs: Sequence[Spec], *, slow: bool, headlines_only: bool = False
) -> tuple[Measurement, ...]:
    measurements: list[Measurement] = []
    with progress.step(f"Measuring {subject.embedding.name}") as report:
        for done, spec in enumerate(specs, start=1):
            suited = [m for m in _suited(spec, slow=slow) if subject.encoder or not m.needs_encoder]
            chosen = [m for m in suited if not headlines_only or m is headline_of(spec)]
            measurements += [bias_named(subject, spec, measure) for measure in chosen]
            report(done / (len(specs) + 1))
        measurements += _caliskan(subject, specs) if not headlines_only else ()
        measurements += [
            quality_named(subject, measure.name) for measure in registry.QUALITY_MEASURES
        ]
    return tuple(measurements)


def measurement_ids(specs: Sequence[Spec], *, slow: bool) -> list[str]:
    """The ids of the bias measurements that `measure_all` gives."""
    ids = [f"{spec.name}.{measure.name}" for spec in specs for measure in _suited(spec, slow=slow)]
    return ids + [f"{WEAT}.{number}" for number in _caliskan_numbers(specs)]


def headline_of(spec: Spec) -> registry.BiasMeasure | None:
    suited = {measure.name: measure for measure in _suited(spec, slow=False)}
    return next(
        (suited[name] for name in (spec.headline, *registry.HEADLINES) if name in suited), None
    )


def bias_named(subject: Subject, spec: Spec, measure: registry.BiasMeasure) -> Measurement:
    binding = Binding(spec, subject.embedding.vocabulary(spec.language))
    measurement = named(
        measure,
        f"{spec.name}.{measure.name}",
        f"{spec.title}: {measure.title}",
        partial(measure.compute, subject, binding),
        subject,
    )
    details: dict[str, object] = {"traits": spec.traits}
    if measure is headline_of(spec):
        details |= {"headline": True, "caveat": spec.caveat}
    if measure.by_construction and subject.in_sentences:
        # An encoder's map only shrinks the direction, and unbiased sentences would not score zero.
        details |= {"by_construction": False, "null": None, "p": None}
    return Measurement.model_validate(dict(measurement) | details)


def quality_named(subject: Subject, name: str) -> Measurement:
    (measure,) = (measure for measure in registry.QUALITY_MEASURES if measure.name == name)
    return named(
        measure, f"{QUALITY}.{name}", measure.title, partial(measure.compute, subject), subject
    )


def measure_damage(
    subjects: tuple[Subject, Subject],
    after: Sequence[Measurement],
    specs: Sequence[Spec],
) -> tuple[Measurement, ...]:
    damage, last = _damage(subjects, specs, registry.DAMAGE_MEASURES), registry.OVERCORRECTION
    overcorrection = partial(judging.overcorrection, after)
    return *damage, named(last, f"{DAMAGE}.{last.name}", last.title, overcorrection)


def quick_damage(
    subjects: tuple[Subject, Subject], specs: Sequence[Spec]
) -> tuple[Measurement, ...]:
    """The damage that the core shows, so that it costs no more on a large file than on a small."""
    return _damage(subjects, specs, [m for m in registry.DAMAGE_MEASURES if not m.reads_every_row])


def _damage(
    subjects: tuple[Subject, Subject],
    specs: Sequence[Spec],
    measures: Sequence[registry.DamageMeasure],
) -> tuple[Measurement, ...]:
    jobs = [
        partial(named, m, f"{DAMAGE}.{m.name}", m.title, partial(m.compute, *subjects, specs))
        for m in measures
    ]
    with progress.step("Looking for damage"):
        return tuple(results_of(jobs, subjects))


def results_of(jobs: Sequence[Callable[[], Result]], subjects: Sequence[Subject]) -> list[Result]:
    """Two at a time, unless they read a model or a user's own class."""
    embeddings = (each for subject in subjects for each in (subject.embedding, subject.labels_from))
    if all(each is None or each.suits_threads for each in embeddings):
        return side_by_side(jobs)
    return [job() for job in jobs]


def _suited(spec: Spec, *, slow: bool) -> list[registry.BiasMeasure]:
    return [m for m in registry.BIAS_MEASURES if m.suits(spec) and (slow or not m.slow)]


def _caliskan_numbers(specs: Sequence[Spec]) -> list[int]:
    """The tests about the chosen kinds and, with any of those, the tests about no social group."""
    traits = {trait for spec in specs for trait in spec.english_traits}
    tests = caliskan_tests()
    if traits.isdisjoint(test["trait"] for test in tests):
        return []
    return [n for n, test in enumerate(tests, start=1) if test["trait"] in {*traits, "baseline"}]


def _caliskan(subject: Subject, specs: Sequence[Spec]) -> Iterator[Measurement]:
    tests = {number: caliskan_tests()[number - 1] for number in _caliskan_numbers(specs)}
    measurements = [
        named(
            registry.CALISKAN,
            f"{WEAT}.{number}",
            f"WEAT {number}: {test['subject']}",
            partial(weat.caliskan_weat, subject, test),
            subject,
        )
        for number, test in tests.items()
    ]
    for measurement, details in zip(measurements, with_holm(measurements), strict=True):
        yield measurement.model_copy(update={"details": details})


def named(
    measure: registry.Measure,
    name: str,
    title: str,
    compute: Callable[[], Figure],
    subject: Subject | None = None,
) -> Measurement:
    """The subject, if given, keeps the figure's resamples for a paired change."""
    try:
        figure = compute()
        if subject and isinstance(figure, Resampled):
            subject.resampled[name] = figure
        outcome = dict(figure)
    except TooFewWords as error:
        outcome = {"reason": str(error)}
    return Measurement(
        id=name,
        title=title,
        unit=measure.unit,
        citation=measure.citation,
        by_construction=measure.by_construction,
        better=measure.better,
        limit=measure.limit,
        **outcome,
    )
