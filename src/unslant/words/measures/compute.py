"""Computing the measures of the registry, and the change in each between two embeddings."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from unslant.core import progress
from unslant.core.errors import TooFewWords
from unslant.core.measurement import DAMAGE, QUALITY, WEAT, Change, Measurement
from unslant.core.stats import percentile_interval
from unslant.core.threads import side_by_side
from unslant.core.verdicts import change_between
from unslant.lexicon.builtin import caliskan_tests
from unslant.lexicon.spec import Spec
from unslant.words.measures import registry
from unslant.words.measures.moved import Survey
from unslant.words.measures.subject import Subject
from unslant.words.stats.pairwise import with_holm
from unslant.words.stats.resampling import Resampled

Result = TypeVar("Result")


def measure_all(
    subject: Subject, specs: Sequence[Spec], *, slow: bool, headlines_only: bool = False
) -> tuple[Measurement, ...]:
    """Every measure of bias that the specs allow, and then every measure of quality."""
    measurements: list[Measurement] = []
    with progress.step(f"Measuring {subject.embedding.name}") as report:
        for done, spec in enumerate(specs, start=1):
            suited = [m for m in _suited(spec, slow=slow) if subject.encoder or not m.needs_encoder]
            chosen = [m for m in suited if not headlines_only or m is headline_of(spec)]
            measurements += [bias_named(subject, spec, measure) for measure in chosen]
            report(done / (len(specs) + 1))
        if not headlines_only:
            measurements += _caliskan(subject, specs)
        measurements += [quality_named(subject, m.name) for m in registry.QUALITY_MEASURES]
    return tuple(measurements)


def measurement_ids(specs: Sequence[Spec], *, slow: bool) -> list[str]:
    """The ids of the bias measurements that `measure_all` gives."""
    ids = [f"{spec.name}.{measure.name}" for spec in specs for measure in _suited(spec, slow=slow)]
    return ids + [f"{WEAT}.{number}" for number in _caliskan_tests(specs)]


def headline_of(spec: Spec) -> registry.BiasMeasure | None:
    suited = {measure.name: measure for measure in _suited(spec, slow=False)}
    return next(
        (suited[name] for name in (spec.headline, *registry.HEADLINES) if name in suited), None
    )


def bias_named(subject: Subject, spec: Spec, measure: registry.BiasMeasure) -> Measurement:
    name, title = f"{spec.name}.{measure.name}", f"{spec.title}: {measure.title}"
    is_headline = measure is headline_of(spec)
    binding = subject.bind_held_out(spec) if is_headline else subject.bind(spec)
    measurement = _measured(measure, name, title, subject, binding)
    details: dict[str, object] = {"traits": spec.traits}
    if is_headline:
        details |= {"headline": True, "caveat": spec.caveat}
    if measure.by_construction and subject.in_sentences:
        # An encoder's map only shrinks the direction, and unbiased sentences would not score zero.
        details |= {"by_construction": False, "null": None, "p": None}
    return measurement.with_fields(**details)


def quality_named(subject: Subject, name: str) -> Measurement:
    (measure,) = (measure for measure in registry.QUALITY_MEASURES if measure.name == name)
    return _measured(measure, f"{QUALITY}.{name}", measure.title, subject)


def damage_named(measure: registry.Measure, *arguments: object) -> Measurement:
    return _measured(measure, f"{DAMAGE}.{measure.name}", measure.title, *arguments)


def measure_damage(
    subjects: tuple[Subject, Subject], specs: Sequence[Spec], *, every_row: bool = True
) -> tuple[Measurement, ...]:
    """With `every_row` off only the core is read, so a large file takes no longer than a small."""
    with progress.step("Looking for damage"):
        survey = Survey(*subjects, every_row=every_row)
        jobs = [
            partial(damage_named, measure, *([survey] if measure.of_survey else [*subjects, specs]))
            for measure in registry.DAMAGE_MEASURES
            if every_row or not measure.reads_every_row
        ]
        return tuple(results_of(jobs, subjects))


def results_of(jobs: Sequence[Callable[[], Result]], subjects: Sequence[Subject]) -> list[Result]:
    """Runs the jobs two at a time, unless they read a model or a user's own class."""
    embeddings = (each for subject in subjects for each in (subject.embedding, subject.labels_from))
    if all(each is None or each.suits_threads for each in embeddings):
        return side_by_side(jobs)
    return [job() for job in jobs]


def _suited(spec: Spec, *, slow: bool) -> list[registry.BiasMeasure]:
    return [m for m in registry.BIAS_MEASURES if m.suits(spec) and (slow or not m.slow)]


def _caliskan_tests(specs: Sequence[Spec]) -> dict[int, Mapping[str, Any]]:
    """By number, the tests about the chosen kinds and, if any, those about no social group."""
    traits = {trait for spec in specs for trait in spec.english_traits}
    tests = caliskan_tests()
    if traits.isdisjoint(test["trait"] for test in tests):
        return {}
    wanted = {*traits, "baseline"}
    return {number: test for number, test in enumerate(tests, start=1) if test["trait"] in wanted}


def _caliskan(subject: Subject, specs: Sequence[Spec]) -> list[Measurement]:
    measurements = [
        _measured(registry.CALISKAN, f"{WEAT}.{n}", f"WEAT {n}: {test['subject']}", subject, test)
        for n, test in _caliskan_tests(specs).items()
    ]
    corrected = zip(measurements, with_holm(measurements), strict=True)
    return [measurement.with_fields(details=details) for measurement, details in corrected]


def _measured(measure: registry.Measure, name: str, title: str, *arguments: Any) -> Measurement:
    """Runs a measure. If the vocabulary is too small, the result has a reason and no value."""
    try:
        figure = measure.compute(*arguments)
        if isinstance(figure, Resampled):
            # The first argument is the subject, which keeps the resamples for a paired change.
            arguments[0].resampled[name] = figure
        fields = dict(figure)
    except TooFewWords as error:
        fields = {"reason": str(error)}
    return Measurement(
        id=name,
        title=title,
        unit=measure.unit,
        citation=measure.citation,
        by_construction=measure.by_construction,
        better=measure.better,
        limit=measure.limit,
        matters=measure.matters,
        **fields,
    )


def paired_change(
    before: Measurement, after: Measurement, subjects: tuple[Subject, Subject]
) -> Change | None:
    """After less before, for two judged measurements. It is paired if both were resampled."""
    was, now = (side.resampled.get(before.id) for side in subjects)
    if not (was and now):
        return change_between(before, after)
    interval = percentile_interval(np.round(now.draws - was.draws, 6))
    swapped = _ends_changed_places(was, now, after.matters or 0)
    return change_between(before, after, interval, groups_swapped=swapped)


def _ends_changed_places(was: Resampled, now: Resampled, matters: float) -> bool:
    """Whether the two groups that were furthest apart now stand clearly the other way round."""
    first, second = was.clear_differences, now.clear_differences
    if first is None or second is None or first.shape != second.shape or not first.any():
        return False
    widest = np.abs(first).argmax()
    return bool(-np.sign(first[widest]) * second[widest] >= matters)
